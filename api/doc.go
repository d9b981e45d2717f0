// Package api holds Batchyard's request and reply types, a client and the
// server interface, all generated from openapi.yaml. It is the only Go package
// that Batchyard offers to other programs.
package api
