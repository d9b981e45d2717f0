// Package plan checks requests against a component and turns them into
// submissions that the store can keep. It does no I/O.
package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	maxIDBytes      = 1024
	maxAfterBatches = 100

	descriptionsField = "jobScheduleDescriptions"
	defaultsField     = "defaultRadixJobComponentConfig"
)

// Job checks a request for a single job.
func Job(r *batch.Revision, d api.JobScheduleDescription) (*batch.Submission, batch.Problems) {
	p := newPlanner(r, batch.Settings{})
	var spec batch.Spec
	p.spec(&spec, &d)
	if len(d.DependsOn) > 0 {
		p.add("dependsOn", "names jobs of the same batch, so a single job cannot have it")
	}
	if p.problems != nil {
		return nil, p.problems
	}
	spec.Suspend = false
	return &batch.Submission{Type: api.BatchTypeJob, Labels: d.Labels, Specs: []batch.Spec{spec}, Count: 1, Suspend: d.Suspend, Priority: d.Priority}, nil
}

// Batch checks a request for a batch.
func Batch(r *batch.Revision, d api.BatchScheduleDescription) (*batch.Submission, batch.Problems) {
	p := newPlanner(r, d.DefaultRadixJobComponentConfig)
	submission := p.batch(&d)
	descriptions := d.JobScheduleDescriptions
	if len(descriptions) == 0 || len(descriptions) > batch.MaxJobs {
		p.add(descriptionsField, "must hold 1 to %d jobs, not %d", batch.MaxJobs, len(descriptions))
		return nil, p.problems
	}
	submission.Specs = make([]batch.Spec, len(descriptions))
	p.object, p.inList = descriptionsField, true
	for i := 0; i < len(descriptions) && !p.full(); i++ {
		p.index = i
		p.spec(&submission.Specs[i], &descriptions[i])
		if descriptions[i].Priority != 0 {
			p.add("priority", "is for a single job; set it on the batch")
		}
	}
	p.dependencies(submission, descriptions)
	if p.problems != nil {
		return nil, p.problems
	}
	foldShapes(submission.Specs)
	return submission, nil
}

// batch checks what a request says of the batch as a whole.
func (p *planner) batch(d *api.BatchScheduleDescription) *batch.Submission {
	s := &batch.Submission{
		Type: api.BatchTypeBatch, BatchID: d.BatchID, Labels: d.Labels, Defaults: d.DefaultRadixJobComponentConfig,
		Count: int32(len(d.JobScheduleDescriptions)), Suspend: d.Suspend, Priority: d.Priority, MaxParallel: d.MaxParallel,
		Tolerance: strings.TrimSpace(d.TolerateFailures), Until: strings.TrimSpace(d.Until),
	}
	p.text("batchId", d.BatchID, maxIDBytes)
	p.labels("labels", d.Labels)
	checkAtLeast(&p.checker, "maxParallel", &d.MaxParallel, 0)
	if s.Tolerance != "" {
		if _, err := batch.ParseShare(s.Tolerance); err != nil {
			p.add("tolerateFailures", "%v", err)
		}
	}
	if s.Until != "" {
		if _, err := batch.CompileUntil(s.Until); err != nil {
			p.add("until", "%v", err)
		}
		s.Count, s.MaxParallel = batch.MaxJobs, max(s.MaxParallel, 1)
	}
	if d.Count != nil {
		if s.Count = *d.Count; s.Count < 1 || s.Count > batch.MaxJobs {
			p.add("count", "must be from 1 to %d, not %d", batch.MaxJobs, s.Count)
		}
	}
	s.After = p.after(d.After)
	return s
}

func (c *checker) after(names []string) (distinct []string) {
	if len(names) > maxAfterBatches {
		c.add("after", "names %d batches; the limit is %d", len(names), maxAfterBatches)
		return nil
	}
	for i, name := range names {
		if lower := strings.ToLower(name); !batch.ValidName(lower) {
			c.add(indexPath("after", i), "%s is not a batch's name; use the name from the reply to its submit, not its batchId", batch.Excerpt(name))
		} else if !slices.Contains(distinct, lower) {
			distinct = append(distinct, lower)
		}
	}
	return distinct
}

// spec checks one description into spec, which is too large to copy for every job.
func (p *planner) spec(spec *batch.Spec, d *api.JobScheduleDescription) {
	spec.JobID, spec.Labels, spec.Suspend = d.JobID, d.Labels, d.Suspend
	p.text("jobId", d.JobID, maxIDBytes)
	p.labels("labels", d.Labels)
	spec.Payload, spec.PayloadSecret = p.payload(d), d.PayloadSecretRef
	spec.Settings = batch.SettingsOf(*d)
	p.dropUnsetNumbers(&spec.Settings)
	if spec.Shape = p.jobSettings(&spec.Settings); spec.PayloadSecret != nil {
		spec.Shape++ // it can be stuck where its like are not
	}
}

func (c *checker) payload(d *api.JobScheduleDescription) (payload []byte) {
	field := "payload"
	if text := strings.TrimSpace(d.Payload); text != "" {
		payload = []byte(text)
	}
	const onlyOne = "cannot be combined with %s: a job has one payload"
	if len(d.PayloadBase64) > 0 {
		if payload != nil {
			c.add("payloadBase64", onlyOne, field)
		}
		field, payload = "payloadBase64", d.PayloadBase64
	}
	if len(payload) > batch.MaxPayloadBytes {
		c.add(field, "is %d bytes; the limit is %d", len(payload), batch.MaxPayloadBytes)
	}
	if ref := d.PayloadSecretRef; ref != nil {
		if payload != nil {
			c.add("payloadSecretRef", onlyOne, field)
		}
		if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
			c.add("payloadSecretRef.name", "%s is not a Secret's name", batch.Excerpt(ref.Name))
		}
		if len(validation.IsConfigMapKey(ref.Key)) > 0 {
			c.add("payloadSecretRef.key", "%s is not a Secret's key", batch.Excerpt(ref.Key))
		}
	}
	return payload
}

// maxShapes bounds a batch's lanes, which each of its launches rewrites.
const maxShapes = 32

// foldShapes lets the shapes beyond a batch's first ones share as many again.
func foldShapes(specs []batch.Spec) {
	kept := map[int64]bool{}
	for i := range specs {
		if shape := &specs[i].Shape; len(kept) < maxShapes {
			kept[*shape] = true
		} else if !kept[*shape] {
			*shape &= maxShapes - 1
		}
	}
}
