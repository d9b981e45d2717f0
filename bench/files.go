package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// The rows of this file move jobs' files, on the process node.

const (
	largeFileBytes = 1 << 30
	// memoryGrowthTarget is how many MiB the server may grow by while it moves that file.
	memoryGrowthTarget = 64
)

// largeFile times curl through the server, with each kind of storage, and straight to the S3 server.
func (b *bench) largeFile() {
	s3 := must(localstack.StartS3(b.ctx, b.dir+"/s3", os.Stderr))
	defer s3.Stop()
	path := b.dir + "/large"
	digest := writeRandomFile(path, largeFileBytes)

	b.largeFileThrough("the bucket", localstack.S3URL(s3.Endpoint, "bench"), 2, s3, path, digest)
	b.largeFileThrough("Postgres", "", noTarget, s3, path, digest)
}

func (b *bench) largeFileThrough(storage, bucketURL string, target float64, s3 *localstack.S3, path, digest string) {
	s := b.serve()
	defer s.remove()
	s.stop()
	s.start(fmt.Sprintf("files: {url: %q}", bucketURL))
	before := s.mebibytes("VmRSS")

	// Only outputs can be downloaded, so a job hands the upload back as one.
	var uploaded api.UploadedFile
	check(json.Unmarshal(b.curl("-X", "POST", "-T", path, s.apiURL(onlyComponent)+"/files"), &uploaded))
	job := s.submit("/jobs", must(json.Marshal(api.JobScheduleDescription{
		Command: []string{"sh", "-c", "ln large $BATCHYARD_OUTPUT_DIR"},
		Files:   []api.InputFile{{Path: "large", ID: uploaded.ID}},
		Outputs: new(true),
	})))
	s.awaitSuccess("job", job)
	output := s.apiURL(onlyComponent) + "/jobs/" + job + "/file?path=large"
	if got := digestAt(output); got != digest {
		check(fmt.Errorf("the file went up with the digest %s, and came down with %s", digest, got))
	}

	object := s3.Endpoint + "/" + localstack.S3Bucket + "/direct"
	direct := func(args ...string) {
		b.curl(append(args, object,
			"--aws-sigv4", "aws:amz:"+localstack.S3Region+":s3",
			"--user", localstack.S3AccessKey+":"+localstack.S3SecretKey,
			"--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD")...)
	}
	// The server stores a repeated upload in full before it can know that it has those bytes.
	upload := func() { b.curl("-X", "POST", "-T", path, s.apiURL(onlyComponent)+"/files") }
	flush := func() { check(exec.Command("sync").Run()) } // or a round would pay for the writes before it
	flush()

	var up, down, directUp, directDown []float64
	b.compare(s, row{
		name:   "1 GiB up and down through " + storage + ", against curl to the S3 server",
		unit:   "s",
		target: target,
		ours: func() float64 {
			up = append(up, timed(upload))
			down = append(down, timed(func() { b.curl("-o", os.DevNull, output) }))
			return up[len(up)-1] + down[len(down)-1]
		},
		baseline: func() float64 {
			directUp = append(directUp, timed(func() { direct("-T", path) }))
			directDown = append(directDown, timed(func() { direct("-o", os.DevNull) }))
			return directUp[len(directUp)-1] + directDown[len(directDown)-1]
		},
		settle: func() {
			b.await("the repeated upload to be freed", s.hasNothingToFree)
			flush()
		},
	})
	fmt.Printf("  Up: %.2f s against %.2f s. Down: %.2f s against %.2f s\n",
		median(up), median(directUp), median(down), median(directDown))
	growth := s.mebibytes("VmHWM") - before
	fmt.Printf("  The server's memory grew by %.0f MiB%s\n", growth, verdict(growth, memoryGrowthTarget, false))
}

func (s *server) hasNothingToFree() bool {
	return s.bench.count(s.databaseURL, "SELECT count(*) FROM blobs WHERE delete_at IS NOT NULL") == 0
}

// curl gives the reply to a request that must succeed.
func (b *bench) curl(args ...string) []byte {
	cmd := exec.CommandContext(b.ctx, "curl", append([]string{"--silent", "--show-error", "--fail", "--noproxy", "*"}, args...)...)
	cmd.Stderr = os.Stderr
	return must(cmd.Output())
}

// writeRandomFile writes bytes that do not compress, and gives their digest.
func writeRandomFile(path string, size int64) string {
	file := must(os.Create(path))
	digest := sha256.New()
	must(io.CopyN(io.MultiWriter(file, digest), rand.NewChaCha8([32]byte{}), size))
	check(file.Close())
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func digestAt(url string) string {
	response := must(http.Get(url))
	defer response.Body.Close()
	digest := sha256.New()
	must(io.Copy(digest, response.Body))
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// sharedFile measures what a large file adds to short jobs that all have it.
func (b *bench) sharedFile() {
	s := b.serve()
	defer s.remove()

	const (
		jobs      = 2000
		pods      = 4
		fileBytes = 100_000_000
	)
	path := b.dir + "/shared"
	writeRandomFile(path, fileBytes)
	var uploaded api.UploadedFile
	check(json.Unmarshal(b.curl("-X", "POST", "-T", path, s.apiURL(onlyComponent)+"/files"), &uploaded))

	run := func(files ...api.InputFile) float64 {
		request := api.BatchScheduleDescription{ReusePods: new(true), MaxParallel: pods}
		request.DefaultRadixJobComponentConfig.Command = []string{"sleep", "0.1"}
		request.DefaultRadixJobComponentConfig.Files = files
		return s.runToSuccess(batchOf(jobs, request))
	}
	b.compare(s, row{
		name:     fmt.Sprintf("%d jobs of `sleep 0.1` in %d shared pods with a 100 MB file, against the same without", jobs, pods),
		unit:     "s",
		target:   1.2,
		ours:     func() float64 { return run(api.InputFile{Path: "data", ID: uploaded.ID}) },
		baseline: func() float64 { return run() },
		settle:   func() { b.awaitEmpty(s.namespace) },
	})
	fetches := s.requestsTo(protocol.InputPath) / float64(b.rounds*pods)
	fmt.Printf("  Fetches for each pod: %g%s\n", fetches, verdict(fetches, 1, false))
}

// requestsTo reads from the server's metrics how often a route has been called.
func (s *server) requestsTo(route string) float64 {
	var total float64
	lines := bufio.NewScanner(bytes.NewReader(s.call(http.MethodGet, "/metrics", nil)))
	for lines.Scan() {
		series, value, _ := strings.Cut(lines.Text(), " ")
		if strings.HasPrefix(series, "batchyard_http_requests_total") && strings.Contains(series, `route="`+route+`"`) {
			total += must(strconv.ParseFloat(value, 64))
		}
	}
	return total
}

// fanIn times a last step that gathers an output from each of many jobs, and checks what it gets.
func (b *bench) fanIn() {
	s := b.serve()
	defer s.remove()

	sweep := api.BatchScheduleDescription{ReusePods: new(true), MaxParallel: runnerCount}
	sweep.DefaultRadixJobComponentConfig.Command = []string{"sh", "-c", "echo $BATCHYARD_JOB_INDEX >$BATCHYARD_OUTPUT_DIR/value"}
	sweep.DefaultRadixJobComponentConfig.Outputs = new(true)
	var name string
	sweepSeconds := timed(func() {
		name = s.submit("/batches?jobs=false", batchOf(shortJobs, sweep))
		s.awaitSuccess("batch", name)
	})

	const script = `cd $BATCHYARD_UPSTREAM_DIR && test $(wc -l <results.jsonl) = %d && ` +
		`test $(cat */value | awk '{sum += $1} END {print sum}') = %d`
	last := api.BatchScheduleDescription{After: []string{name}}
	last.DefaultRadixJobComponentConfig.Command = []string{"sh", "-c", fmt.Sprintf(script, shortJobs, shortJobs*(shortJobs-1)/2)}
	last.DefaultRadixJobComponentConfig.Upstream = new(true)
	gatherSeconds := medianOf(b.rounds, func() float64 { return s.runToSuccess(batchOf(1, last)) })

	fmt.Printf("\nA fan-in of %d jobs with one small output each\n", shortJobs)
	fmt.Printf("  The jobs, in %d shared pods: %.1f s. The last step, in a pod of its own: %.1f s\n", runnerCount, sweepSeconds, gatherSeconds)
	b.awaitEmpty(s.namespace)
}
