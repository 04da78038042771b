package schedule

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// An Inspection says where in a table each read finds its values.
type Inspection struct {
	Method
	timing

	wants []Wants // by read

	wanted Demand // kept only by position

	// inPlace says that the table is the array itself: on a single rank, or in shared memory.
	inPlace bool
	// byPosition says that all reads are staged with the array's windows.
	byPosition bool

	// Failure is a panic of the inspector, which ran ahead of the threads. It
	// is reported only if no thread fails on the way there.
	Failure error
	// gaveUp says that the inspector went past its budget, and that the table is the whole array.
	gaveUp bool
	// optional says that the threads could read the array directly, and declines that they are to.
	optional, declines bool
}

// Begin returns an empty Wants for each of the reads that some threads make of an array.
func (in *Inspection) Begin(array *layout.Layout, reads, threads int, progress Progress) []Wants {
	narrow := int64(array.Len()) <= element.MaxNarrow
	in.wants, in.Failure, in.inPlace = slices.Grow(in.wants[:0], reads)[:reads], nil, narrow && (array.Ranks() == 1 || in.Shared)
	for k := range in.wants {
		w := &in.wants[k]
		if *w = (Wants{layout: array, progress: progress, declines: in.declines}); in.declines {
			continue
		}
		if narrow {
			w.narrow.Resize(threads)
			w.narrow.Items = w.narrow.Items[:0]
		}
		if narrow && array.Dims == 1 && array.Axes[2].Cycle == 0 {
			w.Direct = uint(array.Len())
		}
	}
	in.gaveUp = false
	return in.wants
}

// Run runs an inspector, and holds back its panic as the Failure that describe makes of it.
func (in *Inspection) Run(inspector func([]Wants), wants []Wants, describe func(value any) error) {
	defer func() {
		if value := recover(); value == ErrOverBudget {
			in.giveUp()
		} else if value != nil {
			in.Failure = describe(value)
		}
	}()
	inspector(wants)
}

// Resolve gives the reads their true positions, if the array is laid out by owner.
func (in *Inspection) Resolve() {
	for k := range in.wants {
		w := &in.wants[k]
		w.layout.ResolveNarrow(w.narrow.Items)
		w.layout.Resolve(w.wide.Items)
	}
}

// giveUp drops what has been recorded, and wants the whole array instead.
func (in *Inspection) giveUp() {
	in.Release()
	in.gaveUp = true
}

// Requested says that the requests are made, after which few reads need the demand.
func (in *Inspection) Requested() {
	if !in.byPosition {
		in.wanted.release()
	}
}

// Number turns the positions into slots, and returns the demand.
func (in *Inspection) Number(array *layout.Layout, valueSize int) *Demand {
	defer in.stopClock()
	d := &in.wanted
	if in.gaveUp {
		if in.byPosition = false; !in.inPlace {
			d.everything(array.Len())
		}
		return d
	}
	in.byPosition = !slices.ContainsFunc(in.wants, func(w Wants) bool { return !in.paysToStage(w.narrow.Items, array.Len(), valueSize) })
	tableLen := array.Len()
	in.vast = in.byPosition && !in.inPlace && tableLen > mostForTrial/max(valueSize, 1)
	if !in.byPosition && !in.inPlace {
		if d.number(in.wants, array.Len()); int64(d.N) > math.MaxUint32 {
			panic(errors.New("par: one rank's threads read more than 2^32 distinct elements through one arc"))
		}
		tableLen = d.N
	}
	for k := range in.wants {
		if w := &in.wants[k]; in.byPosition || in.paysToStage(w.narrow.Items, tableLen, valueSize) {
			w.tableLen = tableLen
		}
	}
	if in.mayStage() {
		in.stage(array)
	}
	return d
}

// stage plans the first use of the reads that may be staged, and finds their demand if that goes by position.
func (in *Inspection) stage(array *layout.Layout) {
	direct := false // if the inspector was optional, it has run to stage the reads
	if in.uses > 0 {
		direct = in.choose(&in.repeated)
	} else if !in.optional {
		direct = in.choose(in.Fresh)
		in.startClock()
	}
	if in.byPosition && !in.inPlace {
		in.wanted.findByPosition(in.wants, array, !direct)
		return
	}
	for k := range in.wants {
		if w := &in.wants[k]; w.tableLen > 0 && !direct {
			w.plan(w.narrow.Items, w.tableLen, nil)
		}
	}
}

// ErrRanDry is the panic of a loop that wants a row of slots, and finds too few.
var ErrRanDry = errors.New("par: the threads make more reads than were worked out for them; " +
	"what an index depends on must not change during the block")

// RanDry reports whether a panic is that of a thread that has got as far as the
// inspector did before it failed, and finds no more slots.
func (in *Inspection) RanDry(value any) bool {
	if value == ErrRanDry {
		return true
	}
	err, ok := value.(runtime.Error)
	return ok && slices.ContainsFunc(in.wants, func(w Wants) bool {
		return strings.HasSuffix(err.Error(), fmt.Sprintf("index out of range [%d] with length %[1]d", w.len()))
	})
}

// Release returns the memory of the slots to the pool.
func (in *Inspection) Release() {
	in.wanted.release()
	for k := range in.wants {
		in.wants[k].tableLen = 0
		in.wants[k].narrow.Release()
		in.wants[k].wide.Release()
		in.wants[k].kept.Release()
		in.wants[k].releaseStaging()
		in.wants[k].releaseInterleaving()
	}
}
