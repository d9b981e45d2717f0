package batch

import "strings"

// WithTag replaces an image's tag. A digest goes too, as it would win over the tag.
func WithTag(image, tag string) string {
	if tag == "" {
		return image
	}
	return RepositoryOf(image) + ":" + tag
}

// RepositoryOf gives an image's name without its tag or digest. A colon before the last slash is a registry's port.
func RepositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}
