// Package test checks the HTTP API and its access rules, on a whole installation.
package test

import (
	"os"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestMain(m *testing.M) {
	useLocalS3Credentials()
	os.Exit(harness.Main(m))
}
