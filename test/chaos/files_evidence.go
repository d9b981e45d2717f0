package chaos

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/batchyard/batchyard/api"
)

// FileEvidence is all that was seen of the jobs that have files. Both kinds of chaos run collect it.
type FileEvidence struct {
	// What the test asked for. Needs has the jobs that must be in a job's upstream, where that is known.
	Needs map[string][]string

	// What the programs say.
	Runs []Run // in the order in which they began

	// What the API gave of ended attempts, during the faults and after them.
	Downloads []Outputs

	// What Postgres holds. Both are by digest.
	Uploaded []string          // the uploads that were acknowledged, and that no job uses
	Inputs   map[string]string // for each input, the digest that its chunks really have

	Leftovers []string // rows that are still there after every batch was deleted
}

// A Run is one start of a program that has files. An attempt with a backoffLimit can have several.
type Run struct {
	Attempt
	ID       string    // a random name that the program gave itself
	Seed     int       // from the job's variables; it decides what the job's own input holds
	Wrote    bool      // it wrote all of its outputs, and copied its upstream
	Upstream []Outputs // what it found there. A result does not give the attempt's number.
}

// Outputs are an attempt's files, and what the API said of the attempt.
type Outputs struct {
	Attempt
	Phase       api.Phase
	OutputError string
	Pods        int
	Files       map[string]File // by path
}

// A File stands for the bytes that were read.
type File struct {
	Size   int
	SHA256 string
}

func fileOf(contents []byte) File {
	return File{Size: len(contents), SHA256: fmt.Sprintf("%x", sha256.Sum256(contents))}
}

const (
	// chunkBytes is the size of a file's pieces in Postgres.
	chunkBytes = 512 << 10
	// largeOdds makes one seed in so many that of a job with large files.
	largeOdds = 5
)

func isLarge(seed int) bool { return seed%largeOdds == 0 }

// sharedInput is the file that all jobs with files have.
var sharedInput = sync.OnceValue(func() []byte { return noise("shared", 2*chunkBytes+1000) })

// ownInput is the file that only the jobs with this seed have.
func ownInput(seed int) []byte {
	size := 100
	if isLarge(seed) {
		size += chunkBytes
	}
	return noise(fmt.Sprint("own ", seed), size)
}

// noise gives the same bytes for the same name. No part of them is like another, so a misplaced chunk shows.
func noise(name string, size int) []byte {
	contents := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(name))).Read(contents) // it never fails
	return contents
}

// outputs gives what the run's program writes, by path. One path is the run's alone, and the others are the same for all.
func (r Run) outputs() map[string][]byte {
	heading := fmt.Appendln(nil, r.Job, r.Number, r.ID)
	outputs := map[string][]byte{
		"run-" + r.ID: heading,
		"own":         slices.Concat(heading, ownInput(r.Seed)),
	}
	if isLarge(r.Seed) {
		outputs["shared"] = slices.Concat(heading, sharedInput())
	}
	return outputs
}
