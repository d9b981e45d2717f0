package store

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A restart's overrides are stored with every job that it reaches, and with each of their attempts. A folder of 1,000 files
// would make that gigabytes. So its files are stored once, in the table file_lists, and the overrides get one entry that stands
// for them. That entry's path is fileListMark and the list's digest. Merging by path keeps such entries last, in the order of their restarts.

// fileListMark begins no path that a request can give.
const fileListMark = "/"

// storeFileList gives overrides in which one entry stands for the files.
func storeFileList(t *tx, batchKey int64, overrides batch.Settings) *batch.Settings {
	if len(overrides.Files) > 0 {
		text := marshal(overrides.Files)
		name := fmt.Sprintf("%s%x", fileListMark, sha256.Sum256(text))
		t.queue(`INSERT INTO file_lists VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, batchKey, name, text)
		overrides.Files = []api.InputFile{{Path: name}}
	}
	return &overrides
}

// expandFileLists replaces the entries that stand for the files of restarts. The settings are a job's effective ones.
func expandFileLists(t *tx, batchKey int64, settings *batch.Settings) error {
	first := slices.IndexFunc(settings.Files, func(file api.InputFile) bool { return strings.HasPrefix(file.Path, fileListMark) })
	if first < 0 {
		return nil
	}
	var names []string
	for _, entry := range settings.Files[first:] {
		names = append(names, entry.Path)
	}

	const sql = `
		SELECT files FROM unnest($2::text[]) WITH ORDINALITY k (name, place)
		JOIN file_lists l ON l.batch = $1 AND l.name = k.name
		ORDER BY place`
	files := settings.Files[:first]
	var list []api.InputFile
	err := t.each(sql, []any{batchKey, names}, []any{jsonTarget{&list}}, func() {
		files = batch.MergeFiles(list, files)
		list = nil // or the next row's JSON would be decoded on top of this one's
	})
	settings.Files = files
	return err
}
