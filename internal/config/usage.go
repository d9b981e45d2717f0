package config

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/batchyard/batchyard/internal/batch"
)

// maxUsageLabels is small because each label adds its own daily sums, and its own series to every scrape.
const maxUsageLabels = 8

func (c checker) checkUsageLabels(labels []string) {
	if len(labels) > maxUsageLabels {
		c.Add("usageLabels", "has %d labels; the limit is %d", len(labels), maxUsageLabels)
		return
	}
	for i, label := range labels {
		at := item("usageLabels", i)
		switch {
		case len(validation.IsQualifiedName(label)) > 0:
			c.Add(at, "%s is not a label name such as team or example.com/project", batch.Excerpt(label))
		case slices.Contains(labels[:i], label):
			c.Add(at, "%s is listed twice", batch.Excerpt(label))
		}
	}
}
