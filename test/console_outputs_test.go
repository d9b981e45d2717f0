package test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestConsoleListsAndSendsEachAttemptsOutputs(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig()+"\nfiles: {maxFileBytes: 9000000}")
	e.Token = "admin"
	const oddName = `"><i id=injected> & ü#?.html`
	const script = `cd $BATCHYARD_OUTPUT_DIR
		printf "attempt $BATCHYARD_ATTEMPT" > "$ODD_NAME"
		test $BATCHYARD_ATTEMPT = 1 || exit 0
		echo '<svg/>' > plot.svg
		head -c 8400000 /dev/zero > large.png
		head -c 9000001 /dev/zero > over-the-limit.bin
		exit 1`
	uploaded := harness.Decode[api.UploadedFile](t, e.Expect(200, "POST", "/files", script, "Content-Type", "application/octet-stream"))
	name := e.SubmitJob(api.JobScheduleDescription{
		Command:   []string{"sh", "the script.sh"},
		Variables: api.EnvVars{"ODD_NAME": oddName},
		Files:     []api.InputFile{{Path: "the script.sh", ID: uploaded.ID}},
		Outputs:   new(true),
	}).Name
	e.AwaitStatus(name, api.StateFailed)
	e.Post("/jobs/"+name+"/restart", nil)
	e.AwaitStatus(name, api.StateSucceeded)
	job := "/console/compute/jobs/" + name
	u := newConsoleUser(t, e)
	u.post("/sign-in", url.Values{"token": {"submitter"}})

	current := u.open(job).
		shows("Outputs of attempt 2", "1 file, 9 B", oddName, "sh 'the script.sh'", "ODD_NAME=").
		hides("<i id", `id="output-error"`)
	u.refresh(current).shows("data-unchanged").hides("Outputs of attempt")
	first := u.open(job+"?attempt=1").shows("3 files, 8.0 MiB", `id="output-error"`, "over-the-limit.bin", "1 image not shown")

	const fileLinks = `href="([^"]*/file\?[^"]*)"`
	wantSame(t, "the current attempt's file", u.open(current.all(fileLinks)[0]).text, "attempt 2")
	link := first.all(fileLinks)[0]
	file := u.open(link)
	wantSame(t, "the first attempt's file", file.text, "attempt 1")
	wantSame(t, "its type", file.Header.Get("Content-Type"), "application/octet-stream")
	part := u.send(206, "GET", link, nil, "Range", "bytes=8-", "If-Range", file.Header.Get("ETag"))
	wantSame(t, "a range", []string{part.text, part.Header.Get("Content-Range")}, []string{"1", "bytes 8-8/9"})
	u.send(200, "GET", link, nil, "Range", "bytes=8-", "If-Range", `"another"`)
	u.send(416, "GET", link, nil, "Range", "bytes=9-")
	wantSame(t, "a large file's size", len(u.open(job+"/file?attempt=1&path=large.png").text), 8400000)
	u.send(404, "GET", job+"/file?path=large.png", nil)
	u.send(404, "GET", job+"/file?attempt=first&path=large.png", nil)

	previews := first.all(`<img src="([^"]*/preview\?[^"]*)"`)
	wantSame(t, "the previews", previews, []string{job + "/preview?attempt=1&path=plot.svg"})
	for _, reply := range []consolePage{file, part, u.open(previews[0])} {
		isAttachment := strings.HasPrefix(reply.Header.Get("Content-Disposition"), "attachment;")
		isSandboxed := strings.HasPrefix(reply.Header.Get("Content-Security-Policy"), "sandbox; default-src 'none'")
		if !isAttachment || !isSandboxed || reply.Header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s could be shown as a page: %v", reply.Request.URL, reply.Header)
		}
	}
	u.send(422, "GET", job+"/preview?attempt=1&path=large.png", nil).shows("over 8.0 MiB")
	u.send(422, "GET", job+"/preview?path="+url.QueryEscape(oddName), nil).shows("Only PNG")

	u.post("/sign-in", url.Values{"token": {"viewer"}})
	u.open(job+"?attempt=1").shows(`id="output-error"`).hides("Outputs of attempt", "plot.svg", "ODD_NAME", "script.sh")
	u.send(403, "GET", link, nil)
	u.send(403, "GET", previews[0], nil)
}
