// Package api holds Batchyard's request and reply types, a client and the
// server interface, all generated from openapi.yaml. It is the only Go package
// that Batchyard offers to other programs.
//
// # Compatibility
//
// A release only adds to this package. Structs gain fields, so name the fields
// in a literal. [ServerInterface], [ClientInterface] and
// [ClientWithResponsesInterface] gain methods with each new route, so a type
// that implements one of them must embed a default in order to keep compiling:
//
//	type myServer struct{ api.Unimplemented }   // other routes answer 501
//	type myClient struct{ api.ClientInterface } // other calls go to the embedded client
package api
