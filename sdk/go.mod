// There is no Go here. This file keeps `./...` out of node_modules, where one package ships some.
module pin.internal/identity/sdk
