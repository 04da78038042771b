package record

import (
	"time"

	"github.com/commopt/commopt/internal/job/control/trace"
)

// A Block is the line of one that has been entered, and may run later.
type Block struct{ line *line }

// Suspend returns the block that has been entered, and forgets it. r may be nil.
func (r *Recorder) Suspend() (b Block) {
	if r != nil && r.inBlock {
		b.line, r.inBlock, r.current = r.current, false, nil
	}
	return b
}

// Resume is Enter for a block that was suspended. r may be nil.
func (r *Recorder) Resume(b Block) {
	if r != nil {
		r.current, r.inBlock, r.entered, r.blockWait = b.line, true, r.now(), 0
		r.work = work{}
	}
}

// LeavePart is Leave for a part of a block, which counts only with its time. r may be nil.
func (r *Recorder) LeavePart() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.current; l != nil {
		l.Compute[0] += r.now() - r.entered - r.blockWait
		l.Runtime[0] += r.work.spent
	}
	r.inBlock, r.current = false, nil
}

// Now returns the time, for Tiled or Deep. r may be nil.
func (r *Recorder) Now() time.Duration {
	if r == nil {
		return 0
	}
	return r.now()
}

// Tiled notes that parts of some blocks have run in the same tiles, since some time. r may be nil.
func (r *Recorder) Tiled(blocks []Block, since time.Duration) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for k, b := range blocks {
		if b.line != nil {
			if b.line.Tiled++; k == 0 {
				r.add(trace.Event{Kind: trace.Tiles, Start: since, End: r.now(), Place: b.line.index})
			}
		}
	}
}

// Deep notes that a block has run with a deep halo, since some time. r may be nil.
func (r *Recorder) Deep(b Block, since time.Duration) {
	if r == nil || b.line == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	b.line.Compiled++
	b.line.Deep++
	r.add(trace.Event{Kind: trace.Compiled, Start: since, End: r.now(), Place: b.line.index})
}
