package store

import "context"

// RetainedAttempt is what matters of an ended attempt whose Job is kept in the cluster for a while.
type RetainedAttempt struct {
	Removed    bool     // its job or its batch
	LoggedPods []string // those whose log's capture is over
}

// RetainedAttempts reads those of the attempts whose jobs still exist.
func (l *Leader) RetainedAttempts(ctx context.Context, refs []AttemptRef) (map[AttemptRef]RetainedAttempt, error) {
	byRef := make(map[AttemptRef]RetainedAttempt, len(refs))
	err := l.read(ctx, func(t *tx) error {
		var place int
		var kept RetainedAttempt
		return t.each(`SELECT k.place, b.removed OR j.removed,
				ARRAY(SELECT pod FROM logs l WHERE (l.batch, l.seq, l.number) = (k.batch, k.seq, k.number) AND l.final)
			FROM unnest($1::bigint[], $2::integer[], $3::integer[]) WITH ORDINALITY k (batch, seq, number, place)
			JOIN jobs j USING (batch, seq) JOIN batches b ON b.key = k.batch`,
			refArrays(refs), []any{&place, &kept.Removed, &kept.LoggedPods}, func() { byRef[refs[place-1]] = kept })
	})
	return byRef, err
}
