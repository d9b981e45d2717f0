package console

// A section is a part of a page that is too costly to read for every live update. A page has at most one.
//
// The page sends the section's version with each update. If that is still current, the reply has
// only a placeholder, and update.js leaves what the page shows.
type section struct {
	Version   string
	Unchanged bool
}

// sectionAt describes a section whose content stays the same for as long as its version does.
func (v *visit) sectionAt(version string) section {
	return section{Version: version, Unchanged: v.refresh && v.shownVersion == version}
}
