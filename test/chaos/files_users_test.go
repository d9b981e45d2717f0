package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
)

// This file is what the simulated clients do with files, in both kinds of run.

// giveFiles makes a job one that runs useFiles. uploadInputs must come before its submit.
func giveFiles(job *api.JobScheduleDescription, seed int) {
	job.Variables = api.EnvVars{"SEED": strconv.Itoa(seed)}
	job.Outputs = new(true)
	job.Files = []api.InputFile{
		{Path: "shared", ID: fileOf(sharedInput()).SHA256},
		{Path: "data/own", ID: fileOf(ownInput(seed)).SHA256},
	}
}

// uploadInputs uploads the own file of each job that has files. The shared one is uploaded
// once, at the start. It lasts because the first batch that has it is not deleted before the end.
func (u *users) uploadInputs(ctx context.Context, jobs ...api.JobScheduleDescription) {
	for _, job := range jobs {
		seed, err := strconv.Atoi(job.Variables["SEED"])
		if err == nil {
			u.uploadUntilAnswered(ctx, ownInput(seed))
		}
	}
}

func (u *users) uploadUntilAnswered(ctx context.Context, contents []byte) {
	for {
		stored := u.upload(ctx, contents, bytes.NewReader(contents))
		if stored || !timing.Sleep(ctx, 100*time.Millisecond) {
			return
		}
	}
}

// upload sends the contents, which the body gives, once.
func (u *users) upload(ctx context.Context, contents []byte, body io.Reader) (stored bool) {
	code, answer := u.sendBytes(ctx, http.MethodPost, "/files", body, http.Header{})
	if code == 0 || code == http.StatusServiceUnavailable {
		return false
	}
	var reply api.UploadedFile
	err := json.Unmarshal(answer, &reply)
	if want := fileOf(contents); err != nil || reply.ID != want.SHA256 || reply.Size != int64(want.Size) {
		u.t.Errorf("the upload of %+v got %d %s", want, code, answer)
	}
	return code == http.StatusOK
}

// A pause is an empty reader that takes its time.
type pause struct {
	ctx    context.Context
	length time.Duration
}

func (p pause) Read([]byte) (int, error) {
	timing.Sleep(p.ctx, p.length)
	return 0, io.EOF
}

// uploadSlowly halts each upload after its first chunk, so that a fault always finds one half done.
func (u *users) uploadSlowly(ctx context.Context) {
	for n := 0; timing.Sleep(ctx, 100*time.Millisecond); n++ {
		contents := noise(fmt.Sprint("slow ", n), chunkBytes+1000)
		const sentFirst = chunkBytes + 500
		body := io.MultiReader(
			bytes.NewReader(contents[:sentFirst]),
			pause{ctx, 1500 * time.Millisecond},
			bytes.NewReader(contents[sentFirst:]),
		)
		stored := u.upload(ctx, contents, body)
		if stored {
			u.uploaded = append(u.uploaded, fileOf(contents).SHA256)
		}
	}
}

// download reads the outputs of jobs that have just run. Some of those are deleted before the end.
func (u *users) download(ctx context.Context) {
	const recentRuns = 6
	r := random(5)
	for timing.Sleep(ctx, 500*time.Millisecond) {
		runs, err := readRuns(u.runsDir)
		if err != nil {
			u.t.Error(err)
			return
		}
		if len(runs) > 0 {
			run := runs[len(runs)-1-r.IntN(min(recentRuns, len(runs)))]
			outputs, _ := u.downloadJob(ctx, run.Job)
			u.downloads = append(u.downloads, outputs...)
		}
	}
}

// downloadJob gives the outputs of a job's ended attempts. It stops at the first request that fails, and gives its code.
func (u *users) downloadJob(ctx context.Context, job string) (all []Outputs, code int) {
	var history []api.Attempt
	code = u.send(ctx, http.MethodGet, "/jobs/"+job+"/attempts", nil, &history, "")
	if code != http.StatusOK {
		return nil, code
	}
	for _, attempt := range history {
		if !ended(attempt.Phase) {
			continue
		}
		outputs := Outputs{
			Attempt:     Attempt{job, attempt.Attempt},
			Phase:       attempt.Phase,
			OutputError: attempt.OutputError,
			Pods:        len(attempt.PodStatuses),
		}
		outputs.Files, code = u.downloadAttempt(ctx, outputs.Attempt)
		if code != http.StatusOK {
			return all, code
		}
		all = append(all, outputs)
	}
	return all, code
}

func (u *users) downloadAttempt(ctx context.Context, attempt Attempt) (files map[string]File, code int) {
	var list []api.OutputFile
	code = u.send(ctx, http.MethodGet, fmt.Sprintf("/jobs/%s/files?attempt=%d", attempt.Job, attempt.Number), nil, &list, "")
	if code != http.StatusOK {
		return nil, code
	}
	files = map[string]File{}
	for _, listed := range list {
		path := fmt.Sprintf("/jobs/%s/file?attempt=%d&path=%s", attempt.Job, attempt.Number, url.QueryEscape(listed.Path))
		code, contents := u.sendBytes(ctx, http.MethodGet, path, nil, http.Header{})
		if code != http.StatusOK {
			return nil, code
		}
		file := fileOf(contents)
		if file.SHA256 != listed.Sha256 || int64(file.Size) != listed.Size {
			u.t.Errorf("%s lists %+v, and sends %+v", attempt, listed, file)
		}
		files[listed.Path] = file
	}
	return files, http.StatusOK
}
