package rt

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/par"
)

// A Panic is one that waits while its thread makes deferred calls. A nil *Panic is none.
type Panic struct {
	cause *callsite.Panic // nil once it is recovered
}

// Try calls f, and returns its panic.
func Try(f func()) (p *Panic) {
	defer func() {
		if value := recover(); value != nil {
			p = &Panic{callsite.Stopped(value)}
		}
	}()
	f()
	return nil
}

// Caught reports whether there has been a panic.
func (p *Panic) Caught() bool { return p != nil }

func (p *Panic) pending() bool { return p != nil && p.cause != nil }

// Recover is recover, for a deferred function that has been inlined.
func (p *Panic) Recover() (value any) {
	if p.pending() {
		value, p.cause = p.cause.Value, nil
	}
	return value
}

// Resume goes on with the panic, unless it has been recovered.
func (p *Panic) Resume() {
	if p.pending() {
		panic(p.cause)
	}
}

// Raise is Resume with the panic's own value, for the function that is given to During.
func (p *Panic) Raise() {
	if p.pending() {
		panic(p.cause.Value)
	}
}

// During calls f, which defers a call and then calls Raise. It returns the panic that the
// call leaves: none, p or a new one.
func (p *Panic) During(f func()) *Panic {
	left := Try(f)
	if left == nil || !p.pending() {
		return left
	}
	stack := left.cause.Stack()
	top := slices.IndexFunc(stack, func(f callsite.Frame) bool { return f.Function == "runtime.gopanic" })
	if strings.HasSuffix(stack[top+1].Function, "/rt.(*Panic).Raise") {
		return p
	}
	return left
}

// Check returns the panic that an access to an element would meet.
func Check[T any](a *par.Array[T], i int) *Panic {
	return check((**engine.Share)(unsafe.Pointer(a)), 0, 0, i)
}

// Check2 is Check in two dimensions.
func Check2[T any](a *par.Array2[T], i, j int) *Panic {
	return check((**engine.Share)(unsafe.Pointer(a)), 0, i, j)
}

// Check3 is Check in three dimensions.
func Check3[T any](a *par.Array3[T], i, j, k int) *Panic {
	return check((**engine.Share)(unsafe.Pointer(a)), i, j, k)
}

// CheckRow is Check for a row.
func CheckRow[T any](l *par.Lists[T], i int) *Panic {
	return check((**engine.Share)(unsafe.Pointer(l)), 0, 0, i)
}

// CheckElem is Check for what At has returned. It relies on the layout of a par.Elem.
func CheckElem[T any](e par.Elem[T]) *Panic {
	at := (*struct {
		share   *engine.Share
		i, j, k int
	})(unsafe.Pointer(&e))
	return check(&at.share, at.i, at.j, at.k)
}

// check relies, as shareIn does, on a container being a pointer to its store.
func check(container **engine.Share, i, j, k int) *Panic {
	if container != nil && *container != nil && (*container).Has(i, j, k) {
		return nil
	}
	return miss(container, i, j, k)
}

func miss(container **engine.Share, i, j, k int) *Panic {
	if container != nil && *container != nil {
		return &Panic{callsite.Stopped((*container).OutOfRange(i, j, k))}
	}
	return Try(func() { (*container).Position(i, j, k) })
}

// Pushed returns a stack with one more item.
func Pushed[T any](stack []T, item T) []T { return append(stack, item) }

// Top returns the last item of a stack.
func Top[T any](stack []T) T { return stack[len(stack)-1] }

// Popped returns a stack without its last item.
func Popped[T any](stack []T) []T { return stack[:len(stack)-1] }
