package store

import "context"

// A RetainedAttempt is what the worker needs to know of an ended attempt whose Job stays in the cluster for a while.
type RetainedAttempt struct {
	Removed    bool     // its job or its batch has been deleted
	LoggedPods []string // the pods whose logs need no more capturing
}

// RetainedAttempts reads those of the attempts whose batches still exist.
func (l *Leader) RetainedAttempts(ctx context.Context, refs []AttemptRef) (map[AttemptRef]RetainedAttempt, error) {
	const sql = `
		SELECT k.place, b.removed OR coalesce(j.removed, false),
			ARRAY(SELECT pod FROM logs l WHERE (l.batch, l.seq, l.number) = (k.batch, k.seq, k.number) AND l.final)
		FROM unnest($1::bigint[], $2::integer[], $3::integer[]) WITH ORDINALITY k (batch, seq, number, place)
		LEFT JOIN jobs j USING (batch, seq)
		JOIN batches b ON b.key = k.batch`
	byRef := make(map[AttemptRef]RetainedAttempt, len(refs))
	err := l.read(ctx, func(t *tx) error {
		var place int // in refs, counted from 1
		var attempt RetainedAttempt
		return t.each(sql, refArrays(refs), []any{&place, &attempt.Removed, &attempt.LoggedPods}, func() {
			byRef[refs[place-1]] = attempt
		})
	})
	return byRef, err
}
