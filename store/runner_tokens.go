package store

import (
	"crypto/hmac"
	"fmt"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/internal/batch"
)

// runnerTokenPrefix begins every runner's token. The API takes no such token, and the runner's routes no other.
const runnerTokenPrefix = "byr."

// A RunnerID is the runner that a token was made for.
type RunnerID struct {
	Component string
	Key       batch.JobKey
}

// RunnerToken derives a runner's token, as JobToken does a job's. It is "byr.COMPONENT.BATCH.SEQ.SIGNATURE".
func (s *Store) RunnerToken(id RunnerID) string {
	return s.signToken(fmt.Sprintf("%s%s.%d.%d", runnerTokenPrefix, id.Component, id.Key.Batch, id.Key.Seq))
}

// CheckRunnerToken reads a token that this installation has made. It does not say whether the runner still lives.
func (s *Store) CheckRunnerToken(token string) (id RunnerID, genuine bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 5 {
		return RunnerID{}, false
	}
	// A bad number fails the comparison below.
	batchKey, _ := strconv.ParseInt(parts[2], 10, 64)
	seq, _ := strconv.ParseInt(parts[3], 10, 32)

	id = RunnerID{Component: parts[1], Key: batch.JobKey{Batch: batchKey, Seq: int32(seq)}}
	return id, hmac.Equal([]byte(token), []byte(s.RunnerToken(id)))
}
