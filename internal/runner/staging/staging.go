//go:build unix

// Package staging fetches a job's inputs before its program starts, and stores its outputs after it has ended.
//
// inputs.go and upstream.go lay out the job's folders, with files from cache.go that download.go has fetched.
// outputs.go finds what the job has written, upload.go sends it, and missing.go words what could not be kept.
// session.go makes the requests, and sends them again.
//
// The runner's memory counts against the job's limit, so no file and no whole list of upstream jobs is held in it.
package staging

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// idleConnectionTime lets one job after another use the same connections.
const idleConnectionTime = 30 * time.Second

// Config is what is the same for all of a runner's jobs.
type Config struct {
	Directory string // see protocol.VariableFilesDirectory
	URL       string
	TLS       *tls.Config

	Stall          time.Duration // how long a request may move no byte before it is sent again
	OutputPatience time.Duration // how long storing may go on with no progress
	SpareBytes     int64         // how much the cache keeps of files that the current job does not use
}

// A Job is what the stager needs to know of one run of a program.
type Job struct {
	protocol.Staging
	Token string
	// Say puts a line into the job's log, after the runner's name. It is never
	// called twice at once, nor after the method that was given the job has returned.
	Say func(message string)
}

// A Stager stages one job at a time.
type Stager struct {
	config    Config
	root      *os.Root // of the directory. Whatever links a job leaves there, no path leads out of it.
	cache     *cache
	transport *http.Transport
}

// New takes over the directory, and drops whatever an earlier process has staged in it.
func New(config Config) (*Stager, error) {
	if config.Directory == "" {
		return nil, errors.New("the pod has no folder for files, because it lacks " + protocol.VariableFilesDirectory)
	}
	var err error
	config.Directory, err = filepath.Abs(config.Directory)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(config.Directory)
	if err != nil {
		return nil, fmt.Errorf("the pod's folder for files cannot be used: %w", err)
	}
	s := &Stager{
		config: config,
		root:   root,
		cache:  newCache(root, config.SpareBytes),
		// It has no Proxy: an HTTP_PROXY in the environment is for the job's own traffic.
		transport: &http.Transport{
			TLSClientConfig:     config.TLS,
			DisableCompression:  true,
			MaxIdleConnsPerHost: parallelDownloads + 1, // one more for the pages of upstream jobs
			IdleConnTimeout:     idleConnectionTime,
		},
	}
	if err := errors.Join(s.Clean(), removeTree(root, cacheFolder)); err != nil {
		_ = root.Close()
		return nil, fmt.Errorf("the pod's folder for files cannot be emptied: %w", err)
	}
	return s, nil
}

// WorkDirectory is where the job's program starts. It is empty for a job that starts where the runner did.
func (s *Stager) WorkDirectory(job Job) string {
	if len(job.Files) == 0 {
		return ""
	}
	return s.absolute(protocol.WorkFolder)
}

// Variables name the folders that the job has asked for.
func (s *Stager) Variables(job Job) map[string]string {
	variables := map[string]string{}
	if job.Outputs != nil {
		variables[protocol.VariableOutputDirectory] = s.absolute(protocol.OutputFolder)
	}
	if job.Upstream {
		variables[protocol.VariableUpstreamDirectory] = s.absolute(protocol.UpstreamFolder)
	}
	return variables
}

// Clean removes the last job's folders, and keeps the cache.
func (s *Stager) Clean() error {
	return errors.Join(
		removeTree(s.root, protocol.WorkFolder),
		removeTree(s.root, protocol.OutputFolder),
		removeTree(s.root, protocol.UpstreamFolder),
	)
}

func (s *Stager) absolute(folder string) string { return filepath.Join(s.config.Directory, folder) }
