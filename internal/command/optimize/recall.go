package optimize

import (
	"bytes"
	"context"
	"encoding/gob"
	"os"

	"github.com/commopt/commopt/internal/command/cache"
	"github.com/commopt/commopt/internal/command/load"
	"github.com/commopt/commopt/internal/command/release"
)

// recall returns the outcome of an earlier build with the same inputs, or else prepares one and keeps it.
// One entry is for all packages in view, since an edit of any may change the plan of any other.
func (b *build) recall(ctx context.Context, listing *load.Listing, prepare func(context.Context, *load.Listing) (outcome, error)) (outcome, error) {
	tool, err := release.Identity()
	if err != nil || b.g.Uncached() {
		return prepare(ctx, listing)
	}
	before, err := listing.Digest(ctx)
	if err != nil {
		return prepare(ctx, listing) // which finds the fault again, and words it better
	}
	// GODEBUG has settings for go/types.
	kept, key := cache.In(b.g.BuildCache), cache.KeyOf("outcome", tool, os.Getenv("GODEBUG"), b.g.Settings(), b.disable.String(), string(before.Content[:]))
	var o outcome
	if data, ok := kept.Get(key); ok && gob.NewDecoder(bytes.NewReader(data)).Decode(&o) == nil {
		return o, nil
	}
	if o, err = prepare(ctx, listing); err != nil || o.unchecked {
		return o, err
	}
	// If a file was saved meanwhile, the outcome may be of either text.
	var data bytes.Buffer
	if after, err := listing.Digest(ctx); err == nil && after == before && gob.NewEncoder(&data).Encode(o) == nil {
		kept.Put(key, data.Bytes())
	}
	return o, nil
}
