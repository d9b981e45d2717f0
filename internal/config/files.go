package config

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// A ByteCount is a size, written as a number or as a Kubernetes quantity such as 2Gi.
type ByteCount int64

// UnmarshalJSON reads either form.
func (b *ByteCount) UnmarshalJSON(text []byte) error {
	var quantity resource.Quantity
	if err := quantity.UnmarshalJSON(text); err != nil {
		return errors.New("write a size as 1000000, 500Mi or 2Gi")
	}
	// 500m is half a byte, and a likely slip for 500M.
	if quantity.CmpInt64(quantity.Value()) != 0 {
		return errors.New("it is not a whole number of bytes; write a size as 1000000, 500Mi or 2Gi")
	}
	*b = ByteCount(quantity.Value())
	return nil
}

// maxFileLimit keeps sums of sizes far from overflowing.
const maxFileLimit = 1 << 44

// bucketFolder matches the prefixes that every store takes as they are written.
var bucketFolder = regexp.MustCompile(`^([\w-]+/?)*$`)

func (c checker) checkFiles(files Files) {
	checkLimit := func(key string, bytes ByteCount) {
		if bytes < 1 || bytes > maxFileLimit {
			c.Add(key, "must be from 1 to %d bytes, not %d", int64(maxFileLimit), bytes)
		}
	}
	checkLimit("files.maxFileBytes", files.MaxFileBytes)
	checkLimit("files.maxJobBytes", files.MaxJobBytes)
	if files.URL == "" {
		return
	}

	// No message quotes the address, since a mistaken one may hold a key.
	address, err := url.Parse(files.URL)
	switch {
	case err != nil || address.Host == "" || (address.Scheme != "s3" && address.Scheme != "azblob"):
		c.Add("files.url", "is not a bucket such as s3://NAME?region=eu-west-1 or azblob://CONTAINER")
	case address.User != nil:
		c.Add("files.url", "cannot hold credentials; give them to the server in its environment, as in AWS_ACCESS_KEY_ID")
	case strings.Trim(address.Path, "/") != "":
		c.Add("files.url", "cannot have a path; name a folder of the bucket with ?prefix=FOLDER/")
	case !bucketFolder.MatchString(address.Query().Get("prefix")):
		c.Add("files.url", "has a prefix that is not a folder such as team/batchyard/: use letters, digits, '_' and '-'")
	}
}
