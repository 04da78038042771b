package callsite

import "runtime"

// A Panic is one that has been stopped, and still knows where it came from.
type Panic struct {
	Value any
	pcs   []uintptr
}

// Stopped returns the panic whose value a deferred call has just recovered.
// If that value is a Panic, it has been stopped before.
func Stopped(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	var pcs [32]uintptr
	return &Panic{value, append([]uintptr(nil), pcs[:runtime.Callers(2, pcs[:])]...)}
}

// Stack returns the calls that were under way.
func (p *Panic) Stack() Stack { return At(p.pcs) }
