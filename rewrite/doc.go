// Package rewrite prints a plan as Go source. It decides nothing: the back end has left
// only statements that Go has, with their final names.
//
// # A block
//
// A call of par.For becomes a call of rt.Block that has the original body, for
// the other modes and for a failed guard, and then the compiled code:
//
//	par.For(d, func(i int) { v.Set(i, u.Get(i-1)) })
//
//	rt.Block(rt.Tags("m"), d, func(i int) { v.Set(i, u.Get(i-1)) }, func(x *rt.Exec) {
//		if !x.Start(rt.Exists(x, u), rt.Covers(x, v)) {
//			return
//		}
//		uHalo := rt.Push(x, 1, u, rt.At(x.I().Plus(-1)))
//		...
//	})
//
// A block that may be put off becomes a call of rt.Link, whose code hands all after its guards
// to Exec.Chain. The functions around it get an rt.Chain, which says where that is allowed.
//
// The file ends with a call of rt.RefuseFusing, which stops the program at its
// start if the compiler has fused multiplies and adds in this package.
//
// # Older files
//
// Generated code, and a helper that is inlined, may need a newer Go than the
// file's. A build constraint then raises the file's version. Before Go 1.22 all
// iterations of a loop share its variables, so a loop where that can show has
// them declared ahead. A range clause's types may have no name in the file, and
// an outer loop that runs once declares them:
//
//	for i := 0; i < n; i++ { f(&i) }
//	for k, v := range g() { f(&v) }
//
//	{
//		i := 0
//		for ; i < n; i++ { f(&i) }
//	}
//	{
//		ranged := g()
//		for k, v := range ranged {
//			for k, v = range ranged { f(&v) }
//			break
//		}
//	}
//
// Over a channel, the inner loop starts with the element that the outer one took.
//
// # Lines
//
// Every statement is marked with the line it comes from. A generated one that has
// none takes that of the statement around it, or else its block's. An accessor takes
// that of what it stands for. After formatting, the marks are dropped, and a //line
// directive goes wherever the compiler would count wrong. It leaves the file out if that
// stays the same:
//
//	//line :12:1
//		for ; k < n; k++ {
//	//line :13:1
//			vs[k] = 2 * us[k]
//
// Where a helper that has been inlined may fail, the file's path makes a detour that names
// the calls: see InlinedCall in package ir. The compiler of Go 1.27 would cut a detour
// short, so for it the path ends with the calls.
package rewrite
