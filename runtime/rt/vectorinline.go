package rt

import "github.com/commopt/commopt/runtime/internal/vector"

// Generated code imports only this package. Go can inline another's function there only if it
// has inlined it here, so these two call each operation on vectors. Nothing calls them.
var _, _ = inline64, inline32

func inline64(p vector.Pointer, s *vector.Splat) {
	f, i, m := Float64s, Int64s, Masks64
	x, a := f.Load(p.Plus(8)).Add(s.Float64s()), i.Load(p).Add(s.Int64s())
	_, _ = f.All(0), i.All(0)
	x = f.Min(f.Max(f.Neg(x), f.Abs(x)), f.Broadcast(0).Add(f.LoadAll(p)))
	x = f.Floor(f.Ceil(f.Trunc(f.Round32(x.Add(f.Load32(p))))))
	x = f.FromBits32(f.Bits32(f.FromBits(f.Bits(f.FromInts(f.Ints(x))))))
	a = i.Mul(i.ShiftRight(i.ShiftLeft(a, a), a), i.Broadcast(0)).Add(i.Lanes())
	b, c := i.LoadPairs(p, 8)
	a = i.Load8(p).Add(i.Load16(p)).Add(i.Load32(p)).Add(i.LoadStrided(p, 8)).Add(i.Gather(p, a)).Add(i.Repeat(c, 2, 1))
	some := a.Greater(b)
	if m.Any(m.Not(some)) {
		f.Store(p, f.Select(some, x, x))
		f.Store32(p, x)
		i.Store(p, i.Select(some, a, b))
		i.Store8(p, a)
		i.Store16(p, a)
		i.Store32(p, a)
		i.StorePairs(p, 8, a, b)
		i.StoreStrided(p, 8, a, m.Bits(some))
	}
}

func inline32(p vector.Pointer, s *vector.Splat) {
	f, i, m := Float32s, Int32s, Masks32
	x, a := f.Load(p).Add(s.Float32s()), i.Load(p).Add(s.Int32s())
	_, _ = f.All(0), i.All(0)
	x = f.Min(f.Max(f.Neg(x), f.Abs(x)), f.Broadcast(0).Add(f.LoadAll(p)))
	x = f.FromBits(f.Bits(f.FromInts(f.Ints(x))))
	a = i.Mul(i.ShiftRight(i.ShiftLeft(a, a), a), i.Broadcast(0))
	b := i.Load8(p).Add(i.Load16(p)).Add(i.LoadStrided(p, 4)).Add(i.Repeat(a, 2, 1))
	some := a.Greater(b)
	if m.Any(m.Not(some)) {
		f.Store(p, f.Select(some, x, x))
		i.Store(p, i.Select(some, a, b))
		i.Store8(p, a)
		i.Store16(p, a)
		i.StoreStrided(p, 4, a, m.Bits(some))
	}
}
