package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/batch"
)

// A LogTail is the end of a pod's log, as the program wrote it.
type LogTail struct {
	Text  []byte
	Cut   bool // the log began before Text
	Final bool // the capture is over
	Whole bool // it reached the log's end
}

// A LogPiece is what one capture has read since its last piece.
type LogPiece struct {
	AttemptRef
	Pod string
	// Offset is the place of Text in the log.
	Offset int64
	Text   []byte
	Final  bool
	Whole  bool
}

// SaveLogs adds the pieces, one for each pod, to the stored tails, and keeps the
// last tailBytes of each. Saving a piece again changes nothing.
func (l *Leader) SaveLogs(ctx context.Context, pieces []LogPiece, tailBytes int) error {
	n := len(pieces)
	refs, pods, offsets, texts, finals, wholes := make([]AttemptRef, n), make([]string, n), make([]int64, n), make([][]byte, n), make([]bool, n), make([]bool, n)
	for i, p := range pieces {
		refs[i], pods[i], offsets[i], texts[i], finals[i], wholes[i] = p.AttemptRef, p.Pod, p.Offset, p.Text, p.Final, p.Whole
	}
	// Both hold the end of one log, which only grows: the stored bytes before the piece's own are kept if they join on.
	const joined = `substr(l.tail, 1, CASE WHEN l.size >= e.size - length(e.tail) THEN greatest(0, length(l.tail) - length(e.tail) + e.size - l.size)::integer ELSE 0 END) || e.tail`
	return l.write(ctx, func(t *tx) error {
		t.queue(`INSERT INTO logs AS l (batch, seq, number, pod, size, tail, final, whole)
			SELECT batch, seq, number, pod, start + coalesce(length(tail), 0), coalesce(tail, ''), final, whole
			FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::text[], $5::bigint[], $6::bytea[], $7::boolean[], $8::boolean[])
				p (batch, seq, number, pod, start, tail, final, whole) JOIN attempts USING (batch, seq, number)
			ON CONFLICT (batch, seq, number, pod) DO UPDATE SET final = excluded.final, whole = excluded.whole AND excluded.size >= l.size, size = greatest(l.size, excluded.size),
				tail = CASE WHEN excluded.size < l.size OR excluded.tail = '' THEN l.tail ELSE
					(SELECT substr(text, greatest(1, length(text) - $9 + 1)) FROM (SELECT `+joined+` FROM (SELECT excluded.size, excluded.tail) e) j (text)) END
			WHERE NOT l.whole`, append(refArrays(refs), pods, offsets, texts, finals, wholes, tailBytes)...)
		return nil
	})
}

// LogSources are the pods whose logs make up one attempt's.
type LogSources struct {
	AttemptRef
	Pods     []batch.Pod
	Ended    bool
	Released bool // nothing more will be captured
}

// LogSources reads an attempt. Number 0 is the latest that ran or, if upcoming is set, one that is yet to end.
func (s *Store) LogSources(ctx context.Context, component, name string, number int, upcoming bool) (sources LogSources, err error) {
	err = s.readJob(ctx, component, name, func(t *tx, b *batch.Batch, j *batch.Job) error {
		if number > int(j.Attempt) {
			return refuse(NotFound, "job %s has no attempt %d: its latest is %d", name, number, j.Attempt)
		}
		sources = LogSources{AttemptRef: AttemptRef{Job: j.Key, JobName: batch.JobName(b.Name, j.Key.Seq), Number: j.Attempt}, Ended: batch.Ended(j.Phase)}
		attempt := j.Current
		earlier, err := []*batch.Attempt(nil), error(nil)
		switch {
		case number > 0 && number < int(j.Attempt):
			sources.Number, sources.Ended, attempt = int32(number), true, nil
			earlier, err = attemptTable.load(t, `FROM attempts a WHERE batch = $1 AND seq = $2 AND number = $3`, b.Key, j.Key.Seq, number)
		case number == 0 && j.Attempt > 1 && (sources.Ended || !upcoming) && (attempt == nil || attempt.Stage != batch.StageStarted && attempt.ExitCode == nil):
			earlier, err = attemptTable.load(t, `FROM attempts a WHERE batch = $1 AND seq = $2
				AND EXISTS (SELECT FROM json_array_elements(pods) p WHERE p->>'started' IS NOT NULL) ORDER BY number DESC LIMIT 1`, b.Key, j.Key.Seq)
		}
		if len(earlier) > 0 {
			attempt = earlier[0]
		}
		if attempt != nil {
			sources.Number, sources.Pods, sources.Ended, sources.Released = attempt.Number, attempt.Pods, batch.Ended(attempt.Phase), attempt.Released
		}
		return err
	})
	return sources, err
}

// LogTail reads what is stored of a pod's log.
func (s *Store) LogTail(ctx context.Context, ref AttemptRef, pod string) (tail LogTail, err error) {
	err = s.read(ctx, func(t *tx) error {
		return t.each(`SELECT tail, size > length(tail), final, whole FROM logs WHERE (batch, seq, number, pod) = ($1, $2, $3, $4)`,
			[]any{ref.Job.Batch, ref.Job.Seq, ref.Number, pod}, []any{&tail.Text, &tail.Cut, &tail.Final, &tail.Whole}, func() {})
	})
	return tail, err
}
