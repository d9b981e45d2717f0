package client

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/ranks"
)

// shownRankLines is how much run shows of the log of a rank that it was not following. It has room for a stack trace.
const shownRankLines = 30

func (c *client) rankTable(gang []ranks.Rank) {
	headings := []string{"RANK", "STATUS", "EXIT", "NODE", "REASON", "MESSAGE"}
	printTable(c, headings, gang, func(rank ranks.Rank) []string {
		pod := cmp.Or(rank.Pod, new(api.PodStatus))
		status := string(pod.ReplicaStatus.Status)
		return []string{strconv.Itoa(rank.Number), status, number(rank.ExitCode()), pod.Node, rank.Reason, rank.Message}
	})
}

// awaitsRanks reports whether a gang has a rank that has yet to start. Until then run shows why, which the log would not.
func awaitsRanks(job api.JobStatus) bool {
	gang := ranks.Of(api.Attempt{Replicas: job.Replicas, PodStatuses: job.PodStatuses})
	return slices.ContainsFunc(gang, func(rank ranks.Rank) bool {
		return rank.Pod == nil || rank.Pod.ReplicaStatus.Status == api.PodStatePending
	})
}

// sayRankFollowed tells the user of run that a gang has more logs than the one that is shown.
func (c *client) sayRankFollowed(job api.JobStatus) {
	if job.Replicas > 1 {
		name := c.nameOn(c.err, job.Name)
		c.say("This is the log of rank 0 of %d. For another: batchyard logs %s --follow --rank 1", job.Replicas, name)
	}
}

// showFailedRank shows the end of the log of the rank that failed an attempt, unless that is rank 0, which run follows.
func (c *client) showFailedRank(ctx context.Context, jobName string, attempt int32, failedRank *int32) {
	if failedRank == nil || *failedRank == 0 {
		return
	}
	params := api.GetJobLogsParams{Attempt: new(int(attempt)), Rank: new(int(*failedRank)), Tail: new(shownRankLines)}
	log := c.logIfAny(ctx, jobName, params)
	if log == "" {
		return
	}
	c.say("Rank %d failed. Its log ends:", *failedRank)
	c.quoteLog(log)
	c.hint("For all of it: batchyard logs %s --attempt %d --rank %d", c.nameOn(c.err, jobName), attempt, *failedRank)
}
