package batch

import (
	"strings"
)

// WithTag replaces an image's tag. A digest goes too, as it would win over the tag.
func WithTag(image, tag string) string {
	if tag == "" {
		return image
	}
	return RepositoryOf(image) + ":" + tag
}

func RepositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}
