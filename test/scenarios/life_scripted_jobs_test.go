package scenarios_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// scriptedJobs are jobs that hand the test their token, then run the script that it gives them.
type scriptedJobs struct {
	e       *harness.Env
	address string
	tokens  sync.Map // by job/attempt
	scripts sync.Map // by job/attempt, a channel that carries the script
}

func newScriptedJobs(t *testing.T, e *harness.Env) *scriptedJobs {
	p := &scriptedJobs{e: e}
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

func (p *scriptedJobs) scriptOf(attempt string) chan string {
	script, _ := p.scripts.LoadOrStore(attempt, make(chan string, 1))
	return script.(chan string)
}

func (p *scriptedJobs) job() api.JobScheduleDescription {
	return harness.Shell(`trap 'exit 143' TERM
		{ wget -qO- --header "Token: $(cat $BATCHYARD_TOKEN_FILE)" http://` + p.address + `/$BATCHYARD_JOB_NAME/$BATCHYARD_ATTEMPT || echo exit 99; } | sh &
		wait $!`)
}

// batch gives a YAML batch request whose jobs are scripted, unless they have their own command.
func (p *scriptedJobs) batch(fields string) string {
	return fmt.Sprintf("defaultRadixJobComponentConfig: {command: %s}\n%s", harness.JSON(p.job().Command), fields)
}

// as waits for the attempt's program to run, and gives a client with its token.
func (p *scriptedJobs) as(name string, attempt int) harness.Client {
	p.e.T.Helper()
	client := p.e.Client
	client.Token = harness.Await(p.e.T, fmt.Sprintf("attempt %d of %s to call", attempt, name), func() string {
		token, _ := p.tokens.Load(fmt.Sprint(name, "/", attempt))
		text, _ := token.(string)
		return text
	}, func(token string) bool { return token != "" })
	return client
}

// run gives an attempt its script. It does not wait: the attempt gets the script whenever it starts.
func (p *scriptedJobs) run(name string, attempt int, script string) {
	p.scriptOf(fmt.Sprint(name, "/", attempt)) <- script
}
