package client

import (
	"context"
	"iter"
	"net/http"
)

// largestPage is the most entries that the API gives in one reply.
const largestPage = 1000

// A pageRequest asks for the page at a cursor, which is nil for the first.
type pageRequest func(cursor *string) (*http.Response, error)

// pages yields every entry of a paged list. If a page cannot be read, it yields the error and stops.
//
// bySubmitter says that the request filters by submitter. A server of 1.0.0 ignores that and lists everyone's work.
// During an upgrade any page may come from such a replica, so each must say that it applied the filter.
func pages[T any](ctx context.Context, c *client, bySubmitter bool, getPage pageRequest) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var cursor *string
		for {
			entries, header, err := callWithHeader[[]T](ctx, c, repeatable, func() (*http.Response, error) {
				return getPage(cursor)
			})
			if err == nil && bySubmitter && header.Get("X-Filtered-By") != "submitter" {
				err = tooOldFor("--user and --mine")
			}
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			cursor = optional(header.Get("X-Next-Cursor"))
			if cursor == nil {
				return
			}
		}
	}
}

// take collects up to limit entries, or all with a limit of 0.
func take[T any](entries iter.Seq2[T, error], limit int) ([]T, error) {
	taken := []T{} // not nil, so that an empty list prints as [] in JSON
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		taken = append(taken, entry)
		if len(taken) == limit {
			break
		}
	}
	return taken, nil
}

func pageSize(limit int) *int {
	if limit <= 0 {
		return new(largestPage)
	}
	return new(min(limit, largestPage))
}
