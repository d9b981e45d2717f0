//go:build !e2e

package scenarios_test

import (
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// scrape gives each series' value, by its name and labels as Prometheus writes them.
func scrape(e *harness.Env) map[string]float64 {
	site := e.Client
	series := map[string]float64{}
	site.Base = "/"
	for line := range strings.Lines(string(site.Get("/metrics").Body)) {
		if at := strings.LastIndexByte(line, ' '); strings.HasPrefix(line, "batchyard_") {
			series[line[:at]] = harness.Must(strconv.ParseFloat(strings.TrimSpace(line[at:]), 64))(e.T)
		}
	}
	return series
}

func TestMetricsAndLogLinesTellWhatHappened(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, http.StatusInternalServerError)
	e := harness.New(t, harness.Config(
		"    maxParallel: 1",
		"    notifications: {webhook: '"+r.URL+"/?key=private-key'}",
		"    resources: {requests: {cpu: 50m}}",
		"    budget: {cpu: 1500m}",
		"budget: {jobs: 4}",
	))
	failing := harness.Shell("exit 3")
	failing.Payload = "private-payload"
	job := e.AwaitStatus(e.SubmitJob(failing).Name, api.StateFailed)
	e.AwaitStatus(e.SubmitJob(harness.Shell(harness.UntilStopped)).Name, api.StateRunning)
	e.SubmitJob(nil)
	e.Do("BREW", "/private-path", nil)
	e.Expect(http.StatusBadRequest, http.MethodPost, "/jobs/"+job.Name+"/stop", nil,
		"X-Request-Id", "request-17",
		"Authorization", "Bearer private-token",
	)

	exact := map[string]float64{
		`batchyard_leader`: 1, `batchyard_lease_held`: 1, `batchyard_postgres_up`: 1, `batchyard_kubernetes_up`: 1,
		`batchyard_jobs{component="compute",phase="Failed"}`:                                          1,
		`batchyard_queue_depth{component="compute"}`:                                                  1,
		`batchyard_live_attempts{component="compute",phase="Active",reason=""}`:                       1,
		`batchyard_attempts_ended_total{component="compute",phase="Failed",reason="NonZeroExitCode"}`: 1,
		`batchyard_launch_seconds_count{component="compute"}`:                                         2,
		`batchyard_write_back_seconds_count{component="compute"}`:                                     1,
		`batchyard_log_captures_total{result="ok"}`:                                                   1,
		`batchyard_http_requests_total{code="200",method="POST",route="/jobs"}`:                       3,
		`batchyard_http_requests_total{code="404",method="other",route="other"}`:                      1,
		`batchyard_budget_limit{component="compute",resource="cpu",scope="Component"}`:                1.5,
		`batchyard_budget_used{component="compute",resource="cpu",scope="Component"}`:                 0.05,
		`batchyard_budget_used{component="",resource="jobs",scope="Global"}`:                          1,
		`batchyard_paused{component="compute"}`:                                                       0,
		`batchyard_postgres_errors_total{kind="other"}`:                                               0,
	}
	if harness.SharedPods(t) {
		exact[`batchyard_log_captures_total{result="ok"}`] = 0 // a runner hands the log in
	}
	positive := []string{
		`batchyard_queue_oldest_wait_seconds{component="compute"}`, `batchyard_webhook_lag_seconds{component="compute"}`,
		`batchyard_webhooks_pending{component="compute"}`, `batchyard_webhook_tries_total{component="compute",result="failed"}`,
	}
	var series map[string]float64
	harness.Await(t, "the metrics", func() (wrong []string) {
		series = scrape(e)
		for name, want := range exact {
			if got, ok := series[name]; !ok || got != want {
				wrong = append(wrong, name+" "+harness.JSON(got))
			}
		}
		for _, name := range positive {
			if series[name] <= 0 {
				wrong = append(wrong, name)
			}
		}
		return wrong
	}, func(wrong []string) bool { return len(wrong) == 0 })

	names := harness.JSON(series)
	if strings.Contains(names, "private") || strings.Contains(names, job.Name) {
		t.Errorf("a label comes from a request: %s", names)
	}
	log := e.Log()
	if secret := regexp.MustCompile(`.*private-(payload|token|key).*`).FindString(log); secret != "" {
		t.Errorf("the log has %s", secret)
	}
	if !regexp.MustCompile(`request=request-17 .* job=` + job.Name).MatchString(log) {
		t.Errorf("no line has the request's id and its job")
	}
	checkAlertsUseOnly(t, names)
}

func checkAlertsUseOnly(t *testing.T, scraped string) {
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	if err := yaml.Unmarshal(harness.Must(os.ReadFile("../../deploy/alerts.yaml"))(t), &file); err != nil || len(file.Groups) == 0 {
		t.Fatalf("deploy/alerts.yaml has no rules: %v", err)
	}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			used := regexp.MustCompile(`batchyard_\w+`).FindAllString(rule.Expr, -1)
			if len(used) == 0 {
				t.Errorf("alert %s uses none of our metrics", rule.Alert)
			}
			for _, name := range used {
				if !regexp.MustCompile(`"` + name + `[{"]`).MatchString(scraped) {
					t.Errorf("alert %s uses %s, which is not exported", rule.Alert, name)
				}
			}
		}
	}
}

func TestMetricsCountErrorsOfKubernetesAndPostgres(t *testing.T) {
	t.Parallel()
	e := harness.Prepare(t, harness.Config())
	e.Options.Cluster.Impersonate.UserName = "nobody"
	e.Start()
	harness.Must(connectToDatabase(t, e).Exec(t.Context(), `ALTER TABLE component_counts RENAME TO misplaced`))(t)

	harness.Await(t, "the errors", func() map[string]float64 { return scrape(e) }, func(series map[string]float64) bool {
		up, present := series[`batchyard_postgres_up`]
		return present && up == 0 &&
			series[`batchyard_postgres_errors_total{kind="other"}`] > 0 &&
			series[`batchyard_kubernetes_errors_total{kind="denied"}`] > 0
	})
}
