package memory

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

const (
	// unasked is how much a rank takes between two looks at the system, which cost about 0.2 ms each.
	unasked = 16 << 20

	// fastest bounds the bytes in a second that a rank gets by touching pages.
	fastest = 16 << 30

	// longestPause is between two looks of a watch.
	longestPause = time.Second

	// The other ranks get this long to give back their garbage too.
	patience = 100 * time.Millisecond
)

// A Budget is one rank's guard against running out of memory. The zero value refuses nothing.
type Budget struct {
	ranks  int64 // on the host
	fail   func(error)
	system system
	taken  int // since the last look

	mu      sync.Mutex
	watched []lazy
	timer   *time.Timer // while there are any
}

// A system is the real one, except in tests.
type system struct {
	room      func() pool
	untouched func() int64
	collect   func()
}

// A lazy is memory whose pages come as they are used.
type lazy struct {
	first weak.Pointer[byte]
	size  int
	what  string
}

// Open starts the guard of a rank that shares its host with so many, itself included. fail ends the job.
func (b *Budget) Open(ranks int, fail func(error)) {
	b.ranks, b.fail = int64(ranks), fail
	b.system = system{func() pool { return tightest(readPools()) }, untouched, collect}
}

// Close ends the watch.
func (b *Budget) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watched = nil; b.timer != nil {
		b.timer.Stop()
	}
}

// Commit has the system supply the pages of some zeroed memory now, or says why it cannot. The host's other
// ranks are doing the same, so it takes a part of what is free and looks again.
func (b *Budget) Commit(zeros []byte) (why string) {
	if b.taken += len(zeros); b.taken < unasked || b.ranks == 0 {
		buffer.Commit(zeros)
		return ""
	}
	b.taken = 0
	defer b.hurry()
	const leastPart = 1 << 20
	for rest := zeros; len(rest) > 0; {
		// Memory that Go has used before is there already.
		room, short := b.lacks(func(free int64) bool {
			need := int64(len(rest)) + (b.ranks-1)*leastPart
			return free < need && free < need-int64(len(rest))+b.system.untouched()
		})
		if short {
			return fmt.Sprintf("%s%s, and this rank needs %s more", room, b.company(), Format(float64(len(rest))))
		}
		part := min(int64(len(rest)), max(room.free/(2*b.ranks), leastPart))
		buffer.Commit(rest[:part])
		rest = rest[part:]
	}
	return ""
}

// hurry has the watch look now, since memory has been taken or promised.
func (b *Budget) hurry() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer != nil && b.timer.Stop() {
		b.timer.Reset(0)
	}
}

// lacks reports whether memory is short even without garbage.
func (b *Budget) lacks(isShort func(free int64) bool) (room pool, short bool) {
	for try := range 3 {
		if room = b.system.room(); !isShort(room.free) {
			return room, false
		}
		if try == 0 {
			b.system.collect()
		} else if try == 1 && b.ranks > 1 {
			time.Sleep(patience)
		}
	}
	return room, true
}

func (b *Budget) company() string {
	if b.ranks == 1 {
		return ""
	}
	return fmt.Sprintf(" for %d ranks", b.ranks)
}

// Watch is for memory that may stay mostly untouched. For as long as that lives, the
// job ends if memory is about to run out while more is untouched than is left.
func (b *Budget) Watch(zeros []byte, describe func() string) {
	if len(zeros) < unasked || b.ranks == 0 {
		return
	}
	defer b.hurry()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watched = append(b.watched, lazy{weak.Make(&zeros[0]), len(zeros), describe()}); b.timer == nil {
		b.timer = time.AfterFunc(0, b.look)
	}
}

func (b *Budget) look() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watched = slices.DeleteFunc(b.watched, func(l lazy) bool { return l.first.Value() == nil })
	if len(b.watched) == 0 {
		b.timer = nil
		return
	}
	room, safe := b.outlook()
	if safe < 0 {
		b.system.collect()
		room, safe = b.outlook()
	}
	if safe < 0 {
		largest := slices.MaxFunc(b.watched, func(a, b lazy) int { return cmp.Compare(a.size, b.size) })
		b.fail(Refusal(largest.what, fmt.Sprintf("as its pages fill, %s%s", room, b.company())))
		return
	}
	b.timer.Reset(max(safe, 5*time.Millisecond))
}

// outlook returns for how long memory is sure to last, which is negative if it is about to run out.
func (b *Budget) outlook() (room pool, safe time.Duration) {
	var size int64
	for _, l := range b.watched {
		size += int64(l.size)
	}
	if room = b.system.room(); min(size, b.system.untouched())*b.ranks <= room.free {
		return room, longestPause
	}
	margin := min(room.total/8, b.ranks*(256<<20)) // the time to say why, before the kernel strikes
	seconds := float64(room.free-margin) / float64(b.ranks*fastest)
	return room, time.Duration(min(seconds, longestPause.Seconds()) * float64(time.Second))
}

// Refusal puts together what does not fit, and why.
func Refusal(what, why string) error {
	return fmt.Errorf("par: out of memory for %s\n  %s\n  use smaller arrays or more hosts, or ask for more memory", what, why)
}
