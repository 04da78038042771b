package schedule

import (
	"math/bits"
	"time"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
)

// Ways are what the generated code says about an arc's reads.
type Ways uint8

// The ways.
const (
	// Indexed says that the threads can compute the indices themselves, in a second copy of their loop.
	Indexed Ways = 1 << iota
	// ByMessage keeps the array out of shared memory.
	ByMessage
	// Untried stages whatever may pay to be staged, with no trial.
	Untried
)

// A Method is how an inspection's reads are to reach their values. The zero value stages them by rule.
type Method struct {
	Ways   Ways
	Shared bool // the table is the whole array, in shared memory
	Eager  bool // even a few reads of a small table may be staged, so that tests reach that

	Fresh *Trial // the arc's, for indices that are new
	Clock func() time.Duration
}

// A Trial times direct reads against staged ones. Which is faster depends on how much of the table stays in which
// cache, and on how many misses the processor can wait for at once. The bits are the same. Other programs
// may take the cache at any time, so every use is timed, and the way changes when it has lost a use to the other.
type Trial struct {
	direct bool
	uses   int
	streak int        // the uses since the way last changed
	took   [2]float64 // for a thread, in the present way's last two uses
	other  float64    // the better of those of the other way; 0 if that is not known
	lost   float64    // to the other way, of late
	reads  int        // of the last use that was inspected
}

// The other way is tried anew after two uses, and again at every power of 64.
const retryShift = 6

// begin counts a use, and reports whether that is to be direct.
func (t *Trial) begin() (direct bool) {
	if t.uses++; bits.OnesCount(uint(t.uses)) == 1 && bits.TrailingZeros(uint(t.uses))%retryShift == 0 {
		t.other = 0
	}
	// The first use of a way pays for fresh memory, so it gets two. A change of way costs about a use.
	if present := min(t.took[0], t.took[1]); t.streak >= 2 && t.lost >= t.other && present > t.other {
		t.direct, t.streak, t.other, t.lost = !t.direct, 0, present, 0
		buffer.GiveBack() // what the way before has left in the pool
	}
	return t.direct
}

// add takes the time of a thread in the use that has begun.
func (t *Trial) add(each float64) {
	t.took, t.lost = [2]float64{t.took[1], each}, max(t.lost+each-t.other, 0)
	t.streak++
}

// timing is an inspection's part in its trials.
type timing struct {
	threads  int
	uses     int    // that have ended; the same on all ranks
	chosen   bool   // the way of the present use is settled
	frozen   bool   // so is that of all later ones, since staged slots have changed places
	repeated Trial  // for the uses after the first
	trial    *Trial // that the present use counts for
	vast     bool   // direct reads would need too large a table
	running  bool
	spent    time.Duration // less the start, while it is running
}

const (
	// A table of so many bytes stays near the core. With a larger one an inspector may pay even
	// if nothing is staged, since a loop that computes no indices can wait for more reads at once.
	nearTable = 256 << 10
	// What staging takes for a read, besides a value.
	stagedBytes = 6
	// A way is tried only if it needs no more memory than this beyond the other: staging
	// for new indices that could do without an inspector, or a table with all positions.
	mostForTrial = 48 << 20
)

// Skip begins the first use of some indices, and reports whether no rank is to run their inspector.
// If only this rank's threads are to read the array directly, the inspector stops at its first read.
func (in *Inspection) Skip(array *element.Shard, reads, threads int) bool {
	in.timing, in.declines = timing{threads: threads, chosen: true, repeated: Trial{direct: true}}, false
	in.optional = in.Ways&Indexed != 0 && (in.Shared || array.Ranks() == 1) && int64(array.Len()) <= element.MaxNarrow
	if !in.optional {
		return false
	}
	size := array.Type.QuickSize()
	if in.declines = !in.Eager && array.Len()*size <= nearTable; in.declines {
		in.Begin(array.Layout, reads, threads, Progress{})
		in.giveUp()
		return true
	}
	in.declines = max(threads*reads, in.Fresh.reads)*(stagedBytes+size) > mostForTrial || in.choose(in.Fresh)
	in.startClock()
	return false
}

// Due returns what the inspector is to fill at the second use of indices that could do without it, and
// otherwise nil. It may send messages as it starts, so a rank that has the slots already starts it too.
func (in *Inspection) Due() *Inspection {
	if !in.optional || in.uses == 0 {
		return nil
	}
	if in.optional = false; !in.declines {
		return &Inspection{Method: Method{Shared: in.Shared}, declines: true}
	}
	in.declines, in.chosen = false, true
	return in
}

// choose begins a use in a trial, and reports whether it is to be direct.
func (in *Inspection) choose(t *Trial) (direct bool) {
	if in.Clock == nil || in.Ways&Untried != 0 || in.vast {
		return false
	}
	in.trial, in.running, in.spent = t, false, 0
	return t.begin()
}

func (in *Inspection) startClock() {
	if in.trial != nil && !in.running {
		in.running, in.spent = true, in.spent-in.Clock()
	}
}

func (in *Inspection) stopClock() {
	if in.running {
		in.running, in.spent = false, in.spent+in.Clock()
	}
}

// EndUse says that the threads have taken their values.
func (in *Inspection) EndUse() {
	if in.stopClock(); in.trial != nil {
		in.trial.add(float64(max(in.spent, 1)) / float64(max(in.threads, 1)))
		if !in.gaveUp {
			in.trial.reads = 0
			for k := range in.wants {
				in.trial.reads += in.wants[k].len()
			}
		}
	}
	in.uses, in.trial, in.chosen = in.uses+1, nil, false
}

// Reuse readies an inspection for another use, in the way that its trial wants.
func (in *Inspection) Reuse(t *Table) {
	if in.chosen || in.frozen || !in.mayStage() {
		return
	}
	in.chosen = true
	direct, array := in.choose(&in.repeated), t.shard.Layout
	for k := range in.wants {
		w := &in.wants[k]
		if w.windows > 0 && (direct || w.hasRows()) {
			if w.renumbered {
				w.renumber(&in.wanted, array)
			}
			w.unplan(w.narrow.Items)
		}
		if w.hasRows() {
			w.interleave(t.shard.Type.Size)
		}
		if w.tableLen > 0 && w.windows == 0 && !direct {
			w.plan(w.narrow.Items, w.tableLen, nil)
		}
		if w.windows > 0 && in.byPosition && !in.inPlace && !w.renumbered {
			w.renumber(&in.wanted, array)
		}
	}
}

func (in *Inspection) mayStage() bool {
	for k := range in.wants {
		if in.wants[k].tableLen > 0 {
			return true
		}
	}
	return false
}
