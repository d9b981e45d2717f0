package store

import (
	"context"
	"maps"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// Claim commits an attempt for as many of each grant's jobs as are still queued. From then on the attempt holds
// a slot, and the worker may create its Kubernetes Job. locked lists the batches that another transaction holds.
func (l *Leader) Claim(ctx context.Context, grants []allocate.Grant) (claimed []AttemptRef, locked []int64, err error) {
	batches := make([]int64, len(grants))
	for i, grant := range grants {
		batches[i] = grant.Batch
	}
	locked, err = l.editFree(ctx, batches, func(e *edit) (err error) {
		claimed, err = e.claim(grants, l.Epoch)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return claimed, locked, nil
}

func (e *edit) claim(grants []allocate.Grant, epoch int64) ([]AttemptRef, error) {
	var forJobs, forRunners []allocate.Grant
	for _, grant := range grants {
		if b := e.byKey[grant.Batch]; b != nil && b.ReusePods {
			forRunners = append(forRunners, grant)
		} else {
			forJobs = append(forJobs, grant)
		}
	}

	var secrets secretPacker
	jobs, err := e.claimJobs(forJobs, &secrets, epoch)
	if err != nil {
		return nil, err
	}
	runners, err := e.claimRunners(forRunners, &secrets, epoch)
	if err != nil {
		return nil, err
	}
	if len(secrets.names) > 0 {
		e.queue(`INSERT INTO secrets SELECT unnest($1::text[])`, secrets.names)
	}
	return append(jobs, runners...), nil
}

// claimJobs gives jobs attempts with Kubernetes Jobs of their own.
func (e *edit) claimJobs(grants []allocate.Grant, secrets *secretPacker, epoch int64) ([]AttemptRef, error) {
	jobs, err := e.takeQueued(grants)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	specs, err := loadSpecSummaries(e.tx, jobs)
	if err != nil {
		return nil, err
	}

	var claimed []AttemptRef
	payloads := payloadSecrets{}
	for _, j := range jobs {
		b := e.byKey[j.Key.Batch]
		revision, err := e.store.revision(e.tx, b.Revision)
		if err != nil {
			return nil, err
		}
		settings := specs.effectiveSettings(revision, j, j.Overrides)
		payloadBytes := specs.of(j).payloadBytes
		var payloadSecret string
		if sharesPayload(b.Batch, payloadBytes) {
			payloadSecret, err = payloads.secretOf(e.tx, specKey{batch: b.Key, position: j.Spec})
			if err != nil {
				return nil, err
			}
			payloadBytes = 0
		}
		j.Claim(revision.AttemptPolicy(settings), secrets.pack(b.Component, payloadBytes), epoch)
		j.Current.PayloadSecret = payloadSecret
		j.Current.Demand = kube.Demand(revision, settings)
		j.Current.Owner = b.Owner
		claimed = append(claimed, attemptRefOf(b.Batch, j.Current))
	}
	return claimed, nil
}

// takeQueued loads the next jobs of each granted lane, and closes the lanes that this empties.
//
// It reads one job more than it takes from each lane. A lane that yields that extra job stays open,
// and any other is empty. So no second query is needed to tell.
func (e *edit) takeQueued(grants []allocate.Grant) ([]*batch.Job, error) {
	toTake := e.slotsWithinRoom(grants)
	if len(toTake) == 0 {
		return nil, nil
	}
	toLoad := map[laneKey]int32{}
	for lane, slots := range toTake {
		toLoad[lane] = slots + 1
	}
	jobs, err := e.load(frontOfLanes, laneLimitArrays(toLoad)...)
	if err != nil {
		return nil, err
	}

	var taken []*batch.Job
	for _, j := range jobs {
		lane := laneKey{batch: j.Key.Batch, shape: j.Shape}
		if toTake[lane] == 0 {
			delete(toTake, lane) // this is the extra job, so the lane stays open
			continue
		}
		toTake[lane]--
		taken = append(taken, j)
	}
	closeLanes(e.tx, maps.Keys(toTake))
	return taken, nil
}

// frontOfLanes selects the first queued jobs of some lanes. It takes the arguments from laneLimitArrays.
const frontOfLanes = `
	FROM unnest($1::bigint[], $2::bigint[], $3::integer[]) g (batch, shape, n),
		LATERAL (
			SELECT * FROM jobs
			WHERE queued AND batch = g.batch AND shape = g.shape
			ORDER BY seq
			LIMIT g.n) j`

// slotsWithinRoom gives the slots that each granted lane can take. The grants were
// made without a lock, so a batch may since have gone, be locked or paused, or have less room.
func (e *edit) slotsWithinRoom(grants []allocate.Grant) map[laneKey]int32 {
	slots := map[laneKey]int32{}
	grantedToBatch := map[int64]int32{}
	for _, grant := range grants {
		b := e.byKey[grant.Batch]
		if b == nil || b.Pause != nil {
			continue
		}
		n := min(int32(grant.Jobs), room(b.Batch)-grantedToBatch[b.Key])
		if n > 0 {
			grantedToBatch[b.Key] += n
			slots[laneKey{batch: b.Key, shape: grant.Shape}] = n
		}
	}
	return slots
}
