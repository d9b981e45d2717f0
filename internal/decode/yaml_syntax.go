package decode

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard/internal/decode/yamltree"
)

// maxYAMLMarks bounds the parser's tree before it is built: each value needs a
// mark such as a colon or a comma, and takes some 200 bytes.
const maxYAMLMarks = 1_000_000

// yamlMarks counts the characters that can start a value, which bounds the number of values.
func yamlMarks(text []byte) int {
	marks := 0
	for _, mark := range []string{",", ":", "- ", "-\n", "-\r", "?", "[", "{"} {
		marks += bytes.Count(text, []byte(mark))
	}
	return marks
}

// parseYAML returns the root of a request that is written in YAML.
func parseYAML(text []byte) (*yaml.Node, error) {
	if yamlMarks(text) > maxYAMLMarks {
		return nil, fmt.Errorf("%w for YAML, with more than %d values; send it as JSON", ErrTooLarge, maxYAMLMarks)
	}
	// A null that is written out is a request, as it is in JSON.
	isBlank := func(root *yaml.Node) bool { return root.ShortTag() == "!!null" && root.Value == "" }
	root, err := yamltree.ParseLenient(text, isBlank)
	if err != nil {
		return nil, explainParseError(err, text)
	}
	return root, nil
}

func explainParseError(err error, text []byte) error {
	switch {
	case errors.Is(err, yamltree.ErrNoDocument):
		return errors.New("the request holds only white space or comments")
	case errors.As(err, new(yamltree.SecondDocumentError)):
		return fmt.Errorf("%w; send one request at a time", err)
	case strings.Contains(err.Error(), "max depth"):
		return errTooDeep
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	return fmt.Errorf("the request is not JSON, and as YAML it is malformed: %.200s%s", cause, pastingFault(text))
}

var (
	quotedText            = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	placeholderInBrackets = regexp.MustCompile(`(^|[^$])[\[{].*\$\{row\.`)
)

// pastingFault names what copying often leaves in YAML. The parser's own words do not, and it may be invisible.
func pastingFault(text []byte) string {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		switch {
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Sprintf("; line %d is a Markdown fence, so remove the ``` lines", number)
		case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")):
			return fmt.Sprintf("; line %d is indented with a tab, so use spaces", number)
		case bytes.Contains(line, []byte(":\u00a0")), bytes.HasPrefix(bytes.TrimLeft(line, " -"), []byte("\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space, so use a plain one", number)
		case placeholderInBrackets.Match(quotedText.ReplaceAll(line, nil)):
			return fmt.Sprintf(`; line %d has ${row.…} inside brackets or braces, where it needs quotes, `+
				`as in ["${row.site}"]`, number)
		}
	}
	return ""
}

// ExplainStrayKey words a yamltree.StrayKey for requests and files alike.
func ExplainStrayKey(key, cutFrom string) string {
	return fmt.Sprintf(`the comma after "%s" makes "%s" a key with no value; `+
		"write a decimal with a point, and put quotes around text that holds a comma",
		excerpt([]byte(cutFrom)), excerpt([]byte(key)))
}
