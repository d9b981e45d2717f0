package server

import (
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// This file has the API's routes for files. runner_files.go has those of runners, and transfer.go moves the bytes for both.

// CreateFile stores an upload.
func (s *Server) CreateFile(_ http.ResponseWriter, r *http.Request, params api.CreateFileParams) {
	c := callOf(r)
	c.answer(c.upload(params))
}

func (c *call) upload(params api.CreateFileParams) (api.UploadedFile, error) {
	name := "the file"
	if params.Path != nil {
		name = batch.Excerpt(*params.Path)
	}
	if err := c.checkTakesFiles(); err != nil {
		return api.UploadedFile{}, err
	}
	if mediaType, _, _ := mime.ParseMediaType(c.request.Header.Get("Content-Type")); mediaType == "multipart/form-data" {
		// The form's own boundaries would become part of the file.
		return api.UploadedFile{}, refuse(http.StatusUnsupportedMediaType,
			"send the file's bytes as the body, and not as a form; with curl that is --data-binary @FILE")
	}
	in, err := c.incomingFile(c.server.uploadBudget, name, params.Sha256)
	if err != nil {
		return api.UploadedFile{}, err
	}
	return c.server.store.Upload(c.ctx, c.storeCall(), in)
}

// checkTakesFiles refuses an upload that no request could use.
func (c *call) checkTakesFiles() error {
	if c.component.Revision.TakesFiles() {
		return nil
	}
	return refuse(http.StatusUnprocessableEntity, "the component %s takes no files; see allowFiles in its configuration", c.component.Name)
}

// digestsLimit is the largest body of ReuseFiles. It has room for the most digests, written in any layout.
const digestsLimit = 2 << 20

// ReuseFiles finds earlier uploads.
func (s *Server) ReuseFiles(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	c.answer(c.reuseFiles())
}

func (c *call) reuseFiles() ([]api.UploadedFile, error) {
	var request api.FileDigests
	c.bodyLimit = digestsLimit
	_, problems, err := c.decode(&request)
	if err != nil {
		return nil, err
	}
	if problems != nil {
		return nil, problems
	}
	if len(request.Sha256) > batch.MaxJobFiles {
		return nil, invalid("sha256", "has %d digests; the limit is %d", len(request.Sha256), batch.MaxJobFiles)
	}
	digests := make([]string, len(request.Sha256))
	for i, digest := range request.Sha256 {
		digests[i], err = parseDigest("sha256["+strconv.Itoa(i)+"]", digest)
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(digests)
	return c.server.store.ReuseUploads(c.ctx, c.storeCall(), slices.Compact(digests))
}

func parseDigest(field, text string) (string, error) {
	digest := strings.ToLower(text)
	if !plan.IsDigest(digest) {
		return "", invalid(field, "must be 64 hexadecimal digits, not %s", batch.Excerpt(text))
	}
	return digest, nil
}

// GetJobFiles lists an attempt's outputs.
func (s *Server) GetJobFiles(_ http.ResponseWriter, r *http.Request, jobName string, params api.GetJobFilesParams) {
	c := callOf(r)
	attempt, err := chosenAttempt(params.Attempt)
	if err != nil {
		c.fail(err)
		return
	}
	c.answer(s.store.Outputs(c.ctx, c.component.Name, jobName, attempt))
}

// GetJobFile sends one output, or a range of it.
func (s *Server) GetJobFile(_ http.ResponseWriter, r *http.Request, jobName string, params api.GetJobFileParams) {
	c := callOf(r)
	attempt, err := chosenAttempt(params.Attempt)
	if err != nil {
		c.fail(err)
		return
	}
	blob, err := s.store.Output(c.ctx, c.component.Name, jobName, attempt, params.Path)
	if err != nil {
		c.fail(err)
		return
	}
	c.sendFile(blob, path.Base(params.Path))
}

// chosenAttempt gives 0 for the current attempt.
func chosenAttempt(attempt *int) (int, error) {
	if attempt != nil && *attempt < 1 {
		return 0, invalid("attempt", "must be 1 or more, not %d", *attempt)
	}
	return orElse(attempt, 0), nil
}

// fileLimits gives what clients check before they upload anything.
func (p *policy) fileLimits(revision *batch.Revision) *api.FileLimits {
	limits := p.config.Files.Limits()
	return &api.FileLimits{
		Allowed:      revision.TakesFiles(),
		MaxFileBytes: limits.FileBytes,
		MaxJobBytes:  limits.JobBytes,
		MaxJobFiles:  batch.MaxJobFiles,
	}
}
