package test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/test/harness"
)

// randomBytes gives the same bytes for the same size.
func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

// heldWith describes a job that has the files, and never starts.
func heldWith(files ...api.InputFile) api.JobScheduleDescription {
	return api.JobScheduleDescription{Suspend: true, Files: files}
}

// handBack runs a job that keeps its one file as the output "copy".
func handBack(e *harness.Env, contents []byte) (jobName string) {
	e.T.Helper()
	job := harness.Shell(`cp in $BATCHYARD_OUTPUT_DIR/copy`)
	job.Files = []api.InputFile{e.Upload("in", contents)}
	job.Outputs = new(true)
	return e.AwaitEnd(e.SubmitJob(job).Name, api.StateSucceeded, "").Name
}

// askDatabase runs a statement that gives one number.
func askDatabase(e *harness.Env, sql string) int {
	e.T.Helper()
	conn := harness.Must(pgx.Connect(e.T.Context(), e.DatabaseURL))(e.T)
	defer conn.Close(e.T.Context())
	var number int
	if err := conn.QueryRow(e.T.Context(), sql).Scan(&number); err != nil {
		e.T.Fatal(err)
	}
	return number
}

func awaitBlobs(e *harness.Env, want int) {
	e.T.Helper()
	count := func() int { return askDatabase(e, `SELECT count(*) FROM blobs`) }
	harness.Await(e.T, fmt.Sprint(want, " stored files"), count, func(got int) bool { return got == want })
}

// beginUpload sends the head of an upload and some of its body, and leaves the connection open.
func beginUpload(c harness.Client, query string, size int, sent []byte) net.Conn {
	c.T.Helper()
	host := strings.TrimPrefix(c.URL, "http://")
	conn := harness.Must(net.Dial("tcp", host))(c.T)
	c.T.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "POST /api/v1/files%s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n", query, host, size)
	harness.Must(conn.Write(sent))(c.T)
	return conn
}

func readReply(t testing.TB, response *http.Response) harness.Reply {
	t.Helper()
	defer response.Body.Close()
	return harness.Reply{Code: response.StatusCode, Header: response.Header, Body: harness.Must(io.ReadAll(response.Body))(t)}
}

// wantRanges checks parts of the output of handBack, around a place where one chunk ends and the next begins.
func wantRanges(e *harness.Env, job string, contents []byte, boundary int) {
	e.T.Helper()
	path := "/jobs/" + job + "/file?path=copy"
	for header, want := range map[string][]byte{
		"bytes=0-0":                          contents[:1],
		"bytes=-7":                           contents[len(contents)-7:],
		fmt.Sprintf("bytes=%d-", boundary):   contents[boundary:],
		fmt.Sprintf("bytes=5-%d", boundary):  contents[5 : boundary+1],
		fmt.Sprintf("bytes=%d-", boundary+3): contents[boundary+3:],
	} {
		got := e.Expect(206, "GET", path, nil, "Range", header, "If-Range", `"`+harness.Digest(contents)+`"`).Body
		if !bytes.Equal(got, want) {
			e.T.Errorf("%s gave %d bytes that are not the %d wanted", header, len(got), len(want))
		}
	}
}

func TestOutputIsSentAsAnAttachmentWholeOrInPart(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const chunk = 512 << 10
	contents := append([]byte("<html><script>"), randomBytes(2*chunk-14)...) // it ends where a chunk does
	job := handBack(e, contents)
	path := "/jobs/" + job + "/file?path=copy"

	whole := e.Expect(200, "GET", path, nil, "Range", "bytes=5-", "If-Range", `"of-an-earlier-attempt"`)
	wantSame(t, "the digest", harness.Digest(whole.Body), harness.Digest(contents))
	wantSame(t, "the headers",
		[]string{whole.Header.Get("Content-Type"), whole.Header.Get("Content-Disposition"), whole.Header.Get("X-Content-Type-Options")},
		[]string{"application/octet-stream", "attachment; filename=copy", "nosniff"})
	wantRanges(e, job, contents, chunk)

	wantRefusal(t, e.Do("GET", path, nil, "Range", "bytes=99999999-"), 416, "1048576 bytes")
	wantRefusal(t, e.Do("GET", "/jobs/"+job+"/file?path=../copy", nil), 404, `no output "../copy"`)
	wantRefusal(t, e.Do("GET", path+"&attempt=2", nil), 404, "its latest is 1")
	wantInvalid(t, e.Do("GET", "/jobs/"+job+"/files?attempt=0", nil), "attempt")
	wantRefusal(t, e.Do("GET", "/jobs/"+job+"/file", nil), 422, "path")
}

func TestBadUploadIsRefusedByNameAndLeavesNothing(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("files: {maxFileBytes: 2Mi}"))

	// No byte of the body is sent, so the reply cannot have waited for it.
	early := beginUpload(e.Client, "?path=big.bin", 2<<20+1, nil)
	reply := readReply(t, harness.Must(http.ReadResponse(bufio.NewReader(early), nil))(t))
	wantRefusal(t, reply, 413, `"big.bin" is 2097153 bytes; files.maxFileBytes is 2097152`)

	ofUnknownSize := io.MultiReader(bytes.NewReader(randomBytes(2<<20 + 1)))
	reply = readReply(t, harness.Must(http.Post(e.URL+"/api/v1/files?path=piped", "", ofUnknownSize))(t))
	wantRefusal(t, reply, 413, `"piped" is over files.maxFileBytes`)

	wantRefusal(t, e.Do("POST", "/files?path=a&sha256="+harness.Digest(nil), randomBytes(1<<20)), 422, `"a" arrived with the sha256`)
	wantInvalid(t, e.Do("POST", "/files?sha256=abc", "text"), "sha256")
	wantInvalid(t, e.Do("POST", "/files?sha256=", "text"), "sha256")
	wantInvalid(t, e.Do("POST", "/files?sha265="+harness.Digest(nil), "text"), "sha265")
	wantRefusal(t, e.Do("POST", "/files", "text", "Content-Type", "multipart/form-data; boundary=x"), 415, "--data-binary")
	wantRefusal(t, e.Do("POST", "/files", "text", "Content-Encoding", "gzip"), 415, "Content-Encoding")

	awaitBlobs(e, 0)
	broken := beginUpload(e.Client, "", 2<<20, randomBytes(1<<20))
	awaitBlobs(e, 1)
	broken.Close()
	awaitBlobs(e, 0)
	wantSame(t, "the chunks and inputs", askDatabase(e, `SELECT (SELECT count(*) FROM blob_chunks) + (SELECT count(*) FROM inputs)`), 0)
}

func TestRequestWithFilesIsCheckedAgainstLimitsAndTheComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config(
		"  - {name: bare, image: localhost/other}",
		"  - {name: fixed, image: localhost/other, command: [run], forbidOverrides: [command]}",
		"files: {maxJobBytes: 100}"))
	first := e.Upload("first", randomBytes(60))
	second := e.Upload("second", randomBytes(50))
	replacement := api.InputFile{Path: "first", ID: second.ID}

	request := harness.Jobs(heldWith(replacement), heldWith(second))
	request.DefaultRadixJobComponentConfig.Files = []api.InputFile{first}
	reply := e.Do("POST", "/batches", request)
	wantInvalid(t, reply, "jobScheduleDescriptions[1].files")
	wantRefusal(t, reply, 422, `110 bytes, of which "second" has 50; files.maxJobBytes is 100`)

	request.JobScheduleDescriptions = request.JobScheduleDescriptions[:1]
	restart := "/batches/" + e.SubmitBatch(request).Name + "/restart"
	wantInvalid(t, e.Do("POST", restart, api.RadixJobComponentConfig{Files: []api.InputFile{second}}), "files")
	wantInvalid(t, e.Do("POST", restart, `{"files": [{"path": "first/x", "id": "`+second.ID+`"}]}`), "files[0].path", "files")

	bare := e.Component("bare")
	wantInvalid(t, bare.Do("POST", "/jobs", `{"outputs": true}`), "command")
	restart = "/jobs/" + bare.SubmitJob(heldJob).Name + "/restart"
	wantRefusal(t, bare.Do("POST", restart, `{"outputs": true}`), 422, "command: is required with outputs")
	bare.Post(restart, `{"command": ["run"]}`)
	bare.Post(restart, `{"outputs": true}`)

	wantRefusal(t, e.Component("fixed").Do("POST", "/files", "text"), 422, "allowFiles")
	var allowed []bool
	for _, component := range harness.Decode[[]api.Component](t, e.Get("/components")) {
		allowed = append(allowed, component.Files.Allowed)
	}
	wantSame(t, "which components take files", allowed, []bool{true, true, false})
}

func TestCopyKeepsItsUpstreamOrIsRefused(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	earlier := e.AwaitCompleted(e.SubmitBatch(`{"jobScheduleDescriptions": [{"command": ["false"]}]}`).Name).Name
	source := e.SubmitBatch(`{"suspend": true, "after": ["` + earlier + `"], "dependencyRule": "Ended", "jobScheduleDescriptions": [
		{"jobId": "a", "command": ["sleep", "3600"]},
		{"dependsOn": ["a"], "upstream": true},
		{"dependsOn": ["a"], "dependencyRule": "Succeeded"}]}`)

	copied := harness.Decode[api.BatchStatus](t, e.Post("/batches/"+source.Name+"/copy", nil))
	wantSame(t, "after", copied.After, []string{earlier})
	wantSame(t, "the rules",
		[]api.DependencyRule{copied.DependencyRule, copied.JobStatuses[1].DependencyRule, copied.JobStatuses[2].DependencyRule},
		[]api.DependencyRule{"Ended", "Ended", ""})
	wantSame(t, "why it waits", e.Job(copied.JobStatuses[1].Name).Message, `Waiting for "a" to end.`)

	gather := source.JobStatuses[1].Name
	wantRefusal(t, e.Do("POST", "/jobs/"+gather+"/copy", nil), 422, "reads its upstream")
	e.Post("/jobs/"+gather+"/stop", nil)
	wantRefusal(t, e.Do("POST", "/batches/"+source.Name+"/copy?phase=Stopped", nil), 422, "reads its upstream")
}

func TestLateRequestOfAnEarlierRunChangesNoOutput(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    outputs: true"))
	name, token := runningJobAndToken(e)
	// The real runner has asked what to stage by the time that its program runs. The test plays the runners after it.
	harness.Await(t, "the staging", func() int { return askDatabase(e, `SELECT count(*) FROM output_sets`) }, func(n int) bool { return n == 1 })
	runner := harness.Client{T: t, URL: e.URL, Base: "/", Token: token}
	put := func(run, path, contents string) harness.Reply {
		return runner.Do("PUT", protocol.OutputPath+"?run="+run+"&path="+path+"&sha256="+harness.Digest([]byte(contents)), contents)
	}

	runner.Post(protocol.StagingPath, protocol.StagingRequest{Process: "first"})
	put("first", "old", "1")
	wantSame(t, "the first run's outputs", e.Outputs(name), map[string]string{"old": "1"})
	runner.Post(protocol.StagingPath, protocol.StagingRequest{Process: "second"})
	put("second", "result", "partial")
	put("second", "result", "2")

	runner.Post(protocol.StagingPath, protocol.StagingRequest{Process: "first"})
	wantRefusal(t, put("first", "result", "1"), 410, "run again")
	wantRefusal(t, put("second", "../up", "1"), 400, "../up")
	wantSame(t, "the outputs", e.Outputs(name), map[string]string{"result": "2"})
	awaitBlobs(e, 1)
}

func TestRestartsFilesAreStoredOnceAndTheLatestWin(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	at := func(path, contents string) api.InputFile { return e.Upload(path, []byte(contents)) }
	request := harness.Jobs(api.JobScheduleDescription{})
	request.Count = new(int32(100))
	request.Suspend = true
	request.DefaultRadixJobComponentConfig.Files = []api.InputFile{at("kept", "0"), at("script", "0")}
	b := e.SubmitBatch(request)

	folder := []api.InputFile{at("script", "1")}
	for i := range 200 {
		folder = append(folder, api.InputFile{Path: fmt.Sprint("folder/", i), ID: folder[0].ID})
	}
	second := []api.InputFile{at("script", "2"), at("added", "2")}
	for _, files := range [][]api.InputFile{folder, second, folder} {
		e.Post("/batches/"+b.Name+"/restart", api.RadixJobComponentConfig{Files: files})
	}
	if longest := askDatabase(e, `SELECT max(length(overrides::text)) FROM jobs`); longest > 500 {
		t.Errorf("a job stores %d bytes of overrides", longest)
	}

	e.Expect(200, "PATCH", "/batches/"+b.Name, `{"count": 1}`)
	e.Post("/batches/"+b.Name+"/resume", nil)
	job := e.AwaitEnd(b.JobStatuses[0].Name, api.StateSucceeded, "").Name
	wantSame(t, "its files", e.Attempts(job)[0].Files, append([]api.InputFile{at("kept", "0"), second[1]}, folder...))
}

func TestCommandsThatShareFilesDoNotDeadlock(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	var files []api.InputFile
	var digests api.FileDigests
	for i := range 50 {
		files = append(files, e.Upload(fmt.Sprint(i), fmt.Append(nil, i)))
		digests.Sha256 = append(digests.Sha256, files[i].ID)
	}

	var commands sync.WaitGroup
	for range 6 {
		commands.Go(func() {
			for range 5 {
				for _, reply := range []harness.Reply{e.Do("POST", "/files/reuse", digests), e.Do("POST", "/jobs", heldWith(files...))} {
					wantSame(t, "the status", reply.Code, 200)
				}
			}
		})
	}
	commands.Wait()
	e.Stop() // a session reports its counts as it ends
	wantSame(t, "the deadlocks", askDatabase(e, `SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()`), 0)
}
