package localfiles

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// A Selection is the files that a request sends. Each job gets the shared ones, and those of one item.
type Selection struct {
	Shared []*File
	Items  []Item
}

// All lists every file.
func (s Selection) All() []*File {
	all := slices.Clone(s.Shared)
	for _, item := range s.Items {
		all = append(all, item.Files...)
	}
	return all
}

// CheckPaths fails if an item's file needs a path that a shared one has.
func (s Selection) CheckPaths() error {
	places := placesOf(s.Shared)
	for _, item := range s.Items {
		for _, file := range item.Files {
			if err := places.Check(file); err != nil {
				return err
			}
		}
	}
	return nil
}

func placesOf(files []*File) Places {
	places := Places{}
	for _, file := range files {
		places.Add(file)
	}
	return places
}

// CheckLimits names a file that keeps the server from accepting some job.
func (s Selection) CheckLimits(limits api.FileLimits) error {
	for _, file := range s.All() {
		if file.Size > limits.MaxFileBytes {
			size, limit := sizeAndLimit(file.Size, limits.MaxFileBytes)
			return fmt.Errorf("%s is %s, and the server's limit for one file is %s (files.maxFileBytes)", file.Source, size, limit)
		}
	}

	sharedSize := TotalSize(s.Shared)
	places := placesOf(s.Shared)
	items := s.Items
	if len(items) == 0 {
		items = []Item{{}}
	}
	for _, item := range items {
		own := slices.DeleteFunc(slices.Clone(item.Files), func(file *File) bool { return places[file.Path] != nil })
		if count := len(s.Shared) + len(own); count > limits.MaxJobFiles {
			firstTooMany := slices.Concat(s.Shared, own)[limits.MaxJobFiles]
			return fmt.Errorf("a job would get %d files, and the server's limit is %d, which %s passes; "+
				"name fewer, or pack them in an archive", count, limits.MaxJobFiles, firstTooMany.Source)
		}
		if total := sharedSize + TotalSize(own); total > limits.MaxJobBytes {
			largest := slices.MaxFunc(slices.Concat(s.Shared, own), func(a, b *File) int { return cmp.Compare(a.Size, b.Size) })
			size, limit := sizeAndLimit(total, limits.MaxJobBytes)
			return fmt.Errorf("a job would get %s of files, and the server's limit is %s (files.maxJobBytes); the largest is %s, at %s",
				size, limit, largest.Source, display.Bytes(largest.Size))
		}
	}
	return nil
}

// sizeAndLimit gives exact bytes where rounding would make the two look the same.
func sizeAndLimit(size, limit int64) (sizeText, limitText string) {
	if display.Bytes(size) == display.Bytes(limit) {
		return fmt.Sprintf("%d bytes", size), fmt.Sprintf("%d bytes", limit)
	}
	return display.Bytes(size), display.Bytes(limit)
}

// TotalSize adds up the files' bytes.
func TotalSize(files []*File) int64 {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	return total
}
