package plan

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	maxIDBytes      = 1024 // of a jobId or a batchId
	maxAfterBatches = 100
	maxLabels       = 64

	// The paths of a batch request's two nested parts.
	descriptionsField = "jobScheduleDescriptions"
	defaultsField     = "defaultRadixJobComponentConfig"
)

// Job checks a request for a single job, and gives it as a batch of one.
func Job(r *batch.Revision, d api.JobScheduleDescription) (*batch.Submission, batch.Problems) {
	p := newPlanner(r, batch.Settings{})
	var spec batch.Spec
	p.fillSpec(&spec, &d)
	if len(d.DependsOn) > 0 {
		p.add("dependsOn", "names jobs of the same batch, so a single job cannot have it")
	}
	p.dependencyRule(d.DependencyRule)
	reusePods := p.reusePods(d.ReusePods)
	// A single job's hold and start time are its batch's.
	spec.Suspend = false
	spec.StartAt = time.Time{}
	submission := &batch.Submission{
		Type:      api.BatchTypeJob,
		Labels:    d.Labels,
		Specs:     []batch.Spec{spec},
		ReusePods: reusePods,
		Count:     1,
		Suspend:   d.Suspend,
		StartAt:   d.StartAt,
		Priority:  d.Priority,

		BeyondDefaultCluster: r.Clusters != nil,
	}
	p.finishSpecs(submission)
	if p.problems != nil {
		return nil, p.problems
	}
	return submission, nil
}

// Batch checks a request for a batch.
func Batch(r *batch.Revision, d api.BatchScheduleDescription) (*batch.Submission, batch.Problems) {
	return Copy(r, d, batch.CopyLayout{})
}

// Copy is Batch for a request that was rebuilt from a stored batch.
func Copy(r *batch.Revision, d api.BatchScheduleDescription, layout batch.CopyLayout) (*batch.Submission, batch.Problems) {
	p := newPlanner(r, d.DefaultRadixJobComponentConfig)
	submission := p.batchFields(&d)
	submission.SpecOf = layout.SpecOf
	descriptions := d.JobScheduleDescriptions
	startsEmpty := d.Open && len(descriptions) == 0
	if !startsEmpty && !p.jobCount(len(descriptions)) {
		return nil, p.problems
	}

	p.fillSpecs(submission, descriptions)
	p.dependencies(submission, descriptions, layout.DependsOn)
	p.dependencyRules(submission, d.DependencyRule, descriptions)
	p.finishSpecs(submission)
	if p.problems != nil {
		return nil, p.problems
	}
	if !submission.ReusePods {
		limitShapes(submission.Specs, nil)
	}
	return submission, nil
}

// jobCount reports whether a request may describe so many jobs.
func (c *checker) jobCount(count int) bool {
	allowed := count > 0 && count <= batch.MaxJobs
	if !allowed {
		c.add(descriptionsField, "must hold 1 to %d jobs, not %d", batch.MaxJobs, count)
	}
	return allowed
}

// fillSpecs checks each of a batch's descriptions by itself. From here on, problems are filed under those.
func (p *planner) fillSpecs(s *batch.Submission, descriptions []api.JobScheduleDescription) {
	s.Specs = make([]batch.Spec, len(descriptions))
	p.object = descriptionsField
	p.inList = true
	for i := 0; i < len(descriptions) && !p.full(); i++ {
		p.index = i
		p.fillSpec(&s.Specs[i], &descriptions[i])
		if descriptions[i].Priority != 0 {
			p.add("priority", "is for a single job; set it on the batch")
		}
		if descriptions[i].ReusePods != nil {
			p.add(reusePodsField, "is for a single job; set it on the batch")
		}
	}
}

// finishSpecs checks what jobs need in order to have files, to be gangs and to share pods.
func (p *planner) finishSpecs(s *batch.Submission) {
	p.stageSpecs(s)
	p.gangSpecs(s)
	if s.ReusePods && p.problems == nil {
		p.shareSpecs(s.Specs)
	}
}

// batchFields checks what a request says of the batch as a whole, and gives the submission without its jobs.
func (p *planner) batchFields(d *api.BatchScheduleDescription) *batch.Submission {
	s := &batch.Submission{
		Type:        api.BatchTypeBatch,
		BatchID:     d.BatchID,
		Labels:      d.Labels,
		Defaults:    d.DefaultRadixJobComponentConfig,
		Count:       int32(len(d.JobScheduleDescriptions)),
		Suspend:     d.Suspend,
		StartAt:     d.StartAt,
		Open:        d.Open,
		Priority:    d.Priority,
		MaxParallel: d.MaxParallel,
		ReusePods:   p.reusePods(d.ReusePods),
		Tolerance:   strings.TrimSpace(d.TolerateFailures),
		Until:       strings.TrimSpace(d.Until),

		BeyondDefaultCluster: p.revision.Clusters != nil,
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
		// By default, instances are made one at a time for as long as a batch can grow.
		s.Count = batch.MaxJobs
		s.MaxParallel = max(s.MaxParallel, 1)
	}
	if d.Count != nil {
		s.Count = *d.Count
		if s.Count < 1 || s.Count > batch.MaxJobs {
			p.add("count", "must be from 1 to %d, not %d", batch.MaxJobs, s.Count)
		}
	}
	if s.Open && (s.Until != "" || int(s.Count) != len(d.JobScheduleDescriptions)) {
		p.add("open", "runs each description once, so it cannot be combined with until or another count")
	}
	s.After = p.after(d.After)
	p.dependencyRule(d.DependencyRule)
	return s
}

// after checks the names of upstream batches, and returns the distinct ones in lower case.
func (c *checker) after(names []string) []string {
	if len(names) > maxAfterBatches {
		c.add("after", "names %d batches; the limit is %d", len(names), maxAfterBatches)
		return nil
	}
	var distinct []string
	for i, name := range names {
		lower := strings.ToLower(name)
		switch {
		case !batch.ValidName(lower):
			c.add(indexPath("after", i),
				"%s is not a batch's name; use the name from the reply to its submit, not its batchId",
				batch.Excerpt(name))
		case !slices.Contains(distinct, lower):
			distinct = append(distinct, lower)
		}
	}
	return distinct
}

// fillSpec checks one description and writes it into spec, which is too large to copy for every job.
func (p *planner) fillSpec(spec *batch.Spec, d *api.JobScheduleDescription) {
	p.text("jobId", d.JobID, maxIDBytes)
	p.labels("labels", d.Labels)
	spec.JobID = d.JobID
	spec.Labels = d.Labels
	spec.Suspend = d.Suspend
	spec.StartAt = d.StartAt
	spec.Payload = p.payload(d)
	spec.PayloadSecret = d.PayloadSecretRef

	spec.Settings = batch.SettingsOf(*d)
	if p.addedDefaults != nil {
		dropUnsetNumbers(&spec.Settings, p.addedDefaults)
		spec.Settings = batch.Merge(spec.Settings, *p.addedDefaults)
	}
	dropUnsetNumbers(&spec.Settings, &p.defaults)
	spec.Shape = p.jobSettings(&spec.Settings)

	// A job with its own payload Secret gets its own shape. The Secret may be
	// missing, and that must not slow down jobs that are otherwise the same.
	if spec.PayloadSecret != nil {
		spec.Shape++
	}
}

// payload checks the three ways to give a payload, and returns its bytes if the request holds them.
func (c *checker) payload(d *api.JobScheduleDescription) []byte {
	const onlyOne = "cannot be combined with %s: a job has one payload"
	var payload []byte
	field := "payload"
	if text := strings.TrimSpace(d.Payload); text != "" {
		payload = []byte(text)
	}
	if len(d.PayloadBase64) > 0 {
		if payload != nil {
			c.add("payloadBase64", onlyOne, field)
		}
		field = "payloadBase64"
		payload = d.PayloadBase64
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

// labels holds labels to Kubernetes' rules.
func (c *checker) labels(field string, labels map[string]string) {
	if len(labels) > maxLabels {
		c.add(field, "has %d labels; the limit is %d", len(labels), maxLabels)
		return
	}
	const characters = "use up to 63 letters, digits and inner '-', '_' or '.'"
	start := len(c.problems)
	for key, value := range labels {
		switch {
		case len(validation.IsQualifiedName(key)) > 0:
			c.add(keyPath(field, key), "is not a label name: %s, after an optional domain and '/'", characters)
		case len(validation.IsValidLabelValue(value)) > 0:
			c.add(keyPath(field, key), "%s is not a label value: %s", batch.Excerpt(value), characters)
		}
	}
	c.sortSince(start)
}

// maxShapes is how many of a batch's shapes stay distinct. It is a power of two.
const maxShapes = 32

// limitShapes bounds a batch's lanes, one for each shape, since each of its launches rewrites them all.
// The first maxShapes shapes stay as they are. Any others share maxShapes more, by their lowest bits.
// earlier are the shapes that the batch has already.
func limitShapes(specs []batch.Spec, earlier []int64) {
	distinct := map[int64]bool{}
	for _, shape := range earlier {
		distinct[shape] = true
	}
	for i := range specs {
		spec := &specs[i]
		switch {
		case len(distinct) < maxShapes:
			distinct[spec.Shape] = true
		case !distinct[spec.Shape]:
			spec.Shape &= maxShapes - 1
		}
	}
}
