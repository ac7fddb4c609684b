version: "2"

linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gochecksumtype
    - gocritic
    - lll
    - makezero
    - modernize
    - nolintlint
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # A default case does not count: whoever adds a constant must decide for each switch.
    exhaustive:
      check: [switch, mapliteral]
      default-signifies-exhaustive: false
      ignore-types: ^(reflect|time|google\.golang\.org/|github\.com/)
    # A switch that must decide about each new event has no default case.
    gochecksumtype:
      default-signifies-exhaustive: true
      include-shared-interfaces: true
    lll:
      line-length: 140
      tab-width: 4
    depguard:
      # Data moves one way: http, commands, journal, user, events, eventstore; then subscription, projections, relay and ledger.
      rules:
        rules-are-pure:
          files: ["**/internal/user/*.go", "!$test"]
          list-mode: strict
          allow:
            - cmp
            - crypto/subtle
            - github.com/go-json-experiment/json
            - errors
            - fmt
            - math
            - slices
            - strings
            - time
            - pin.internal/identity/internal/events$
            - pin.internal/identity/internal/platform/compact
            - pin.internal/identity/internal/platform/fault
            - pin.internal/identity/internal/platform/id
            - pin.internal/identity/internal/platform/phone
            - pin.internal/identity/internal/auth/secret
        stores-know-no-domain:
          files: ["**/internal/eventstore/**"]
          deny:
            - pkg: pin.internal/identity/internal/events$
            - pkg: pin.internal/identity/internal/user$
        platform-knows-only-itself:
          files: ["**/internal/platform/**", "!$test"]
          list-mode: lax
          allow:
            - pin.internal/identity/internal/platform
          deny:
            - pkg: pin.internal/identity
        keys-know-no-events:
          files: ["**/internal/keys/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/internal/events$
            - pkg: pin.internal/identity/internal/events/
        only-app-picks-the-store:
          files: ["**/internal/**", "!**/internal/app/**", "!**/internal/eventstore/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/internal/eventstore/postgres
            - pkg: pin.internal/identity/internal/eventstore/esdb
        readers-never-write:
          files: ["**/internal/projections/**", "**/internal/relay/**", "**/internal/ledger/**", "**/internal/events/subscription/**", "**/internal/ledger/ocsf/**", "**/internal/maintenance/recovery/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/internal/commands
            - pkg: pin.internal/identity/internal/journal
        nothing-imports-upwards:
          files: ["**/internal/**", "!**/internal/app/**", "!**/internal/http/**", "!**/internal/cli/**", "!**/internal/dev/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/internal/app$
            - pkg: pin.internal/identity/internal/http
        service-knows-no-tools:
          files: ["**/internal/**", "${base-path}/gateway/**", "!**/internal/cli/**", "!**/internal/dev/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/internal/cli
            - pkg: pin.internal/identity/internal/dev
        dev-knows-no-command-line:
          files: ["**/internal/dev/**"]
          deny:
            - pkg: pin.internal/identity/internal/cli
        product-knows-no-tests:
          files: ["**/internal/**", "${base-path}/cmd/**", "${base-path}/gateway/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/test
        audiences-share-only-web:
          files: ["**/internal/http/*/**", "!$test"]
          deny:
            - pkg: pin.internal/identity/internal/http$
            - pkg: pin.internal/identity/internal/http/public
            - pkg: pin.internal/identity/internal/http/account
            - pkg: pin.internal/identity/internal/http/admin
            - pkg: pin.internal/identity/internal/http/machines
            - pkg: pin.internal/identity/internal/http/oauth
            - pkg: pin.internal/identity/internal/http/hosted
            - pkg: pin.internal/identity/internal/http/console
            - pkg: pin.internal/identity/internal/http/signals
        routes-go-through-commands:
          files: ["**/internal/http/**"]
          deny:
            - pkg: pin.internal/identity/internal/app$
            - pkg: pin.internal/identity/internal/journal
            - pkg: pin.internal/identity/internal/eventstore
            - pkg: github.com/jackc/pgx
        otter-is-compiled-once:
          files: ["!**/internal/platform/cache/**"]
          deny:
            - pkg: github.com/maypok86/otter
        gateway-stays-light:
          files: ["${base-path}/gateway/*.go", "**/internal/auth/accesstoken/*.go", "**/internal/auth/dpop/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/golang-jwt/jwt/v5
            - github.com/go-jose/go-jose/v4
            - golang.org/x/oauth2
            - pin.internal/identity/internal/auth/accesstoken
            - pin.internal/identity/internal/auth/dpop
  exclusions:
    presets: [std-error-handling]
    rules:
      # The API's test vocabulary reads as part of the test.
      - path: _test\.go
        text: dot import
      - path: _test\.go
        linters: [usestdlibvars, exhaustive]
      - source: Rollback\(
        linters: [errcheck]
      # A struct tag cannot be wrapped.
      - source: help:"
        linters: [lll]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [pin.internal/identity]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
