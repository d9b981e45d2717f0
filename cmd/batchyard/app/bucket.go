package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/batchyard/batchyard/store"
)

// An openedBucket is the client for one files.url. Both are empty if files are kept in Postgres.
type openedBucket struct {
	url    string
	client store.Bucket
}

// openBucket gives the client for an address, which is the current one if the address has not changed.
func (a *App) openBucket(ctx context.Context, url string) (*openedBucket, error) {
	current := a.bucket.Load()
	switch {
	case url == "":
		return &openedBucket{}, nil
	case url == current.url:
		return current, nil
	case a.options.OpenBucket == nil:
		return nil, errors.New("files.url: this program cannot reach a bucket")
	}
	client, err := a.options.OpenBucket(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("files.url: %w", err)
	}
	return &openedBucket{url: url, client: client}, nil
}

func (a *App) currentBucket() store.Bucket { return a.bucket.Load().client }
