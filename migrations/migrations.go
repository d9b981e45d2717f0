// Package migrations embeds the schema's up and down pairs. It is part of the
// program and not a library.
//
// Each up file runs as one transaction and ends by clearing the dirty flag, so
// a version left dirty by a crash is known not to have been applied.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS
