package rows

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// FirstPlaceholder gives the first ${row.COLUMN} in some texts, or is empty.
func FirstPlaceholder(texts ...string) string {
	for _, text := range texts {
		if found := placeholder.FindString(text); found != "" {
			return found
		}
	}
	return ""
}

// PlaceholderIn gives the first ${row.COLUMN} in a request, or is empty.
func PlaceholderIn(request api.BatchScheduleDescription) string {
	return FirstPlaceholder(settingsText(request))
}

var braceless = regexp.MustCompile(`\$row\.([\pL\pN_]+)`)

// BracelessColumn gives the first of a table's columns that a request names as $row.COLUMN, or is empty.
func BracelessColumn(request api.BatchScheduleDescription, table *Table) string {
	for _, match := range braceless.FindAllStringSubmatch(settingsText(request), -1) {
		if _, err := table.Column(match[1]); err == nil {
			return match[1]
		}
	}
	return ""
}

// settingsText is a request as JSON, without the payloads, which may hold any text.
func settingsText(request api.BatchScheduleDescription) string {
	request.JobScheduleDescriptions = slices.Clone(request.JobScheduleDescriptions)
	for i := range request.JobScheduleDescriptions {
		request.JobScheduleDescriptions[i].Payload = ""
		request.JobScheduleDescriptions[i].PayloadBase64 = nil
	}
	text, _ := json.Marshal(request) // a request that cannot be encoded fails when it is sent
	return string(text)
}

func varies(texts ...string) bool { return FirstPlaceholder(texts...) != "" }

// LiteralAroundPlaceholders is Literal for an argument whose placeholders are still to be filled in.
func LiteralAroundPlaceholders(argument string) string {
	texts := placeholder.Split(argument, -1)
	var escaped strings.Builder
	for i, found := range placeholder.FindAllString(argument, -1) {
		escaped.WriteString(Literal(texts[i]) + found)
	}
	return escaped.String() + Literal(texts[len(texts)-1])
}

// SplitSettings parts the settings that are the same for every row from those with a placeholder.
// The first are for a batch's defaults, so that they are sent and stored once.
func SplitSettings(all api.RadixJobComponentConfig) (shared api.RadixJobComponentConfig, own api.JobScheduleDescription) {
	shared = all
	if varies(all.Image) {
		move(&shared.Image, &own.Image)
	}
	if varies(all.ImageTagName) {
		move(&shared.ImageTagName, &own.ImageTagName)
	}
	if varies(all.Command...) {
		move(&shared.Command, &own.Command)
	}
	if varies(all.Args...) {
		move(&shared.Args, &own.Args)
	}
	if n := all.Node; n != nil && varies(n.Gpu, n.GpuCount) {
		move(&shared.Node, &own.Node)
	}
	if r := all.Resources; r != nil && (anyValueVaries(r.Requests) || anyValueVaries(r.Limits)) {
		move(&shared.Resources, &own.Resources)
	}
	shared.Variables, own.Variables = SplitMap(all.Variables)
	return shared, own
}

// SplitMap parts the entries that are the same for every row from those with a placeholder.
func SplitMap[M ~map[string]string](all M) (shared, own M) {
	shared = maps.Clone(all)
	maps.DeleteFunc(shared, func(_, value string) bool { return varies(value) })
	own = maps.Clone(all)
	maps.DeleteFunc(own, func(_, value string) bool { return !varies(value) })
	return shared, own
}

func anyValueVaries(values map[string]string) bool {
	return varies(slices.Collect(maps.Values(values))...)
}

func move[T any](from, to *T) {
	var zero T
	*to = *from
	*from = zero
}
