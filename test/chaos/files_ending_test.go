package chaos

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// collectFiles downloads every output, and then deletes every batch. So it comes after all other evidence is in.
// exists says whether a job is still in the API.
func (p *pair) collectFiles(needs map[string][]string, exists func(job string) bool) FileEvidence {
	t := p.t
	evidence := FileEvidence{
		Needs:     needs,
		Runs:      harness.Must(readRuns(p.users.runsDir))(t),
		Downloads: p.users.downloads,
		Uploaded:  p.users.uploaded,
		Inputs:    p.digestInputs(),
	}
	for i, run := range evidence.Runs {
		if run.Wrote {
			evidence.Runs[i].Upstream = readUpstream(t, filepath.Join(p.users.runsDir, run.ID))
		}
	}
	for job := range group(evidence.Runs, func(r Run) string { return r.Job }) {
		if exists(job) {
			evidence.Downloads = append(evidence.Downloads, p.awaitDownload(job)...)
		}
	}

	p.deleteEverything()
	evidence.Leftovers = awaitNone(p.e, p.filesLeft)
	return evidence
}

func (p *pair) awaitDownload(job string) (outputs []Outputs) {
	code := harness.Await(p.t, "the outputs of "+job, func() (code int) {
		outputs, code = p.users.downloadJob(p.t.Context(), job)
		return code
	}, func(code int) bool { return code != 0 && code != http.StatusServiceUnavailable })
	if code != http.StatusOK {
		p.t.Errorf("downloading the outputs of %s gave %d", job, code)
	}
	return outputs
}

// digestInputs reads Postgres, since no route gives an upload back.
func (p *pair) digestInputs() map[string]string {
	rows, _ := p.database.Query(p.t.Context(), `
		SELECT sha256, (
			SELECT coalesce(encode(sha256(string_agg(data, '' ORDER BY number)), 'hex'), '') FROM blob_chunks WHERE blob = i.blob)
		FROM inputs i`) // ForEachRow returns the error
	digests := map[string]string{}
	var stated, actual string
	harness.Must(pgx.ForEachRow(rows, []any{&stated, &actual}, func() error {
		digests[stated] = actual
		return nil
	}))(p.t)
	return digests
}

func (p *pair) deleteEverything() {
	for _, batch := range list[api.BatchStatus](p.e, "/batches?limit=100&jobs=false") {
		p.e.Expect(http.StatusOK, http.MethodDelete, "/batches/"+batch.Name, nil)
	}
	// Only single jobs are left.
	for _, job := range list[api.JobStatus](p.e, "/jobs?limit=100") {
		p.e.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+job.Name, nil)
	}
}

// filesLeft names the rows that hold files. It first lets their times run out, since an upload is kept for a day if
// no request uses it, and for 15 minutes if its replica died. A row that has no such time, and should, stays.
func (p *pair) filesLeft() []string {
	ctx := p.t.Context()
	for _, sql := range []string{
		`UPDATE uploads SET held_until = now() WHERE held_until > now()`,
		`UPDATE inputs SET review_at = now() WHERE review_at > now()`,
		`UPDATE blobs SET delete_at = now() WHERE delete_at > now()`,
	} {
		harness.Must(p.database.Exec(ctx, sql))(p.t)
	}
	rows, _ := p.database.Query(ctx, `SELECT 'the input ' || sha256 FROM inputs
		UNION ALL SELECT format('the output %s of attempt %s/%s/%s', path, batch, seq, number) FROM outputs
		UNION ALL SELECT format('the output set of attempt %s/%s/%s', batch, seq, number) FROM output_sets
		UNION ALL SELECT format('the blob %s (writing: %s, delete_at: %L)', id, writing, delete_at) FROM blobs`) // CollectRows returns the error
	return harness.Must(pgx.CollectRows(rows, pgx.RowTo[string]))(p.t)
}

// checkFiles reports the findings, and fails a run whose evidence could not have shown one.
func checkFiles(t *testing.T, evidence FileEvidence) {
	runs := group(evidence.Runs, func(r Run) Attempt { return r.Attempt })
	attempts := map[string]int{}
	for attempt, downloads := range group(evidence.Downloads, func(o Outputs) Attempt { return o.Attempt }) {
		outputs := downloads[0]
		if outputs.OutputError != "" {
			attempts["with an outputError"]++
		}
		if len(outputs.Files) == 0 {
			continue
		}
		attempts[string(outputs.Phase)]++
		if outputs.Files["shared"].Size > 2*chunkBytes {
			attempts["with several chunks"]++
		}
		if len(runs[attempt]) > 1 {
			attempts["with several runs"]++
		}
		if slices.ContainsFunc(runs[attempt], func(r Run) bool { return len(r.Upstream) > 0 }) {
			attempts["with an upstream"]++
		}
	}
	t.Logf("%d runs with files, %d downloads of an attempt's outputs, %d slow uploads",
		len(evidence.Runs), len(evidence.Downloads), len(evidence.Uploaded))
	t.Log("attempts whose outputs were compared:", attempts)
	for _, kind := range []string{"Succeeded", "Failed", "with several chunks", "with several runs", "with an upstream"} {
		if attempts[kind] == 0 {
			t.Errorf("the outputs of no attempt %s were compared", kind)
		}
	}

	for _, finding := range CheckFiles(evidence) {
		t.Error(finding)
	}
}
