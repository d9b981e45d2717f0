// Package expand has the kubelet's rule for $(NAME) in a container's command and variables.
package expand

import "strings"

// References replaces $(NAME) with a known variable's value and $$ with $. All else stays.
func References(text string, variables map[string]string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	var result strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		result.WriteString(before)
		if !found {
			return result.String()
		}
		name, rest, isReference := cutReference(after)
		if !isReference {
			result.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		value, known := variables[name]
		if !known {
			value = "$(" + name + ")"
		}
		result.WriteString(value)
		text = rest
	}
}

// cutReference splits "(NAME)rest" into NAME and rest.
func cutReference(text string) (name, rest string, ok bool) {
	inside, opened := strings.CutPrefix(text, "(")
	if !opened {
		return "", "", false
	}
	return strings.Cut(inside, ")")
}
