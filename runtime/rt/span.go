package rt

import "github.com/commopt/commopt/runtime/internal/span"

// A Span is an index in closed form: a function of the thread's indices whose
// value is a set. It is valid until the next Push.
type Span struct {
	pattern *span.Pattern
	ref     span.Ref
}

// I returns the thread's first index.
func (x *Exec) I() Span { return x.axis(0) }

// J returns the thread's second index.
func (x *Exec) J() Span { return x.axis(1) }

// K returns the thread's third index.
func (x *Exec) K() Span { return x.axis(2) }

func (x *Exec) axis(n int) Span { return Span{&x.engine.Pattern, span.Ref(3 - x.engine.Dims() + n)} }

// Const returns an index that is the same for all threads.
func (x *Exec) Const(k int) Span { return x.I().with(span.Const, k) }

// Range returns the indices lo to hi inclusive.
func (x *Exec) Range(lo, hi int) Span { return x.Const(lo).To(x.Const(hi)) }

// Any returns all indices.
func (x *Exec) Any() Span { return x.Range(0, indexBits) }

func (s Span) with(op span.Op, k int) Span { return s.add(span.Node{Op: op, A: s.ref, K: k}) }

func (s Span) add(n span.Node) Span { return Span{s.pattern, s.pattern.Add(n)} }

// Plus returns s + k.
func (s Span) Plus(k int) Span { return s.with(span.Plus, k) }

// Times returns s * k.
func (s Span) Times(k int) Span { return s.with(span.Times, k) }

// Div returns s / k.
func (s Span) Div(k int) Span { return s.with(span.Div, k) }

// Mod returns s % k.
func (s Span) Mod(k int) Span { return s.with(span.Mod, k) }

// Shr returns s >> k.
func (s Span) Shr(k int) Span { return s.with(span.Shr, k) }

// Xor returns s ^ k.
func (s Span) Xor(k int) Span { return s.with(span.Xor, k) }

// And returns s & k.
func (s Span) And(k int) Span { return s.with(span.And, k) }

// Or returns s | k.
func (s Span) Or(k int) Span { return s.with(span.Or, k) }

// Min returns min(s, k).
func (s Span) Min(k int) Span { return s.with(span.Min, k) }

// Max returns max(s, k).
func (s Span) Max(k int) Span { return s.with(span.Max, k) }

// Add returns the sums of a value of s and one of t.
func (s Span) Add(t Span) Span { return s.add(span.Node{Op: span.Sum, A: s.ref, B: t.ref}) }

// To returns the indices s to t inclusive.
func (s Span) To(t Span) Span { return s.add(span.Node{Op: span.Between, A: s.ref, B: t.ref}) }

// A Test compares a Span with a number.
type Test struct{ node span.Node }

// Below returns s < k.
func (s Span) Below(k int) Test { return Test{span.Node{Op: span.IfBelow, A: s.ref, K: k}} }

// Above returns s > k.
func (s Span) Above(k int) Test { return Test{span.Node{Op: span.IfAbove, A: s.ref, K: k}} }

// Is returns s == k.
func (s Span) Is(k int) Test { return Test{span.Node{Op: span.IfEqual, A: s.ref, K: k}} }

// If returns then where t holds, and otherwise elsewhere.
func If(t Test, then, otherwise Span) Span {
	t.node.B, t.node.C = then.ref, otherwise.ref
	return then.add(t.node)
}

// When returns s where t holds, and no index elsewhere.
func (s Span) When(t Test) Span { return If(t, s, Span{s.pattern, span.None}) }

// Unless returns s where t does not hold, and no index elsewhere.
func (s Span) Unless(t Test) Span { return If(t, Span{s.pattern, span.None}, s) }
