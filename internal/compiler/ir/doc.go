// Package ir is the block IR, the form in which a block passes from lowering, through
// the passes that plan its communication, to the back end: Go statements with helpers
// inlined, every variable distinct, and every access to distributed data marked.
//
// An [Expr] is a typed tree, with a [Kind] for each construct that a pass reasons about.
// The rest of Go is Opaque: operands and effects, inside text that no pass reads. The
// passes fill in each [Access], and cut the body of a [Kernel] into steps. For
//
//	par.For(d, func(i int) { v.Set(i, 2*u.Get(i-1)) })
//
// [Kernel.Dump] ends up showing
//
//	kernel(i)
//	    guard Exists(u)
//	    guard Covers(v)
//	    request arc 1
//	    threads: write v (may alias u); split by arc 1; wait inside for arc 1
//	        v.Set(i, 2*u.Get(i-1))
//	            | v.Set: array v; own; form i; offset 0
//	arc 1: push
//	    u.Get(i-1): closed; form Plus(i, -1); offset -1
//
// [Kernel.Verify] checks what each pass may rely on.
package ir
