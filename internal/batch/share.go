package batch

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// wholeShare is 100%, in units fine enough to name one job of the largest batch.
const wholeShare = 1_000_000

// percentPattern allows four decimals, which is what millionths can hold.
var percentPattern = regexp.MustCompile(`^(\d{1,3}(?:\.\d{1,4})?) ?%$`)

// A Share is some of a batch's jobs: a count or a percentage. The zero Share is none.
type Share struct {
	count      int
	millionths int64
}

// ParseShare reads a count such as 3 or a percentage such as 2.5%.
func ParseShare(text string) (Share, error) {
	text = strings.TrimSpace(text)
	count, err := strconv.ParseUint(text, 10, 31)
	if err == nil {
		return Share{count: int(count)}, nil
	}
	if match := percentPattern.FindStringSubmatch(text); match != nil {
		percent, err := strconv.ParseFloat(match[1], 64)
		if err == nil && percent <= 100 {
			return Share{millionths: int64(math.Round(percent * wholeShare / 100))}, nil
		}
	}
	return Share{}, fmt.Errorf("%s is neither a count such as 3 nor a percentage from 0%% to 100%%", Excerpt(text))
}

// Floor is the share of total, rounded down. A count is itself, whatever the total.
func (s Share) Floor(total int) int {
	return s.count + int(s.millionths*int64(total)/wholeShare)
}

// Ceil is the share of total, rounded up.
func (s Share) Ceil(total int) int {
	return s.count + int((s.millionths*int64(total)+wholeShare-1)/wholeShare)
}

// isPercentage tells the two forms of a share's text apart.
func isPercentage(text string) bool { return strings.Contains(text, "%") }
