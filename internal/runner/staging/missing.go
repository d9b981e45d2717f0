//go:build unix

package staging

import (
	"fmt"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// These are chosen so that the first sentence always fits into protocol.MaxOutputErrorBytes.
const (
	maxReasons     = 5
	maxNamesShown  = 3
	maxReasonBytes = 240
	// lastSentenceBytes is the room kept for the count of those that are not named.
	lastSentenceBytes = 60
)

// missing collects the outputs that are not stored, by their reason. However many they are, it keeps few names.
type missing struct {
	groups []missingGroup
	count  int
}

type missingGroup struct {
	reason string
	names  []string
	count  int
}

func (m *missing) add(path, reason string) {
	m.count++
	i := slices.IndexFunc(m.groups, func(g missingGroup) bool { return g.reason == reason })
	if i < 0 {
		if len(m.groups) >= maxReasons {
			return
		}
		i = len(m.groups)
		m.groups = append(m.groups, missingGroup{reason: reason})
	}
	group := &m.groups[i]
	group.count++
	if len(group.names) < maxNamesShown {
		group.names = append(group.names, quote(path))
	}
}

// addFirst is for the reason that matters most, which must not be left out.
func (m *missing) addFirst(paths []string, reason string) {
	if len(paths) == 0 {
		return
	}
	m.groups = slices.Insert(m.groups, 0, missingGroup{reason: reason})
	for _, path := range paths {
		m.add(path, reason)
	}
}

// sentences is a Result's OutputError. It is empty if nothing is missing.
func (m *missing) sentences() string {
	var text string
	untold := m.count
	for _, group := range m.groups {
		longer := text + group.sentence() + " "
		if text != "" && len(longer) > protocol.MaxOutputErrorBytes-lastSentenceBytes {
			break
		}
		text = longer
		untold -= group.count
	}
	if untold > 0 {
		text += fmt.Sprintf("For other reasons, %d more %s not stored.", untold, wasOrWere(untold))
	}
	return strings.TrimSpace(text)
}

func (g missingGroup) sentence() string {
	items := slices.Clone(g.names)
	if unnamed := g.count - len(g.names); unnamed > 0 {
		items = append(items, fmt.Sprintf("%d more", unnamed))
	}
	last := len(items) - 1
	subject := items[last]
	if last > 0 {
		subject = strings.Join(items[:last], ", ") + " and " + subject
	}
	return fmt.Sprintf("%s %s not stored: %s.", subject, wasOrWere(g.count), shorten(g.reason, maxReasonBytes))
}

func wasOrWere(count int) string {
	if count == 1 {
		return "was"
	}
	return "were"
}
