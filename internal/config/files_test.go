package config

import (
	"strings"
	"testing"
)

func TestSizesMayHaveUnits(t *testing.T) {
	files := mustParse(t, minimal+"files: {maxFileBytes: 1.5Gi, maxJobBytes: 5000000000}").Files
	if files.MaxFileBytes != 3<<29 || files.MaxJobBytes != 5_000_000_000 {
		t.Errorf("got %+v", files)
	}
}

func TestMistakesUnderFilesAreNamedAndShowNoKey(t *testing.T) {
	for files, want := range map[string]string{
		`{maxFileBytes: 0}`:                  "files.maxFileBytes: must be from 1",
		`{maxFileBytes: 2 GB}`:               "500Mi or 2Gi",
		`{maxJobBytes: 500m}`:                "not a whole number of bytes",
		`{url: "https://host/bucket"}`:       "files.url: is not a bucket",
		`{url: "s3://key:hunter2@bucket"}`:   "cannot hold credentials",
		`{url: "s3://bucket/folder"}`:        "?prefix=FOLDER/",
		`{url: "s3://bucket?prefix=../up/"}`: "not a folder",
	} {
		_, err := Parse([]byte(minimal + "files: " + files))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", files, err, want)
		}
	}
}
