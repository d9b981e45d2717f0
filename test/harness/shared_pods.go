package harness

import (
	"reflect"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/plan"
)

// sharedPodsSuffix ends the name of a test's second run.
const sharedPodsSuffix = "_SharedPods"

// RepeatInSharedPods gives each chosen test a second run, in which all components have reusePods: true.
// That of TestX is named TestX_SharedPods. Call it before Main.
func RepeatInSharedPods(m *testing.M, chosen func(testing.InternalTest) bool) {
	// Package testing has no way to list or add tests. Reaching into its list means that a test needs
	// no wrapper, which its author could forget, and that -run and t.Parallel treat both runs alike.
	field := reflect.ValueOf(m).Elem().FieldByName("tests")
	tests := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(*[]testing.InternalTest)

	var all []testing.InternalTest
	for _, test := range *tests {
		all = append(all, test)
		if chosen(test) {
			all = append(all, testing.InternalTest{Name: test.Name + sharedPodsSuffix, F: test.F})
		}
	}
	*tests = all
}

// SharedPods reports whether this is the run that RepeatInSharedPods has added, or a subtest of it.
func SharedPods(t testing.TB) bool {
	topLevel, _, _ := strings.Cut(t.Name(), "/")
	return strings.HasSuffix(topLevel, sharedPodsSuffix)
}

// ApplyMode turns reusePods on if the test runs in shared pods. Parse calls it, so only other configurations need it.
func ApplyMode(t testing.TB, parsed *config.Config) {
	t.Helper()
	if !SharedPods(t) {
		return
	}
	reusePods(parsed)
	for _, component := range parsed.Components {
		if problems := plan.CheckComponent(component.Revision); len(problems) > 0 {
			t.Fatalf("component %s cannot have reusePods: %v", component.Name, problems)
		}
	}
}

// reusePods does what `reusePods: true` on each component would have done.
func reusePods(parsed *config.Config) {
	for _, component := range parsed.Components {
		component.Revision.ReusePods = true
		component.RevisionName = component.Revision.Name()
	}
}
