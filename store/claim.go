package store

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// A node fetches the whole Secret for each of its pods, so a shared one stays small.
const (
	maxSecretBytes    = 256 << 10
	maxSecretAttempts = 100
)

// An AttemptRef finds an attempt both in the store and in the cluster.
type AttemptRef struct {
	Job     batch.JobKey
	JobName string
	Number  int32
}

// Name is that of the attempt's Kubernetes Job.
func (r AttemptRef) Name() string { return batch.AttemptName(r.JobName, r.Number) }

// Claim commits an attempt for as many of each grant's jobs as are still queued.
func (l *Leader) Claim(ctx context.Context, grants []allocate.Grant) (claimed []AttemptRef, err error) {
	err = l.edit(ctx, func(e *edit) error {
		claimed = nil
		jobs, err := e.takeQueued(grants)
		if err != nil || len(jobs) == 0 {
			return err
		}
		outlines, err := loadSpecSummaries(e.tx, jobs)
		if err != nil {
			return err
		}
		var secrets secretPacker
		for _, j := range jobs {
			b := e.byKey[j.Key.Batch]
			revision, err := l.store.revision(e.tx, b.Revision)
			if err != nil {
				return err
			}
			spec := outlines[specKey{b.Key, j.Spec}]
			settings := revision.Effective(outlines[specKey{b.Key, defaultsPosition}].Settings, spec.Settings, j.Overrides)
			j.Claim(revision.AttemptPolicy(settings), secrets.pack(b.Component, spec.payloadBytes), l.Epoch)
			claimed = append(claimed, AttemptRef{j.Key, batch.JobName(b.Name, j.Key.Seq), j.Attempt})
		}
		e.queue(`INSERT INTO secrets SELECT unnest($1::text[])`, secrets.names)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// takeQueued loads each lane's next jobs, and closes the lanes that this empties.
func (e *edit) takeQueued(grants []allocate.Grant) (taken []*batch.Job, err error) {
	keys := make([]int64, len(grants))
	for i, grant := range grants {
		keys[i] = grant.Batch
	}
	if err := e.lock(keys); err != nil {
		return nil, err
	}

	// The batch may have changed since the grant. One job more than is taken shows whether any are left.
	var batches, shapes []int64
	var wanted []int32
	left, granted := map[laneKey]int32{}, map[int64]int32{}
	for _, grant := range grants {
		if b := e.byKey[grant.Batch]; b != nil && room(b.Batch) > granted[b.Key] {
			n := min(int32(grant.Jobs), room(b.Batch)-granted[b.Key])
			granted[b.Key] += n
			left[laneKey{b.Key, grant.Shape}] = n
			batches, shapes, wanted = append(batches, b.Key), append(shapes, grant.Shape), append(wanted, n+1)
		}
	}
	jobs, err := e.load(`FROM unnest($1::bigint[], $2::bigint[], $3::integer[]) g (batch, shape, n),
		LATERAL (SELECT * FROM jobs WHERE queued AND batch = g.batch AND shape = g.shape ORDER BY seq LIMIT g.n) j`, batches, shapes, wanted)
	for _, j := range jobs {
		if lane := (laneKey{j.Key.Batch, j.Shape}); left[lane] > 0 {
			taken = append(taken, j)
			left[lane]--
		} else {
			delete(left, lane)
		}
	}
	batches, shapes = nil, nil
	for lane := range left {
		batches, shapes = append(batches, lane.batch), append(shapes, lane.shape)
	}
	if len(left) > 0 {
		e.queue(`DELETE FROM lanes l USING unnest($1::bigint[], $2::bigint[]) k (batch, shape) WHERE (l.batch, l.shape) = (k.batch, k.shape)`, batches, shapes)
	}
	return taken, err
}

const secretPrefix = "batchyard-"

// IsSecretName reports whether a claim could have given a shared Secret this name.
func IsSecretName(name string) bool {
	random, ok := strings.CutPrefix(name, secretPrefix)
	return ok && len(random) >= 26 && strings.Trim(random, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// A secretPacker fills shared Secrets. Components never share one.
type secretPacker struct {
	names []string
	open  map[string]*openSecret
}

type openSecret struct {
	name            string
	bytes, attempts int
}

func (p *secretPacker) pack(component string, payloadBytes int) string {
	secret := p.open[component]
	if secret == nil || secret.attempts == maxSecretAttempts || secret.bytes+payloadBytes > maxSecretBytes {
		secret = &openSecret{name: secretPrefix + strings.ToLower(rand.Text())}
		if p.names = append(p.names, secret.name); p.open == nil {
			p.open = map[string]*openSecret{}
		}
		p.open[component] = secret
	}
	secret.bytes += payloadBytes
	secret.attempts++
	return secret.name
}
