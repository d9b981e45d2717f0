package plan

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"github.com/batchyard/batchyard/internal/batch"
)

// maxImageBytes bounds the text that is given to the parser.
const maxImageBytes = 1024

var tagPattern = regexp.MustCompile(`^` + reference.TagRegexp.String() + `$`)

// parseImage reads a name as a kubelet does.
func parseImage(image string) (reference.Named, error) {
	if len(image) > maxImageBytes {
		return nil, errors.New("it is too long")
	}
	return reference.ParseNormalizedNamed(image)
}

// allowedImage checks the image that a request's image or tag resolves to.
func (c *checker) allowedImage(r *batch.Revision, requested batch.Settings, image string) {
	choosesImage := requested.Image != "" || requested.ImageTagName != ""
	if !choosesImage || allowsImage(r, image) {
		return
	}
	field := "image"
	if requested.Image == "" {
		field = "imageTagName"
	}
	allowed := cmp.Or(strings.Join(r.AllowedImages, ", "), "only tags of "+batch.RepositoryOf(r.Settings.Image))
	c.add(field, "%s is not among the component's allowedImages (%s)", batch.Excerpt(image), allowed)
}

// allowsImage reports whether a request may run a valid image. The component's own
// image is always allowed. With no allowedImages, so are its other tags, and nothing else.
func allowsImage(r *batch.Revision, image string) bool {
	if image == batch.WithTag(r.Settings.Image, r.Settings.ImageTagName) {
		return true
	}
	if len(r.AllowedImages) == 0 {
		return sameRepository(image, r.Settings.Image)
	}
	for _, pattern := range r.AllowedImages {
		if pattern == "*" || imageMatches(pattern, image) || imageMatches(pattern, batch.RepositoryOf(image)) {
			return true
		}
	}
	return false
}

// sameRepository also knows two spellings of one name, such as busybox and docker.io/library/busybox.
func sameRepository(a, b string) bool {
	if batch.RepositoryOf(a) == batch.RepositoryOf(b) {
		return true
	}
	parsedA, errA := parseImage(a)
	parsedB, errB := parseImage(b)
	return errA == nil && errB == nil && parsedA.Name() == parsedB.Name()
}

// imageMatches lets * match any text on one side of the first slash, so that
// a path cannot pose as the registry that a pattern names.
func imageMatches(pattern, image string) bool {
	// The * of path.Match stops at any slash, so all but the first become spaces, which no image has.
	flatten := func(name string) string {
		first := strings.IndexByte(name, '/') + 1
		return name[:first] + strings.ReplaceAll(name[first:], "/", " ")
	}
	matched, _ := path.Match(flatten(pattern), flatten(image)) // a malformed pattern matches nothing
	return matched
}
