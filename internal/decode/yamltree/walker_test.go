package yamltree

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// anchors is put before each mapping under test.
const anchors = "- &one {a: 1, b: 1}\n- &two {B: 2, c: 2}\n- &both [*one, *two]\n- "

func TestEntriesOfAMapping(t *testing.T) {
	for name, test := range map[string]struct {
		mapping     string
		rule        KeyRule
		listAliases bool
		want        string
		flaws       []FlawKind
		err         error
	}{
		"own keys win over merged ones":  {mapping: "{<<: *one, b: 0}", want: "b=0 a=1"},
		"an earlier merge wins":          {mapping: "{<<: [*one, *two]}", rule: UniqueInAnyCase, want: "a=1 b=1 c=2"},
		"case tells keys apart":          {mapping: "{<<: [*one, *two]}", rule: Unique, want: "a=1 b=1 B=2 c=2"},
		"repeats stay where allowed":     {mapping: "{a: 1, a: 2}", want: "a=1 a=2"},
		"a repeat is left out":           {mapping: "{a: 1, a: 2}", rule: Unique, want: "a=1", flaws: []FlawKind{RepeatedKey}},
		"a list cannot be a key":         {mapping: "{[a]: 1, b: 2}", want: "b=2", flaws: []FlawKind{KeyNotText}},
		"a stray key stays":              {mapping: "{a: 0,5}", want: "a=0 5=", flaws: []FlawKind{StrayKey}},
		"a list's alias is no mapping":   {mapping: "{<<: *both}", flaws: []FlawKind{MergeNotMapping}},
		"a list's alias may be merged":   {mapping: "{<<: *both}", listAliases: true, want: "a=1 b=1 B=2 c=2"},
		"a merge of itself is too deep":  {mapping: "&self {<<: *self}", err: ErrTooDeep},
		"every use of an alias has cost": {mapping: "{<<: [" + strings.Repeat("*one,", 10) + "]}", err: ErrTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			root, err := Parse([]byte(anchors+test.mapping), IsNull)
			if err != nil {
				t.Fatal(err)
			}
			walker := Walker{MaxSteps: 20, MaxDepth: 5, MergeListAliases: test.listAliases}
			var flaws []FlawKind
			report := func(flaw Flaw) { flaws = append(flaws, flaw.Kind) }
			var pairs []string
			for _, entry := range walker.Entries(root.Content[3], 0, test.rule, report) {
				pairs = append(pairs, entry.Key.Value+"="+entry.Value.Value)
			}
			got := strings.Join(pairs, " ")
			if got != test.want || !slices.Equal(flaws, test.flaws) || !errors.Is(walker.Err(), test.err) {
				t.Errorf("got %q, the flaws %v and the error %v", got, flaws, walker.Err())
			}
		})
	}
}
