//go:build unix

package runner

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func startPodWithFiles(t *testing.T) (*pod, *fileServer) {
	p := newPod(t)
	server := p.serveFiles()
	p.start()
	return p, server
}

func TestJobStartsAmongItsFiles(t *testing.T) {
	p, server := startPodWithFiles(t)
	files := []protocol.Input{
		server.input("sim.sh", "#!/bin/sh\ncat 'data/deep/a & b' empty; ls -ld . data data/deep empty sim.sh | cut -c 1-10; touch left"),
		server.input("data/deep/a & b", "data\n"),
		server.input("empty", ""),
		server.input("bin/tool", "#!/bin/sh\necho tool"),
	}
	equal(t, "the output", p.output(withFiles(jobOf("./sim.sh"), files...)),
		"data\ndrwxrwxrwx\ndrwxrwxrwx\ndrwxrwxrwx\n-r--r--r--\n-r-xr-xr-x\n")
	equal(t, "PWD", p.output(withFiles(jobOf("printenv", "PWD"), files...)), p.path("files/work")+"\n")
	equal(t, "the next job's folder", p.output(withFiles(jobOf("ls"), files[2])), "empty\n")

	onPath := withFiles(jobOf("tool"), files...)
	onPath.Variables = []protocol.Variable{{Name: "PATH", Value: "bin"}}
	equal(t, "the output of a program on a relative PATH", p.output(onPath), "tool\n")
	equal(t, "what a plain job finds", p.output(jobOf("ls", "files")), "cache\n")
}

func TestOnlyAJobThatAsksGetsTheFoldersVariables(t *testing.T) {
	p, server := startPodWithFiles(t)
	server.setUpstream(protocol.UpstreamPage{})
	job := jobOf("sh", "-c", `echo "$OUT,$BATCHYARD_UPSTREAM_DIR"; ls runner-token`)
	job.Variables = []protocol.Variable{{Name: "OUT", Value: "$(BATCHYARD_OUTPUT_DIR)"}}
	job.Staging = &protocol.Staging{Outputs: roomyLimits()}
	equal(t, "the output", p.output(job), p.path("files/output")+",\nrunner-token\n")
	job.Staging = &protocol.Staging{Upstream: true}
	equal(t, "the output", p.output(job), "$(BATCHYARD_OUTPUT_DIR),"+p.path("files/upstream")+"\nrunner-token\n")
}

func TestScriptThatCannotStartIsExplained(t *testing.T) {
	p, server := startPodWithFiles(t)
	for script, want := range map[string]string{
		"echo hello\n":          `exec: "./s": exec format error: the script lacks a #! line, such as #!/bin/sh`,
		"#!/bin/sh\r\necho\r\n": `exec: "./s": no such file or directory: the script's #! line names "/bin/sh\r"`,
		"\x7fELF\x00":           `exec: "./s": exec format error`,
	} {
		file := server.input("s", script)
		file.Executable = true
		job := withFiles(jobOf("./s"), file)
		job.Staging.Outputs = roomyLimits()
		equal(t, "the result", p.run(job), protocol.Result{Ending: protocol.StartError, ExitCode: 128, Error: want})
	}
}

func TestSharedFileIsFetchedAgainOnlyIfAJobChangedIt(t *testing.T) {
	p, server := startPodWithFiles(t)
	file := server.input("data", "true")
	for _, c := range []struct {
		mischief string
		fetches  int // so far
	}{
		{"rm -f data", 1},
		{"echo other >new; mv -f new data", 1},
		{"chmod u+w data; printf fake >data; chmod u-w data", 1},
		{"chmod 0 data", 2},
		{"touch -r data then; chmod u+w data; echo more >>data; chmod u-w data; touch -r then data", 3},
		{"rm -rf ../cache", 4},
		{":", 5},
		{":", 5},
	} {
		equal(t, "what the job read", p.output(withFiles(shell("cat data; "+c.mischief), file)), "true")
		equal(t, "the fetches before "+c.mischief, server.count("data"), c.fetches)
	}
}

func TestCacheDropsTheOldestFilesThatAJobDoesNotUse(t *testing.T) {
	p, server := startPodWithFiles(t)
	file := func(name string, size int) protocol.Input { return server.input(name, strings.Repeat(name, size)) }
	large := file("L", 2*spareCacheBytes)
	for _, name := range []string{"a", "b", "c", "d", "b", "a"} {
		p.output(withFiles(jobOf("true"), large, file(name, spareCacheBytes*2/5)))
	}
	equal(t, "the fetches of L, a and b", []int{server.count("L"), server.count("a"), server.count("b")}, []int{1, 2, 1})

	// Nobody knows before the pages have come that the next job needs this file too.
	server.setUpstream(protocol.UpstreamPage{Jobs: []protocol.UpstreamJob{
		{Folders: []string{"0"}, Result: json.RawMessage(`{"a":1}`), Files: []protocol.Input{file("U", 2*spareCacheBytes)}},
	}})
	job := jobOf("true")
	job.Staging = &protocol.Staging{Upstream: true}
	for range 3 {
		p.output(job)
	}
	equal(t, "the fetches of the upstream file", server.count("U"), 1)
}

func TestBrokenDownloadIsResumed(t *testing.T) {
	p, server := startPodWithFiles(t)
	ranges := make(chan string, 1)
	server.takeOver("data",
		sendPart("0123", hangUp),
		answer(http.StatusServiceUnavailable, `{"message":"The database is away."}`),
		answer(http.StatusTooManyRequests, ""),
		sendPart("012345", hangUp), // as from a proxy that drops the Range
		func(w http.ResponseWriter, r *http.Request) {
			ranges <- r.Header.Get("Range")
			server.serveInput(w, r)
		})
	job := withFiles(jobOf("cat", "data"), server.input("data", "0123456789"))
	job.Banner = "the banner"
	want := "batchyard-runner has no reply from http://" + p.address() + ", and keeps trying to fetch the job's inputs: " +
		"the reply was 503 Service Unavailable: The database is away\n0123456789"
	equal(t, "the job's log", p.output(job), want)
	equal(t, "the pod's log", p.read("pod.log"), "the banner\n"+want+"\nthe banner ended\n")
	equal(t, "the last range", <-ranges, "bytes=6-")
}

func TestFrozenServerIsNoticed(t *testing.T) {
	p := newPod(t)
	server := p.serveFiles()
	p.timing.Stall = 100 * time.Millisecond
	p.start()
	server.takeOver("in", sendPart("01", freeze))
	server.takeOver("out", freeze)
	job := writing("cp ../work/in out")
	job.Staging.Files = []protocol.Input{server.input("in", "0123")}
	wantText(t, "the log", p.output(job), "inputs: the server was silent for 100ms", "outputs: the server was silent for 100ms")
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"out": "0123"})
}

func TestDownloadWithAWrongDigestStartsOver(t *testing.T) {
	p, server := startPodWithFiles(t)
	server.takeOver("data", answer(http.StatusOK, "wrong and longer"), sendPart("wrong", hangUp))
	equal(t, "the output", p.output(withFiles(jobOf("cat", "data"), server.input("data", "right"))), "right")
}

func TestInputThatCannotBeFetchedIsNamed(t *testing.T) {
	p, server := startPodWithFiles(t)
	good := server.input("good", "good")
	redirect := http.RedirectHandler("?id=good", http.StatusFound)
	failing := func(path string, handler http.HandlerFunc) protocol.Input {
		server.failAlways(path, handler)
		return server.input(path, path)
	}
	for want, file := range map[string]protocol.Input{
		`"gone": the reply was 404 Not Found: No such file`:               failing("gone", answer(404, `{"message":"No such file."}`)),
		`"moved": the reply was 302 Found`:                                failing("moved", redirect.ServeHTTP),
		`"bad": its bytes did not match their SHA-256 digest, in 3 tries`: failing("bad", answer(200, "other")),
		`"/etc/x": the path must be relative`:                             server.input("/etc/x", ""),
		`"../../x": the path has "." or ".."`:                             server.input("../../x", ""),
		`"odd": "../x" is not a SHA-256 digest`:                           {Path: "odd", SHA256: "../x"},
		`"good": file exists`:                                             good,
	} {
		result := p.run(withFiles(shell("touch $POD/ran"), good, file))
		wantEnd(t, result, protocol.NoInputs, protocol.ExitStagingFailed)
		wantText(t, "the error", result.Error, want)
		equal(t, "the log", string(result.Log.Text), "batchyard-runner could not fetch the job's inputs: "+result.Error+"\n")
	}
	equal(t, "whether a job ran", p.exists("ran"), false)
	equal(t, "the next job's output", p.output(withFiles(jobOf("cat", "good"), good)), "good")
}

func TestFetchingTheSameBytesAgainIsNoProgress(t *testing.T) {
	p, server := startPodWithFiles(t)
	server.failAlways("data", sendPart("01", hangUp))
	job := withFiles(jobOf("true"), server.input("data", "0123"))
	job.Staging.PatienceSeconds = 1
	result := p.run(job)
	wantEnd(t, result, protocol.NoInputs, protocol.ExitStagingFailed)
	wantText(t, "the error", result.Error, `"data": there was no progress with http://`+p.address()+" for 1s: ")
}

func TestRunnerWithNoFolderForFilesLeaves(t *testing.T) {
	p := startPod(t)
	p.give(writing("true"))
	exchange := p.handedIn()
	wantEnd(t, *exchange.Result, protocol.NoInputs, protocol.ExitStagingFailed)
	wantText(t, "the error", exchange.Result.Error, protocol.VariableFilesDirectory)
	equal(t, "leaving", exchange.Leaving, true)
}

func TestJobThatIsCalledOffWhileFetchingIsNotStarted(t *testing.T) {
	for name, callOff := range map[string]func(*pod){
		"a stop":    func(p *pod) { p.nextWatch().reply(protocol.WatchReply{Stop: true}) },
		"a refusal": func(p *pod) { p.nextWatch().respond(protocol.StatusRefused, "") },
		"SIGTERM":   func(p *pod) { p.signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			p, server := startPodWithFiles(t)
			fetching := server.hold("data")
			p.give(withFiles(shell("touch $POD/ran"), server.input("data", "text")))
			receive(t, "the download", fetching)
			word := p.lastWord()
			equal(t, "the last word", word, protocol.LastWord{Process: word.Process, Number: 1})
			callOff(p)
			equal(t, "the result", *p.handedIn().Result, protocol.Result{Ending: protocol.NotStarted})
			equal(t, "whether it ran", p.exists("ran"), false)
		})
	}
}

func TestEachUpstreamJobGetsAFolderAndALine(t *testing.T) {
	p, server := startPodWithFiles(t)
	upstream := func(index int, folders []string, files ...protocol.Input) protocol.UpstreamJob {
		result := fmt.Sprintf(`{"z":12345678901234567890,"index":%d}`, index)
		return protocol.UpstreamJob{Folders: folders, Result: json.RawMessage(result), Files: files}
	}
	same := server.input("sub/same", "same\n")
	server.setUpstream(
		protocol.UpstreamPage{Jobs: []protocol.UpstreamJob{
			upstream(0, []string{`a"`, "job-0"}, same, server.input("own", "own\n")),
			upstream(1, []string{`a"`, "job-1"}, same),
		}},
		protocol.UpstreamPage{},
		protocol.UpstreamPage{Jobs: []protocol.UpstreamJob{
			upstream(2, []string{protocol.ResultsFile, "..", "job-1/x", "job-2"}),
		}},
	)
	server.takeOver("upstream", answer(http.StatusOK, "<html>"))
	job := shell(`cd $BATCHYARD_UPSTREAM_DIR; cat results.jsonl */own */sub/same; ls -ld . job-1/sub job-2 results.jsonl | cut -c 1-10`)
	job.Staging = &protocol.Staging{Upstream: true}
	equal(t, "the output", p.output(job), `{"z":12345678901234567890,"index":0,"folder":"a\""}
{"z":12345678901234567890,"index":1,"folder":"job-1"}
{"z":12345678901234567890,"index":2,"folder":"job-2"}
own
same
same
drwxr-xr-x
drwxr-xr-x
drwxr-xr-x
-r--r--r--
`)
	equal(t, "the fetches of the file that two jobs have", server.count("sub/same"), 1)

	server.failAlways("own", answer(http.StatusNotFound, ""))
	server.setUpstream(protocol.UpstreamPage{Jobs: []protocol.UpstreamJob{upstream(0, []string{"7"}, server.input("own", "new"))}})
	equal(t, "the error", p.run(job).Error, `"upstream/7/own": the reply was 404 Not Found`)
}
