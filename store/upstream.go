package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A job with `upstream` gets the results and outputs of those in its dependsOn, and then of each batch in `after`.
// Its runner reads them in pages, so that a fan-in of any size takes little memory at either end.

// A page ends at whichever of these it reaches first.
const (
	upstreamPageJobs  = 200
	upstreamPageFiles = 2000
	upstreamPageBytes = 1 << 20 // of payloads
)

// An upstreamCursor is the first job that a page may have.
type upstreamCursor struct {
	source int // 0 is dependsOn, and n is the n-th batch in `after`
	seq    int32
}

func (c upstreamCursor) String() string { return fmt.Sprintf("%d.%d", c.source, c.seq) }

func parseUpstreamCursor(text string) (c upstreamCursor, err error) {
	if text == "" {
		return c, nil
	}
	if _, err := fmt.Sscanf(text, "%d.%d", &c.source, &c.seq); err != nil || c.source < 0 {
		return c, badListCursor()
	}
	return c, nil
}

// Upstream reads a page of the jobs that the token's job depends on.
func (s *Store) Upstream(ctx context.Context, holder *TokenHolder, cursor string) (page protocol.UpstreamPage, err error) {
	at, err := parseUpstreamCursor(cursor)
	if err != nil {
		return page, err
	}
	err = s.readJob(ctx, holder.Component, holder.JobName, func(t *tx, own *batch.Batch, j *batch.Job) error {
		source, err := findUpstreamSource(t, own, j, at)
		if err != nil {
			return err
		}
		seqs, more, err := source.chooseJobs(t, at.seq)
		if err != nil {
			return err
		}

		page = protocol.UpstreamPage{}
		switch {
		case more:
			page.Next = upstreamCursor{source: at.source, seq: seqs[len(seqs)-1] + 1}.String()
		case at.source < len(own.After):
			page.Next = upstreamCursor{source: at.source + 1}.String()
		}
		page.Jobs, err = s.describeUpstream(t, holder, source, seqs)
		return err
	})
	return page, err
}

// An upstreamSource is a batch whose jobs, or some of them, a job depends on.
type upstreamSource struct {
	batch     *batch.Batch
	dependant *batch.Job // set if only those in its dependsOn count
}

func findUpstreamSource(t *tx, own *batch.Batch, j *batch.Job, at upstreamCursor) (upstreamSource, error) {
	if at.source == 0 {
		return upstreamSource{batch: own, dependant: j}, nil
	}
	if at.source > len(own.After) {
		return upstreamSource{}, badListCursor()
	}
	after := own.After[at.source-1]
	b, err := findBatch(t, own.Component, after.Name, "")
	if isRefusal(err, NotFound) {
		err = refuse(NotFound, "batch %s in after has been deleted, and its results with it", after.Name)
	}
	return upstreamSource{batch: b}, err
}

// chooseJobs gives the sequence numbers of a page's jobs, and whether the source may have more.
func (u upstreamSource) chooseJobs(t *tx, from int32) (seqs []int32, more bool, err error) {
	candidates := `SELECT seq FROM jobs WHERE batch = $1 AND seq >= $2 ORDER BY seq LIMIT $3`
	args := []any{u.batch.Key, from, upstreamPageJobs}
	if u.dependant != nil {
		// Only the primary key has this order, as in nameDependencies.
		candidates = `
			SELECT needed AS seq FROM job_dependencies
			WHERE batch = $1 AND dependant BETWEEN $4 AND $4 AND (dependant, needed) >= ($4, $2)
			ORDER BY dependant, needed
			LIMIT $3`
		args = append(args, u.dependant.Key.Seq)
	}
	sql := `
		SELECT c.seq,
			coalesce((SELECT length(payload) FROM specs WHERE batch = $1 AND position = j.spec), 0),
			coalesce((SELECT files FROM output_sets WHERE batch = $1 AND seq = c.seq ORDER BY number DESC LIMIT 1), 0)
		FROM (` + candidates + `) c
		LEFT JOIN LATERAL (SELECT spec FROM jobs WHERE batch = $1 AND seq = c.seq OFFSET 0) j ON true
		ORDER BY c.seq`

	var seq int32
	var payloadBytes, files, totalBytes, totalFiles int
	err = t.each(sql, args, []any{&seq, &payloadBytes, &files}, func() {
		if totalBytes >= upstreamPageBytes || totalFiles >= upstreamPageFiles {
			more = true
			return
		}
		seqs = append(seqs, seq)
		totalBytes += payloadBytes
		totalFiles += files
	})
	return seqs, more || len(seqs) == upstreamPageJobs, err
}

func (s *Store) describeUpstream(t *tx, holder *TokenHolder, source upstreamSource, seqs []int32) ([]protocol.UpstreamJob, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	b := source.batch
	// With "seq = ANY" and no statistics, Postgres would read the whole batch for each page.
	jobs, err := loadJobs(t, `
		FROM unnest($2::integer[]) k (seq), LATERAL (SELECT * FROM jobs WHERE batch = $1 AND seq = k.seq OFFSET 0) j
		ORDER BY k.seq`,
		b.Key, seqs)
	if err != nil {
		return nil, err
	}
	for _, j := range jobs {
		b.CatchUp(j)
		if err := rewindIfRestarted(t, j); err != nil {
			return nil, err
		}
	}
	jobs = slices.DeleteFunc(jobs, func(j *batch.Job) bool { return j.Removed })

	specs := specRows{}
	if err := specs.load(t, jobs); err != nil {
		return nil, err
	}
	files, err := s.upstreamFiles(t, holder, jobs)
	if err != nil {
		return nil, err
	}

	described := make([]protocol.UpstreamJob, len(jobs))
	for i, j := range jobs {
		result := jobResult(b, j, specs.of(j))
		described[i] = protocol.UpstreamJob{Folders: upstreamFolders(result), Result: marshal(result), Files: files[j.Key.Seq]}
	}
	return described, nil
}

// rewindIfRestarted is for a job that was restarted after it had let its dependant go ahead, and has not ended again.
// It puts the job back to the last attempt that ran its course, whose result and outputs will not change.
func rewindIfRestarted(t *tx, j *batch.Job) error {
	if batch.Ended(j.Phase) || j.Attempt == 1 {
		return nil
	}
	earlier, err := attemptTable.load(t, `
		FROM attempts a
		WHERE batch = $1 AND seq = $2 AND ended IS NOT NULL AND reason <> $3
		ORDER BY number DESC
		LIMIT 1`,
		j.Key.Batch, j.Key.Seq, batch.ReasonRestarted)
	if err == nil && len(earlier) > 0 {
		j.ShowAsOf(earlier[0])
	}
	return err
}

// upstreamFolders gives the names for a job's folder, best first.
func upstreamFolders(job api.JobResult) []string {
	// A shell's * would pass over a name that begins with a dot.
	isFit := protocol.PathFault(job.JobID) == "" && !strings.Contains(job.JobID, "/") && !strings.HasPrefix(job.JobID, ".")
	best := strconv.Itoa(int(job.Index))
	if isFit {
		best = job.JobID
	}
	// Only another job's id can take a job's name, and the last has a form that isFit rules out.
	return []string{best, job.Name, "." + job.Name}
}

// upstreamFiles lists the outputs of the jobs' attempts, by the jobs' sequence numbers.
func (s *Store) upstreamFiles(t *tx, holder *TokenHolder, jobs []*batch.Job) (map[int32][]protocol.Input, error) {
	refs := make([]AttemptRef, len(jobs))
	for i, j := range jobs {
		refs[i] = AttemptRef{Job: j.Key, Number: j.Attempt}
	}
	const sql = `
		SELECT seq, path, sha256, blob
		FROM unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number),
			LATERAL (
				SELECT path, sha256, blob FROM outputs
				WHERE batch = k.batch AND seq = k.seq AND number = k.number
				OFFSET 0) o`
	files := map[int32][]protocol.Input{}
	var seq int32
	var file protocol.Input
	var blob uuid.UUID
	err := t.each(sql, refArrays(refs), []any{&seq, &file.Path, &file.SHA256, &blob}, func() {
		file.ID = s.ticket(holder, blob)
		files[seq] = append(files[seq], file)
	})
	return files, err
}
