// Package batch holds Batchyard's rules as pure functions: defaults,
// validation, phases, and the retry and completion decisions. It does no I/O
// and reads no clock.
package batch
