package schedule

import (
	"iter"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// Random reads of a table that is larger than the cache wait for memory one line
// at a time. Two passes are quicker than that, if each jumps about only within a
// stretch that it has first loaded in order. The first goes through the table a
// window at a time, and deals the values to strips, one for each stretch of the
// reads. The threads' loop is the second: its slots lead into the strips.
//
// Where the reads are many for the whole array, the windows are the array's own.
// Local ones are then read in place, and no read needs a slot in the table.

const (
	// The length of a window, and of a strip. The short ones stay nearer in the
	// cache, but a large table has so many that each gives a strip little.
	shortStretch, longStretch = 1 << 14, 1 << 15

	// With more windows, each would have too few values for a strip to fill a cache line.
	maxWindows = longStretch / 8
)

// shortTable is the length up to which a table has short stretches.
var shortTable = shortStretch * shortStretch / 32

func stretchFor(tableLen int) int {
	if tableLen <= shortTable {
		return shortStretch
	}
	return longStretch
}

// cachedTable is the size in bytes up to which a table is read directly.
var cachedTable = 2 << 20

// A staging is how one read's values get from the table to the strips.
type staging struct {
	tableLen   int // 0 unless they may
	windows    int // 0 if they do not
	stretch    int
	renumbered bool
	sources    element.Pooled[uint16] // for each place in the strips, the offset in its window
	bounds     element.Pooled[uint16] // for each strip, where each window's values start, and the end
}

// paysToStage reports whether some reads of a table may be quicker if they are staged.
func (m *Method) paysToStage(slots []uint32, tableLen, valueSize int) bool {
	return valueSize > 0 && 4*valueSize <= element.CacheLine && tableLen <= maxWindows*longStretch &&
		len(slots) >= max(tableLen/8, 1) && int64(len(slots)) <= element.MaxNarrow &&
		(m.Eager || tableLen*valueSize > cachedTable && scattered(slots, valueSize))
}

// plan makes the slots lead into strips. It shows visit, if any, each strip's sources and bounds.
func (s *staging) plan(slots []uint32, tableLen int, visit func(sources, bounds []uint16)) {
	stretch := stretchFor(tableLen)
	s.windows, s.stretch = (tableLen+stretch-1)/stretch, stretch
	strips := (len(slots) + stretch - 1) / stretch
	s.sources.Resize(strips * stretch)
	s.bounds.Resize(strips * (s.windows + 1))
	for strip := range strips {
		first := strip * stretch
		sources, bounds := s.sources.Items[first:], s.bounds.Items[strip*(s.windows+1):][:s.windows+1]
		if reads := slots[first:min(first+stretch, len(slots))]; stretch == shortStretch {
			planStrip(reads, uint32(first), (*[shortStretch]uint16)(sources), bounds)
		} else {
			planStrip(reads, uint32(first), (*[longStretch]uint16)(sources), bounds)
		}
		if visit != nil {
			visit(sources, bounds)
		}
	}
}

// unplan makes the slots lead into the table again.
func (s *staging) unplan(slots []uint32) {
	var byPlace element.Pooled[uint32]
	defer byPlace.Release()
	byPlace.Resize(s.stretch)
	for strip, first := 0, 0; first < len(slots); strip, first = strip+1, first+s.stretch {
		bounds := s.bounds.Items[strip*(s.windows+1):]
		for window := range s.windows {
			for place := int(bounds[window]); place < int(bounds[window+1]); place++ {
				byPlace.Items[place] = uint32(window*s.stretch) + uint32(s.sources.Items[first+place])
			}
		}
		reads := slots[first:min(first+s.stretch, len(slots))]
		for k, slot := range reads {
			reads[k] = byPlace.Items[int(slot)-first]
		}
	}
	s.releaseStaging()
}

// planStrip is a counting sort by window. It loads four slots at a time, since
// a processor that does not let loads pass stores, as in many clouds, would
// otherwise take one slot after the other.
func planStrip[S [shortStretch]uint16 | [longStretch]uint16](slots []uint32, first uint32, sources *S, bounds []uint16) {
	stretch := uint32(len(*sources)) // a constant to the compiler
	var next [maxWindows]uint32
	take := func(slot uint32) (place uint32) {
		stretch := uint32(len(*sources))
		place = next[slot/stretch%maxWindows]
		next[slot/stretch%maxWindows] = place + 1
		return place
	}
	rest := slots
	for ; len(rest) >= 4; rest = rest[4:] {
		a, b, c, d := rest[0], rest[1], rest[2], rest[3]
		_, _, _, _ = take(a), take(b), take(c), take(d)
	}
	for _, slot := range rest {
		take(slot)
	}
	clear(unsafe.Slice(&(*sources)[0], stretch)) // so that its lines come in order, and not as the stores jump about
	var start uint32
	for window := range len(bounds) - 1 {
		bounds[window], next[window], start = uint16(start), start, start+next[window]
	}
	bounds[len(bounds)-1] = uint16(start)
	for rest = slots; len(rest) >= 4; rest = rest[4:] {
		a, b, c, d := rest[0], rest[1], rest[2], rest[3]
		p, q, r, s := take(a), take(b), take(c), take(d)
		rest[0], rest[1], rest[2], rest[3] = first+p, first+q, first+r, first+s
		(*sources)[p%stretch], (*sources)[q%stretch] = uint16(a%stretch), uint16(b%stretch)
		(*sources)[r%stretch], (*sources)[s%stretch] = uint16(c%stretch), uint16(d%stretch)
	}
	for k, slot := range rest {
		place := take(slot)
		rest[k], (*sources)[place] = first+place, uint16(slot%stretch)
	}
}

// scattered reports whether most reads, in some samples, miss a small cache.
func scattered(slots []uint32, valueSize int) bool {
	const samples, length = 8, 1024
	var held [length]uint32
	reads, misses := 0, 0
	for sample := range samples {
		rest := slots[len(slots)/samples*sample:]
		for _, slot := range rest[:min(length, len(rest))] {
			line := uint32(int(slot)*valueSize/element.CacheLine) + 1
			if reads++; held[line%length] != line {
				held[line%length] = line
				misses++
			}
		}
	}
	return 2*misses > reads
}

// A stager has the loops of the first pass, for one size of element.
type stager interface {
	deal(s *staging, strips element.Items, open func(window int) element.Items)
	// spread puts consecutive values at the offsets of a bitmap's bits.
	spread(into, values element.Items, bitmap []uint64)
}

// stagerFor has the sizes for which paysToStage can hold.
//
//go:noinline
func stagerFor(size int) stager {
	switch size {
	case 1:
		return typedStager[uint8]{}
	case 2:
		return typedStager[uint16]{}
	case 4:
		return typedStager[uint32]{}
	case 8:
		return typedStager[uint64]{}
	case 12:
		return typedStager[struct{ a, b, c uint32 }]{}
	}
	return typedStager[struct{ a, b uint64 }]{}
}

type typedStager[V any] struct{}

func (typedStager[V]) spread(items, values element.Items, bitmap []uint64) {
	into, from, k := element.As[V](items), element.As[V](values), 0
	if n := 64 * len(bitmap); ones(bitmap) == n {
		copy(into[:n], from)
		return
	}
	for n, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			into[n<<6+element.LowestBit(word)] = from[k]
			k++
		}
	}
}

// deal fills the strips. Open returns a window, in the cache.
func (typedStager[V]) deal(s *staging, items element.Items, open func(window int) element.Items) {
	strips := element.As[V](items)
	for window := range s.windows {
		var values []V
		for lo, hi := range s.pieces(window) {
			if values == nil {
				values = element.As[V](open(window))
			}
			pickSources(strips[lo:hi], values, s.sources.Items[lo:hi])
		}
	}
}

// pieces yields the places that a window has in each strip, if it has any.
func (s *staging) pieces(window int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		bounds := s.bounds.Items
		for first, at := 0, window; at < len(bounds); first, at = first+s.stretch, at+s.windows+1 {
			if bounds[at] < bounds[at+1] && !yield(first+int(bounds[at]), first+int(bounds[at+1])) {
				return
			}
		}
	}
}

// renumber makes the sources of the array's remote windows lead into the table, which holds only
// the elements in demand, or undoes that. It costs about as much as it saves each time.
func (s *staging) renumber(d *Demand, array *layout.Layout) {
	var other element.Pooled[uint16]
	defer other.Release()
	other.Resize(s.stretch)
	for window := range s.windows {
		if holdsWindow(array, window, s.stretch) {
			continue
		}
		slot := 0
		for n, word := range d.inWindow(window, s.stretch) {
			for ; word != 0; word, slot = word&(word-1), slot+1 {
				if offset := n<<6 + element.LowestBit(word); s.renumbered {
					other.Items[slot] = uint16(offset)
				} else {
					other.Items[offset] = uint16(slot)
				}
			}
		}
		for lo, hi := range s.pieces(window) {
			pickSources(s.sources.Items[lo:hi], other.Items, s.sources.Items[lo:hi])
		}
	}
	s.renumbered = !s.renumbered
}

func windowOf(t *element.Type, table element.Items, first, n int) element.Items {
	values := t.Cut(table, first, min(first+n, table.N))
	element.Load(t.Bytes(values))
	return values
}

// holdsWindow reports whether one of the array's windows lies in this rank's shard.
func holdsWindow(array *layout.Layout, window, stretch int) bool {
	return window*stretch >= array.Base && min((window+1)*stretch, array.Len()) <= array.Base+array.Share()
}

// findByPosition finds the demand for the array's windows that are not local, and plans the reads with those if they are staged.
func (d *Demand) findByPosition(wants []Wants, array *layout.Layout, staged bool) {
	d.openBitmap(array.Len())
	stretch := stretchFor(array.Len())
	for k := range wants {
		if !staged {
			mark(d.bitmap.Items, wants[k].narrow.Items)
			continue
		}
		wants[k].plan(wants[k].narrow.Items, array.Len(), func(sources, bounds []uint16) {
			for window := range len(bounds) - 1 {
				if !holdsWindow(array, window, stretch) {
					mark(d.bitmap.Items[window*stretch/64:], sources[bounds[window]:bounds[window+1]])
				}
			}
		})
	}
	for window := 0; window*stretch < array.Len(); window++ {
		if words := d.inWindow(window, stretch); holdsWindow(array, window, stretch) {
			clear(words)
		} else if length := min(stretch, array.Len()-window*stretch); 8*ones(words) >= 7*length {
			fill(words, length) // it is quicker to copy all than to pick most
		}
	}
	d.countBitmap()
}

// inWindow returns the words of the bitmap for one of the array's windows.
func (d *Demand) inWindow(window, stretch int) []uint64 {
	first := window * stretch / 64
	return d.bitmap.Items[first:min(first+stretch/64, len(d.bitmap.Items))]
}

// Inlined, its loop would keep its counter in memory.
//
//go:noinline
func pickSources[V any](into, values []V, sources []uint16) {
	into = into[:len(sources)]
	for k, source := range sources {
		into[k] = values[source]
	}
}

func (s *staging) releaseStaging() {
	s.sources.Release()
	s.bounds.Release()
	s.windows, s.renumbered = 0, false
}
