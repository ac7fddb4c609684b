// Package api holds the service's contracts: OpenAPI for HTTP, and JSON Schema for Kafka.
package api

import _ "embed"

// OpenAPI describes every HTTP route of the public listener.
//
//go:embed openapi.yaml
var OpenAPI []byte
