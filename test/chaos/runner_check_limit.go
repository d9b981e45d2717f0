package chaos

// A span is the time for which one of a batch's runners is known to have lived. Its ends are
// places in some order: the lines of the record, or the cluster's resourceVersions.
type span struct {
	batch    string
	from, to uint64
}

// maxParallelHolds counts each batch's runners twice: as its programs saw them, and as the cluster did.
func (c *runnerChecker) maxParallelHolds() {
	witnesses := map[string]map[string]span{
		"the record":  c.spansInRecord(),
		"the cluster": c.spansInCluster(),
	}
	for witness, spans := range witnesses {
		for _, submit := range c.Submits {
			most := mostAtOnce(spans, submit.Name)
			if most > submit.MaxParallel {
				c.report(OverLimit, "%s shows %d pods of %s at once, and %d are allowed", witness, most, submit.Name, submit.MaxParallel)
			}
		}
	}
}

// spansInRecord has each pod live from its first line to its last.
func (c *runnerChecker) spansInRecord() map[string]span {
	spans := map[string]span{}
	for line, record := range c.Records {
		s, seen := spans[record.Pod]
		if !seen {
			s = span{batch: batchOf(record.Job), from: uint64(line)}
		}
		s.to = uint64(line)
		spans[record.Pod] = s
	}
	return spans
}

// spansInCluster has each runner live from the creation of its Job to the end of its pod.
func (c *runnerChecker) spansInCluster() map[string]span {
	spans := map[string]span{}
	for _, job := range c.KubeJobs {
		if _, seen := spans[job.Job]; seen {
			c.report(CreatedTwice, "the runner %s had two Kubernetes Jobs", job.Job)
		}
		spans[job.Job] = span{batch: batchOf(job.Job), from: job.FirstVersion, to: job.FirstVersion}
	}
	for _, pod := range c.Pods {
		s := spans[pod.Job]
		s.to = max(s.to, pod.LiveUntil)
		spans[pod.Job] = s
	}
	return spans
}

// mostAtOnce looks only at the moments when a span begins, since the number rises at no other.
func mostAtOnce(spans map[string]span, batch string) int {
	most := 0
	for _, beginning := range spans {
		live := 0
		for _, s := range spans {
			if s.batch == batch && s.from <= beginning.from && beginning.from <= s.to {
				live++
			}
		}
		most = max(most, live)
	}
	return most
}
