package store

import (
	"bytes"
	"context"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// The log of a run in a shared pod reaches the table logs in three ways:
//
//  1. Its end comes with the run's result, in exchange.go.
//  2. While someone reads it, the runner sends what is new with each watch.
//  3. If the runner was killed, the worker captures the pod's own log, and the run's part is cut out of that.

// logWantedFor is how long one call of WantRunLog keeps a runner sending.
const logWantedFor = 5 * time.Second

// A RunLog is what is stored of the log of a run in a shared pod.
type RunLog struct {
	LogTail
	Size int64 // of the whole log, of which Text is the end

	// RunnerExists means that more may yet be stored. Sent is when the runner last sent any job's log.
	RunnerExists bool
	Sent         time.Time
}

// RunLog reads a run's log. With known above 0, it leaves out the text before that offset.
func (s *Store) RunLog(ctx context.Context, ref AttemptRef, run int, runner int32, known int64) (log RunLog, err error) {
	err = s.read(ctx, func(t *tx) error {
		err := t.scanRow(`SELECT true, log_sent FROM runners WHERE batch = $1 AND seq = $2`,
			[]any{ref.Job.Batch, runner}, &log.RunnerExists, (*timeTarget)(&log.Sent))
		if err != nil {
			return err
		}
		return t.scanRow(`
			SELECT substr(tail, greatest(1, $5 - size + length(tail) + 1)::integer), size, size > length(tail), final, whole
			FROM logs
			WHERE (batch, seq, number, pod) = ($1, $2, $3, $4)`,
			[]any{ref.Job.Batch, ref.Job.Seq, ref.Number, RunLogKey(run), known},
			&log.Text, &log.Size, &log.Cut, &log.Final, &log.Whole)
	})
	return log, err
}

// WantRunLog has a runner send its job's log for the next few seconds. It returns the time by the database's clock.
func (s *Store) WantRunLog(ctx context.Context, job batch.JobKey, runner int32) (asked time.Time, err error) {
	err = s.write(ctx, func(t *tx) error {
		t.wake |= TopicRunnerLogs
		t.queue(`UPDATE runners SET log_wanted_until = now() + $4 WHERE batch = $1 AND seq = $2 AND job = $3`,
			job.Batch, runner, job.Seq, logWantedFor)
		return t.scanRow(`SELECT now()`, nil, (*timeTarget)(&asked))
	})
	return asked, err
}

// saveLiveLog stores the log that a watch carries, if its run is still the runner's, and gives the news for that run.
func (s *Store) saveLiveLog(
	ctx context.Context, runner batch.JobKey, watch *protocol.Watch, tailBytes int,
) (reply protocol.WatchReply, err error) {
	const sql = `
		SELECT j.seq, j.attempt, json_array_length(a.pods) - 1, ` + jobIsHalting + `, ` + logIsWanted + `
		FROM runners r` + withHeldJob + `,
			LATERAL (SELECT pods FROM attempts WHERE batch = j.batch AND seq = j.seq AND number = j.attempt OFFSET 0) a
		WHERE r.batch = $1 AND r.seq = $2 AND r.exchanges = $3`

	err = s.write(ctx, func(t *tx) error {
		ref := AttemptRef{Job: batch.JobKey{Batch: runner.Batch}}
		var run int
		args := []any{runner.Batch, runner.Seq, watch.Number}
		if err := t.scanRow(sql, args, &ref.Job.Seq, &ref.Number, &run, &reply.Stop, &reply.SendLog); err != nil {
			return err
		}
		if ref.Number != 0 && tailBytes > 0 && len(watch.Log.Text) > 0 {
			queueLogPieces(t, []LogPiece{runLogPiece(ref, run, *watch.Log, tailBytes, false)}, tailBytes)
		}
		// This comes last, since an exchange too writes the log before the runner. In the other order they could deadlock.
		t.queue(`UPDATE runners SET log_sent = now() WHERE batch = $1 AND seq = $2 AND exchanges = $3`, args...)
		return nil
	})
	return reply, err
}

// KeepVictimsLog gives a run that ended with its runner its part of that pod's captured log. It is safe to repeat.
func (l *Leader) KeepVictimsLog(ctx context.Context, runner AttemptRef, pod batch.Pod, tailBytes int) error {
	victim := pod.Victim
	ref := AttemptRef{Job: batch.JobKey{Batch: runner.Job.Batch, Seq: victim.Seq}, Number: victim.Attempt}
	banner := batch.LogBanner(batch.JobName(runner.JobName[:batch.NameLength], victim.Seq), victim.Attempt, victim.Run)

	return l.write(ctx, func(t *tx) error {
		var captured LogTail
		var size int64
		err := t.scanRow(`SELECT tail, size, whole FROM logs WHERE (batch, seq, number, pod) = ($1, $2, 1, $3)`,
			[]any{runner.Job.Batch, runner.Job.Seq, pod.Name}, &captured.Text, &size, &captured.Whole)
		if err != nil {
			return err
		}

		piece := LogPiece{AttemptRef: ref, Pod: RunLogKey(victim.Run), Final: true, Whole: captured.Whole}
		piece.Text, piece.Offset = cutRunLog(captured.Text, size, banner)
		queueLogPieces(t, []LogPiece{piece}, tailBytes)
		return nil
	})
}

// cutRunLog finds the last run's output in the tail of a shared pod's log, whose whole size is given.
// offset is how much of the run's output came before, or more if that is unknown.
func cutRunLog(tail []byte, size int64, banner string) (text []byte, offset int64) {
	// What follows the run's end is the runner's own.
	dropped := size - int64(len(tail))
	tail, _, _ = bytes.Cut(tail, []byte(protocol.ClosingBanner(banner)+"\n"))

	line := []byte(banner + "\n")
	if at := bytes.Index(tail, line); at >= 0 {
		return tail[at+len(line):], 0
	}

	// With no banner at all, the run has written more than the tail holds. After another run's, it has written nothing.
	if dropped > 0 && !bytes.Contains(tail, []byte(batch.LogBannerPrefix)) {
		return tail, dropped
	}
	return nil, 0
}
