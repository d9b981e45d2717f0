package batch

import (
	"fmt"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// MaxProblems is the most problems that one reply lists, however wrong the request is.
const MaxProblems = 1000

// Problems say what is wrong with a request, by JSON path. Compare them with
// nil before returning them as an error, since nil Problems make a non-nil error.
type Problems []api.FieldError

func (p Problems) Error() string {
	const shown = 5
	var parts []string
	for _, problem := range p[:min(len(p), shown)] {
		// A problem with the request as a whole has no field.
		parts = append(parts, strings.TrimPrefix(problem.Field+": "+problem.Message, ": "))
	}
	if len(p) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(p)-shown))
	}
	return strings.Join(parts, "; ")
}
