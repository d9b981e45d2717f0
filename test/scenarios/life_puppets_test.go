package scenarios_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// puppets are jobs that hand the test their token, then run the script that it gives them.
type puppets struct {
	e       *harness.Env
	address string
	tokens  sync.Map // by job/attempt
	scripts sync.Map
}

func newPuppets(t *testing.T, e *harness.Env) *puppets {
	p := &puppets{e: e}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		attempt := r.URL.Path[1:]
		p.tokens.Store(attempt, r.Header.Get("Token"))
		select {
		case script := <-p.scriptOf(attempt):
			_, _ = io.WriteString(w, script)
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	p.address = harness.Must(harness.Stack.ForwardFromPods(server.Listener.Addr().String()))(t)
	return p
}

func (p *puppets) scriptOf(attempt string) chan string {
	script, _ := p.scripts.LoadOrStore(attempt, make(chan string, 1))
	return script.(chan string)
}

func (p *puppets) job() api.JobScheduleDescription {
	return harness.Shell(`trap 'exit 143' TERM
		{ wget -qO- --header "Token: $(cat $BATCHYARD_TOKEN_FILE)" http://` + p.address + `/$BATCHYARD_JOB_NAME/$BATCHYARD_ATTEMPT || echo exit 99; } | sh &
		wait $!`)
}

// batch gives a YAML batch request whose jobs are puppets, unless they have their own command.
func (p *puppets) batch(fields string) string {
	return fmt.Sprintf("defaultRadixJobComponentConfig: {command: %s}\n%s", harness.JSON(p.job().Command), fields)
}

// as waits for the attempt's program to run, and gives a client with its token.
func (p *puppets) as(name string, attempt int) harness.Client {
	p.e.T.Helper()
	client := p.e.Client
	client.Token = harness.Await(p.e.T, fmt.Sprintf("attempt %d of %s to call", attempt, name), func() string {
		token, _ := p.tokens.Load(fmt.Sprint(name, "/", attempt))
		text, _ := token.(string)
		return text
	}, func(token string) bool { return token != "" })
	return client
}

// run does not wait: the attempt gets the script whenever it starts.
func (p *puppets) run(name string, attempt int, script string) {
	p.scriptOf(fmt.Sprint(name, "/", attempt)) <- script
}

// standing shows a batch's outcome or condition and its reason, then its jobs' reasons or statuses, with runs of the same counted.
func standing(b api.BatchStatus) string {
	text := string(b.Condition)
	if b.Outcome != "" {
		text = string(b.Outcome)
	}
	text = strings.TrimSpace(text+" "+b.Reason) + ":"
	word := func(job api.JobStatus) string {
		if job.Reason == "" {
			return string(job.Status)
		}
		return job.Reason
	}
	for jobs := b.JobStatuses; len(jobs) > 0; {
		same := 1
		for same < len(jobs) && word(jobs[same]) == word(jobs[0]) {
			same++
		}
		if text += " " + word(jobs[0]); same > 1 {
			text += fmt.Sprint("*", same)
		}
		jobs = jobs[same:]
	}
	return text
}

// awaitStanding reads a batch until standing gives the text. It polls the summary, since checking a wide batch's reply is slow.
func awaitStanding(c harness.Client, name, want string) api.BatchStatus {
	c.T.Helper()
	var b api.BatchStatus
	harness.Await(c.T, want, func() string {
		b = harness.Decode[api.BatchStatus](c.T, c.Get("/batches/"+name+"?jobs=false"))
		if strings.HasPrefix(want, standing(b)) {
			b = c.Batch(name)
		}
		return standing(b)
	}, func(got string) bool { return got == want })
	return b
}

func awaitCounts(c harness.Client, name string, want api.Counts) {
	c.T.Helper()
	harness.Await(c.T, "the counts "+harness.JSON(want), func() api.Counts {
		return harness.Decode[api.BatchStatus](c.T, c.Get("/batches/"+name+"?jobs=false")).Counts
	}, func(got api.Counts) bool { return harness.JSON(got) == harness.JSON(want) })
}

// attemptReasons lists how each of a job's attempts stands.
func attemptReasons(c harness.Client, name string) string {
	c.T.Helper()
	var words []string
	for _, attempt := range c.Attempts(name) {
		words = append(words, strings.TrimSuffix(string(attempt.Phase)+"/"+attempt.Reason, "/"))
	}
	return strings.Join(words, " ")
}

func mustEqual[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func mustMention(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q does not mention %q", text, part)
	}
}

func waitOn(c harness.Client, query string) api.WaitResult {
	c.T.Helper()
	return harness.Decode[api.WaitResult](c.T, c.Get("/wait?"+query))
}
