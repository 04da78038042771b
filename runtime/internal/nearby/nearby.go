// Package nearby lets the ranks of one host read each other's shards in place.
//
// An array moves into shared memory when it is first read at irregular indices. All its
// shards then lie in one file, in the order of their positions, and each rank maps the whole:
//
//	file     | rank 0's shard | rank 1's shard | rank 2's shard |
//	rank 1                    |<-- its Data -->|
//	         |<-------------------- whole --------------------->|
//
// So a position is an index into the whole, and a read needs no request and no table.
//
// The package says where the elements are. The engine's fences say when they may be read.
//
// Two rules replace the request and its answer. A rank reads a version only after a fence that
// every rank entered after publishing it. And a phase that reads in place counts as a request, so
// the array is not overwritten until that phase's fence is complete. A shadow is copied back to
// where the others read.
//
// A move takes three fences. The first carries rank 0's offer of a file, the second says whether
// all could map it, and the third that all shards are there. Whether an array moves depends only on
// counts that are the same on all ranks:
//
//   - It has at least 32 KB, and at most 1<<32 elements and 1 GiB on each rank. A Lists never
//     moves.
//   - An arc that keeps meeting new arrays goes back to messages after three, since a move costs
//     more than a gather, until one of its arrays lasts.
//   - An array that is updated 16 times without being read in place moves back to private memory.
//
// New indices need no inspector here: the threads read the array directly, in a second copy of
// their loop. The inspector runs if the same indices come again. For an array of more than 256 KB
// it also runs if that is timed to be faster, and takes at most 48 MB.
package nearby

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Host is a rank's part in the shared memory of its job. The zero value shares nothing.
type Host struct {
	config.Nearby
	// Fence passes one, and returns what all ranks have brought to it.
	Fence func(protocol.Verdict) protocol.Verdict

	dropped *dropped
}

// An Array is what a rank knows of one array's place in shared memory. All ranks know the same.
type Array struct {
	// Ready is a fence that no rank enters before it has published the present version.
	Ready uint64

	file        *file
	whole, home element.Items // of all ranks, and of this one
	unread      int           // versions in a row
	patience    int
	streamed    byte // so that Go keeps those loads
	uses        int  // by a Reader
}

// A file is mapped for as long as its array has it.
type file struct{ memory []byte }

const (
	// A smaller array travels in less time than it takes to map it.
	least = 32 << 10
	// So many versions of an array may go unread before it is private again. That doubles each time.
	firstPatience = 16
)

// Suits reports whether an array is one to share. A vast one may be meant to stay nearly empty, which its copy would not.
func (h *Host) Suits(s *element.Shard) bool {
	bytes := int64(s.Len()) * int64(s.Type.Size)
	return h.Possible && s.Type.Row == nil && int64(s.Len()) <= element.MaxNarrow &&
		(bytes >= least || h.Eager && bytes > 0) && bytes/int64(s.Ranks()) <= buffer.MostCommitted
}

// Share moves the shards of an array into shared memory. All ranks call it, when they have no request
// for the array under way. If one fails, the job shares no more arrays. The old memory goes back
// to the system as it is copied, unless something still looks at it.
func (h *Host) Share(a *Array, s *element.Shard, looksAtOld bool) {
	size, t := s.Len()*s.Type.Size, s.Type
	skip := buffer.Stagger(size)
	var offer []uint64
	if s.Rank == 0 {
		if made, err := create(skip + size); err == nil {
			defer made.close()
			offer = made.words(skip)
		}
	}
	var memory []byte
	if offer = h.Fence(protocol.Verdict{Written: offer}).Written; len(offer) == offerWords && !h.Refused && mapped.Load() < mostMapped {
		var found name
		found, skip = nameIn(offer)
		memory, _ = found.open(skip + size) // messages serve as well
	}
	if memory != nil {
		a.file = h.adopt(memory)
	}
	if h.Fence(protocol.Verdict{Alive: memory == nil}).Alive {
		h.Possible, a.file = false, nil
		return
	}
	a.whole = t.View(memory[skip:], s.Len())
	a.home, a.unread, a.patience = t.Cut(a.whole, s.Base, s.Base+s.Data.N), 0, max(2*a.patience, firstPatience)
	settle(memory, skip+s.Base*t.Size, t.Bytes(s.Data), !looksAtOld)
	s.Data, a.Ready = a.home, 0
	h.Fence(protocol.Verdict{}) // no request may reach a shard while it moves
}

// hugePage is the usual size of one.
const hugePage = 2 << 20

// settle copies a shard to an offset in the file, a huge page at a time.
func settle(memory []byte, at int, shard []byte, discard bool) {
	for first := true; len(shard) > 0; first = false {
		page := at &^ (hugePage - 1)
		if page+hugePage <= len(memory) && (!first || at-page < hugePage/2) {
			memory[at] = 0 // an empty stretch cannot be made huge
			makeHuge(memory[page:][:hugePage])
		}
		n := copy(memory[at:min(page+hugePage, len(memory))], shard)
		if discard {
			buffer.Discard(shard[:n])
		}
		at, shard = at+n, shard[n:]
	}
}

// Shared reports whether the array is in shared memory.
func (a *Array) Shared() bool { return a.file != nil }

// Read returns the elements of all ranks, by position, for so many threads.
//
// A new version lies in the other cores' caches, which may be on another die. Scattered reads would wait for each
// line of it, so a small array is first passed through in order. A larger one may be staged, which does the same.
func (a *Array) Read(t *element.Type, threads int) element.Items {
	const line, mostStreamed = 64, 2 << 20
	if all := t.Bytes(a.whole); a.unread > 0 && len(all) <= mostStreamed && threads >= len(all)/line {
		var sum byte
		for k := 0; k < len(all); k += line {
			sum += all[k]
		}
		a.streamed = sum
	}
	a.unread = 0
	return a.whole
}

// Publish is told of a new version of a shared array, while no rank reads it. If the shard has
// changed places with one of its shadows, they change back. That takes a copy, so an array
// that is no longer read leaves shared memory.
func (a *Array) Publish(s *element.Shard, ready uint64, shadows ...*element.Items) {
	if a.unread++; s.Data.First != a.home.First && s.Data.N > 0 {
		s.Type.Copy(a.home, 0, s.Data, 0, s.Data.N)
		for _, shadow := range shadows {
			if shadow.First == a.home.First {
				*shadow, s.Data = s.Data, a.home
			}
		}
		if s.Data.First != a.home.First {
			panic("par: a shard has changed places with memory that is no shadow; report this as a bug in commopt")
		}
	}
	if a.Ready = ready; a.unread > a.patience {
		s.Data = s.Type.Make(a.home.N)
		s.Type.Copy(s.Data, 0, a.home, 0, a.home.N)
		*a = Array{patience: a.patience}
	}
}

// mapped counts the files of this process, which the system limits.
var mapped atomic.Int64

const mostMapped = 1 << 13

// dropped is the memory of files that the collector has found unused. A slice of
// such memory does not keep its array alive, so a loop may still be reading it.
type dropped struct {
	any    atomic.Bool
	mu     sync.Mutex
	memory [][]byte
	closed bool
}

func (h *Host) adopt(memory []byte) *file {
	if h.dropped == nil {
		h.dropped = new(dropped)
	}
	f := &file{memory}
	mapped.Add(1)
	runtime.AddCleanup(f, h.dropped.add, memory)
	return f
}

func (d *dropped) add(memory []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.memory = append(d.memory, memory)
	if d.any.Store(true); d.closed {
		d.unmap()
	}
}

func (d *dropped) unmap() {
	for _, memory := range d.memory {
		unmap(memory)
		mapped.Add(-1)
	}
	d.memory = nil
	d.any.Store(false)
}

// Tidy gives back the memory of dropped arrays. The body calls it where no loop runs.
func (h *Host) Tidy() {
	if d := h.dropped; d != nil && d.any.Load() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.unmap()
	}
}

// Close says that the body has ended, so that memory can go back as soon as it is dropped.
func (h *Host) Close() {
	if d := h.dropped; d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.closed = true
		d.unmap()
	}
}
