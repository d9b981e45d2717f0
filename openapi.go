// Package batchyard embeds the API contract for the server. It is part of the
// program and not a library.
package batchyard

import _ "embed"

// OpenAPI is the text of openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
