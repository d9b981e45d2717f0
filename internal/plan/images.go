package plan

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"github.com/batchyard/batchyard/internal/batch"
)

var tagPattern = regexp.MustCompile(`^` + reference.TagRegexp.String() + `$`)

// parseImage reads a name as a kubelet does.
func parseImage(image string) (reference.Named, error) {
	if len(image) > 1024 {
		return nil, errors.New("it is too long")
	}
	return reference.ParseNormalizedNamed(image)
}

// allowsImage reports whether a request may run a valid image.
func allowsImage(r *batch.Revision, image string) bool {
	if image == batch.WithTag(r.Settings.Image, r.Settings.ImageTagName) {
		return true
	}
	if len(r.AllowedImages) == 0 {
		if batch.RepositoryOf(image) == batch.RepositoryOf(r.Settings.Image) {
			return true
		}
		asked, errAsked := parseImage(image)
		own, errOwn := parseImage(r.Settings.Image)
		return errAsked == nil && errOwn == nil && asked.Name() == own.Name()
	}
	for _, pattern := range r.AllowedImages {
		if pattern == "*" || imageMatches(pattern, image) || imageMatches(pattern, batch.RepositoryOf(image)) {
			return true
		}
	}
	return false
}

// imageMatches lets * match any text on one side of the first slash, so that
// a path cannot pose as the registry that a pattern names.
func imageMatches(pattern, image string) bool {
	flatten := func(name string) string {
		first := strings.IndexByte(name, '/') + 1
		return name[:first] + strings.ReplaceAll(name[first:], "/", " ")
	}
	matched, _ := path.Match(flatten(pattern), flatten(image)) // a malformed pattern matches nothing
	return matched
}
