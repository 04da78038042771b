package update

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// An entry is the start of one logged change, as it is kept and as it travels. Its value follows.
type entry struct {
	thread int
	target int // a position above an Op
}

func (u *entry) position() int { return u.target >> opBits }

func (u *entry) op() Op { return Op(u.target & (1<<opBits - 1)) }

// A log is some updates, one after the other.
type log struct {
	bytes  []byte
	stride int
}

func logStride(valueSize int) int { return element.SizeOf[entry]() + (valueSize+7)&^7 }

func (l log) len() int { return len(l.bytes) / l.stride }

func (l log) at(k int) *entry { return (*entry)(unsafe.Pointer(&l.bytes[k*l.stride])) }

func (l log) cut(lo, hi int) log { return log{l.bytes[lo*l.stride : hi*l.stride], l.stride} }

// value returns that of the k-th update. One that has no size must not point past the log.
func (l log) value(k int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(l.at(k)), min(element.SizeOf[entry](), l.stride-1))
}

func (s *Store) entries() log { return log{s.memory.Items, s.stride} }

// LogIsEmpty reports whether the phase has logged nothing yet.
func (s *Store) LogIsEmpty() bool { return len(s.memory.Items) == 0 }

// LogIsFull reports whether GrowLog must come before Log. Apart, the quick ones can be inlined.
func (s *Store) LogIsFull() bool { return len(s.memory.Items)+s.stride > cap(s.memory.Items) }

// GrowLog makes room for an update.
func (s *Store) GrowLog() {
	used := len(s.memory.Items)
	s.memory.Resize(2*used + s.stride)
	s.memory.Items = s.memory.Items[:used]
}

// Log appends a thread's update, and returns where its value goes.
func (s *Store) Log(thread, position int, op Op) unsafe.Pointer {
	used := len(s.memory.Items)
	s.memory.Items = s.memory.Items[:used+s.stride]
	return writeEntry(s.memory.Items[used:], s.stride, thread, position, op)
}

// writeEntry returns where the entry's value goes.
func writeEntry(room []byte, stride, thread, position int, op Op) unsafe.Pointer {
	u := unsafe.Pointer(&room[0])
	*(*entry)(u) = entry{thread, position<<opBits | int(op)}
	return unsafe.Add(u, min(int(unsafe.Sizeof(entry{})), stride-1)) // as in log.value
}

// DropLog empties the log.
func (s *Store) DropLog() { s.memory.Release() }

// Logged returns how many of the phase's updates have been recorded with their threads' numbers.
func (s *Store) Logged() int { return s.entries().len() + s.outbox.numbered() }
