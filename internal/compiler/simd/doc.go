// Package simd restates a loop over threads for several threads at once. A lane is a thread, and
// runs that thread's own operations in its own order, so the bits are those of the scalar loop.
//
// # Values
//
// The body is followed statement by statement, and each value is kept in the cheapest form that
// fits. A steady one is the same in all lanes, and stays the user's own Go, moved out of the loop
// where it can be. A linear int grows by a steady stride from lane to lane, as the thread's index
// does, and stays an int: the first lane's. So does one that wraps around, in the vectors where it
// does not. Any other number is a vector, and a bool a mask.
// A struct, a small array or a complex number is its parts. Pure helpers are inlined.
//
//	s += w[p] * u[origin+p+k]
//
//	s = s.Add(rt.Float64s.Broadcast(w[p]).Mul(rt.Float64s.Load(rt.Address(u, origin+p+k))))
//
// The lanes of a loop have 32 bits if no vector needs more. Otherwise they have 64, and a smaller
// number is rounded or wrapped to its type after each operation.
//
// # Branches and loops
//
// Jumps first become flags, which leaves only ifs and loops. One with a steady test stays what
// it is. Otherwise both arms run, each under a mask, and a select joins what they have assigned.
// An arm that is costly is skipped when its mask is empty. A loop runs until its mask is.
//
//	if x < 0 { y = -x }
//
//	y2 := rt.Float64s.Select(x.Less(zero), rt.Float64s.Neg(x), y)
//
// Where there is an inner loop, the body is written for several vectors at a time. They share
// the loop's scalar work, and their sums do not wait for each other.
//
// # Failures
//
// A masked lane must not fail, and a thread that fails must do so as it would alone. So whatever
// may fail is checked first, and if the check does not pass, the scalar loop takes those threads
// from their start. That needs them to have had no effect yet, which is why stores and Puts are
// put off to the end of the body. The same way back serves a branch that calls panic or Fail,
// and an int that is too large to be divided as a float.
//
//	if j > 0 { v[k] = coef[j-1] }
//
//	if rt.Masks64.Any(taken) {
//		if !rt.Spans(len(coef), j-1, rt.Lanes64) {
//			break
//		}
//
// The scalar loop also takes the last few threads of each row. If stores cannot be put off, as when
// an inner loop updates a row, no check that differs between threads may come after them.
//
// # Attempts
//
// Some choices, such as the lanes' width and the form of a variable that a loop carries, are first
// made hopefully. When one turns out wrong, it is changed and the body is followed again.
package simd
