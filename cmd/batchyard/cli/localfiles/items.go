package localfiles

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// An Item is what one job of a sweep over files gets: a file, or a folder that a pattern matched.
type Item struct {
	Name  string // tells it from the other items, in as few folders as that takes
	Path  string // where the job finds it
	Files []*File

	source string // absolute, with / between folders
}

// Items gives an item for each file below an argument that is a folder, and for each match of any other.
// Hidden files, such as .DS_Store, make no item unless the argument asks for them.
func (f *Finder) Items(ctx context.Context, arguments []string) ([]Item, error) {
	var items []Item
	seen := map[string]bool{}
	for _, argument := range arguments {
		found, err := f.itemsOf(ctx, argument)
		if err != nil {
			return nil, err
		}
		for _, item := range found {
			absolute, err := filepath.Abs(item.source)
			if err != nil {
				return nil, err
			}
			item.source = filepath.ToSlash(absolute)
			if !seen[item.source] {
				seen[item.source] = true
				items = append(items, item)
			}
		}
	}
	nameItems(items)
	return items, nil
}

func (f *Finder) itemsOf(ctx context.Context, argument string) ([]Item, error) {
	var items []Item
	info, err := os.Stat(argument)
	if err == nil && info.IsDir() {
		files, err := f.filesOf(ctx, argument, withoutHidden)
		for _, file := range files {
			items = append(items, Item{Path: file.Path, Files: []*File{file}, source: file.Source})
		}
		return items, err
	}

	sources, err := expand(argument)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		files, err := f.filesOf(ctx, source, withHidden)
		if err != nil {
			return nil, err
		}
		items = append(items, Item{Path: PathInJob(source), Files: files, source: source})
	}
	return items, nil
}

// nameItems names each item by its path below the folder that holds them all.
func nameItems(items []Item) {
	if len(items) == 0 {
		return
	}
	shared := parentOf(items[0].source)
	for _, item := range items {
		for !strings.HasPrefix(item.source, shared) {
			shared = parentOf(strings.TrimSuffix(shared, "/"))
		}
	}
	for i := range items {
		items[i].Name = strings.TrimPrefix(items[i].source, shared)
	}
}

// parentOf cuts a path after its last slash.
func parentOf(source string) string { return source[:strings.LastIndexByte(source, '/')+1] }
