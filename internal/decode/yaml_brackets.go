package decode

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Commands such as [cat, -] and [rclone, ls, remote:] are lists of text to kubectl and to release 1.0.0. The parser
// follows YAML 1.2, which refuses the first and ends the second with a mapping. To keep such requests working, a
// character is put after the dash or the colon while the text is parsed, and is then taken out of the values.

// padding is one of the code points that Unicode sets aside for a program's internal use.
const padding = "\ufdd0"

var (
	holdsPadding  = regexp.MustCompile(`\x{FDD0}|(?i)\\u(0000)?fdd0`)
	removePadding = strings.NewReplacer("-"+padding, "-", ":"+padding, ":")
)

// padValueEnds pads each lone dash, and each colon after a word, that a comma or a closing bracket follows.
// It leaves the text alone if the padding could not be told from its own characters.
func padValueEnds(text []byte) (padded []byte, changed bool) {
	copied := 0
	for i := 2; i < len(text); i++ {
		if text[i] != ',' && text[i] != ']' && text[i] != '}' {
			continue
		}
		startsValue := strings.IndexByte(" \t\r\n,[{", text[i-2]) >= 0
		followsClosedKey := strings.IndexByte(`"']}`, text[i-2]) >= 0
		loneDash := text[i-1] == '-' && startsValue
		colonAfterWord := text[i-1] == ':' && !startsValue && !followsClosedKey
		if loneDash || colonAfterWord {
			padded = append(padded, text[copied:i]...)
			padded = append(padded, padding...)
			copied = i
		}
	}
	if padded == nil || holdsPadding.Match(text) {
		return text, false
	}
	return append(padded, text[copied:]...), true
}

// unpad undoes padValueEnds in a parsed tree.
func unpad(node *yaml.Node) {
	if strings.Contains(node.Value, padding) {
		node.Value = removePadding.Replace(node.Value)
	}
	for _, child := range node.Content {
		unpad(child)
	}
}
