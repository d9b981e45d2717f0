// Package manual_test checks the manual's structure. The tests in test/cli run its commands.
package manual_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan  = regexp.MustCompile("`[^`]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// notInAnchor matches what GitHub drops from a heading when it makes the anchor.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkResolves(t *testing.T) {
	t.Parallel()
	pages := append([]string{"README.md", "CONTRIBUTING.md", "examples/README.md"}, docs(t)...)
	for _, page := range pages {
		for _, target := range relativeLinks(prose(t, page)) {
			file, anchor, _ := strings.Cut(target, "#")
			path := page
			if file != "" {
				path = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join(root, path)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
				continue
			}
			if anchor != "" && !slices.Contains(anchors(prose(t, path)), anchor) {
				t.Errorf("%s links to %s, but %s has no such heading", page, target, path)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(prose(t, "README.md"), "\n## Manual\n")
	listed := relativeLinks(table)
	for _, page := range docs(t) {
		if !slices.Contains(listed, page) {
			t.Errorf("the README's table under Manual does not list %s", page)
		}
	}
}

// docs lists the pages under docs/, by their paths from the repository's root.
func docs(t *testing.T) []string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(root, "docs"))
	if err != nil {
		t.Fatal(err)
	}
	var pages []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".md") {
			pages = append(pages, "docs/"+entry.Name())
		}
	}
	return pages
}

// prose reads a page without its blocks of code, in which a shell's comment would look like a heading.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, page))
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

func relativeLinks(text string) []string {
	var targets []string
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
		if !strings.Contains(match[1], "://") {
			targets = append(targets, match[1])
		}
	}
	return targets
}

// anchors names a page's headings as GitHub does. The second heading "Usage" is usage-1.
func anchors(text string) []string {
	var names []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		name := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		name = strings.ReplaceAll(name, " ", "-")
		earlier := seen[name]
		seen[name]++
		if earlier > 0 {
			name = fmt.Sprintf("%s-%d", name, earlier)
		}
		names = append(names, name)
	}
	return names
}
