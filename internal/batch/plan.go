package batch

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
)

const (
	// MaxJobs is the most jobs in one batch.
	MaxJobs = 100_000
	// MaxPayloadBytes leaves a payload room in a Secret, which holds 1 MiB.
	MaxPayloadBytes = 1_000_000

	maxIDBytes      = 1024
	maxAfterBatches = 100

	descriptionsField = "jobScheduleDescriptions"
	defaultsField     = "defaultRadixJobComponentConfig"
)

// PlanJob checks a request for a single job.
func PlanJob(r *Revision, d api.JobScheduleDescription) (*Submission, Problems) {
	p := newPlanner(r, Settings{})
	var spec Spec
	p.spec(&spec, &d)
	if len(d.DependsOn) > 0 {
		p.add("dependsOn", "names jobs of the same batch, so a single job cannot have it")
	}
	if p.problems != nil {
		return nil, p.problems
	}
	spec.Suspend = false
	return &Submission{Type: api.BatchTypeJob, Labels: d.Labels, Specs: []Spec{spec}, Count: 1, Suspend: d.Suspend, Priority: d.Priority}, nil
}

// PlanBatch checks a request for a batch.
func PlanBatch(r *Revision, d api.BatchScheduleDescription) (*Submission, Problems) {
	p := newPlanner(r, d.DefaultRadixJobComponentConfig)
	submission := p.batch(&d)
	descriptions := d.JobScheduleDescriptions
	if len(descriptions) == 0 || len(descriptions) > MaxJobs {
		p.add(descriptionsField, "must hold 1 to %d jobs, not %d", MaxJobs, len(descriptions))
		return nil, p.problems
	}
	submission.Specs = make([]Spec, len(descriptions))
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
func (p *planner) batch(d *api.BatchScheduleDescription) *Submission {
	s := &Submission{
		Type: api.BatchTypeBatch, BatchID: d.BatchID, Labels: d.Labels, Defaults: d.DefaultRadixJobComponentConfig,
		Count: int32(len(d.JobScheduleDescriptions)), Suspend: d.Suspend, Priority: d.Priority, MaxParallel: d.MaxParallel,
		Tolerance: strings.TrimSpace(d.TolerateFailures), Until: strings.TrimSpace(d.Until),
	}
	p.text("batchId", d.BatchID, maxIDBytes)
	p.labels("labels", d.Labels)
	checkAtLeast(&p.checker, "maxParallel", &d.MaxParallel, 0)
	if s.Tolerance != "" {
		if _, err := ParseShare(s.Tolerance); err != nil {
			p.add("tolerateFailures", "%v", err)
		}
	}
	if s.Until != "" {
		if _, err := CompileUntil(s.Until); err != nil {
			p.add("until", "%v", err)
		}
		s.Count, s.MaxParallel = MaxJobs, max(s.MaxParallel, 1)
	}
	if d.Count != nil {
		if s.Count = *d.Count; s.Count < 1 || s.Count > MaxJobs {
			p.add("count", "must be from 1 to %d, not %d", MaxJobs, s.Count)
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
		if lower := strings.ToLower(name); !ValidName(lower) {
			c.add(indexPath("after", i), "%s is not a batch's name; use the name from the reply to its submit, not its batchId", excerpt(name))
		} else if !slices.Contains(distinct, lower) {
			distinct = append(distinct, lower)
		}
	}
	return distinct
}

// spec checks one description into spec, which is too large to copy for every job.
func (p *planner) spec(spec *Spec, d *api.JobScheduleDescription) {
	spec.JobID, spec.Labels, spec.Suspend = d.JobID, d.Labels, d.Suspend
	p.text("jobId", d.JobID, maxIDBytes)
	p.labels("labels", d.Labels)
	spec.Payload, spec.PayloadSecret = p.payload(d), d.PayloadSecretRef
	spec.Settings = SettingsOf(*d)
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
	if len(payload) > MaxPayloadBytes {
		c.add(field, "is %d bytes; the limit is %d", len(payload), MaxPayloadBytes)
	}
	if ref := d.PayloadSecretRef; ref != nil {
		if payload != nil {
			c.add("payloadSecretRef", onlyOne, field)
		}
		if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
			c.add("payloadSecretRef.name", "%s is not a Secret's name", excerpt(ref.Name))
		}
		if len(validation.IsConfigMapKey(ref.Key)) > 0 {
			c.add("payloadSecretRef.key", "%s is not a Secret's key", excerpt(ref.Key))
		}
	}
	return payload
}
