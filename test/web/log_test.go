//go:build web

package web_test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

const logText = `document.querySelector(".log").textContent`

func TestALogStopsAndSaysWhyWhenTheSessionEnds(t *testing.T) {
	t.Parallel()
	for name, endSession := range map[string]func(*harness.Env, *link, tab){
		"signed out in another tab": func(_ *harness.Env, network *link, b tab) {
			b.openSibling(network.URL + "/").press("#sign-out")
		},
		"signed out in another tab while paused": func(_ *harness.Env, network *link, b tab) {
			b.press("#live")
			b.openSibling(network.URL + "/").press("#sign-out")
		},
		"revoked": func(e *harness.Env, _ *link, _ tab) { revokeToken(e) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := guarded(t)
			job := runScript(e, "echo started; "+harness.UntilStopped, api.StateRunning)
			network := newLink(t, e)
			b := openTab(t, network.URL+jobsPage+"/"+job.Name)
			b.signIn()
			b.await(".log", "started")

			endSession(e, network, b)

			b.await(".log-status", "signed out")
			network.awaitNoOpenLog()
		})
	}
}

func TestAPageAndItsLogGoOnAfterSigningInAgain(t *testing.T) {
	t.Parallel()
	e := guarded(t)
	job := runScript(e, `trap 'echo after; exit 143' TERM; echo before; sleep 3600 & wait`, api.StateRunning)
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.signIn()
	b.await(".log", "before")
	other := b.openSibling(e.URL + "/")
	other.press("#sign-out")
	b.await("#stale:not([hidden])", "signed out")
	b.want(`document.querySelector(".who").textContent`, "")
	e.Post("/jobs/"+job.Name+"/stop", nil)

	other.signIn()

	b.await("#standing", "Stopped")
	b.awaitValue(logText, "before\nafter\n")
	b.lacks("signed out")
}

func TestALogThatIsCutSaysSoAndResumes(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, `trap 'echo after; exit 143' TERM; echo before; sleep 3600 & wait`, api.StateRunning)
	network := newLink(t, e)
	b := openTab(t, network.URL+jobsPage+"/"+job.Name)
	b.await(".log", "before")

	network.cut()
	b.await(".log-status", "broke off")
	b.want(logText, "before\n")
	e.Post("/jobs/"+job.Name+"/stop", nil)
	e.AwaitStatus(job.Name, api.StateStopped)
	network.restore()

	b.awaitValue(logText, "before\nafter\n")
	b.lacks("broke off")
}

func TestALongLogIsWholeOrSaysThatItIsNot(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("logs: {tailBytes: 1048576}"))
	const firstLine = logText + `.split("\n")[0]`

	b := openTab(t, e.URL+jobsPage+"/"+runScript(e, "seq 5000", api.StateSucceeded).Name)
	b.await(".log", "\n5000\n")
	b.want(firstLine, "1")
	b.lacks("left out")

	b = openTab(t, e.URL+jobsPage+"/"+runScript(e, "seq 10001", api.StateSucceeded).Name)
	b.await(".log", "\n10001\n")
	b.want(firstLine, "2")
	b.await(".log-cut:not([hidden])", "left out")
}

func TestAProgressBarInALogShowsItsLatestState(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	job := runScript(e, `printf 'start\r\n 10%%\r 50%%\r\033[K100%%\r\nend\n 1/3\r 2/3\r'`, api.StateSucceeded)
	b := openTab(t, e.URL+jobsPage+"/"+job.Name)
	b.await(".log", "2/3")
	b.want(logText, "start\n100%\nend\n 2/3")
}

func TestALogReadsTheSameHoweverItIsSplitInTransit(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := openTab(t, e.URL+"/")
	b.want(`void import("/assets/terminal.js").then(({ Terminal }) => {
		const element = document.createElement("pre");
		const terminal = new Terminal(element);
		for (const character of "a\r\n\x1b[31mred\x1b[0m\n1%\r2%\r\x1b[K\n\x1b]0;title\x07ab\b\bcd") terminal.write(character);
		window.shown = element.textContent;
	})`, "undefined")
	b.awaitValue("window.shown", "a\nred\n2%\ncd")
}

func TestAJobsPageLoadsItsLogUnderALowRateLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"{perSecond: 2}", "{perSecond: 1, burst: 1}"} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t, harness.Config())
			job := runScript(e, "echo the output", api.StateSucceeded)
			if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config("rateLimit: "+limit))); err != nil {
				t.Fatal(err)
			}
			b := openTab(t, e.URL+jobsPage+"/"+job.Name)
			b.await(".log", "the output")
		})
	}
}
