package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/loop"
)

const bundles = "bundle"

// bundlePushes has pushes that follow each other share their messages:
//
//	x.Bundle()
//	hyHalo := rt.Push(x, 6, hy, ...)
//	hxHalo := rt.Push(x, 8, hx, ...)
//	x.Send()
//
// The runtime adds those of later blocks by itself.
func bundlePushes(k *kernel) {
	if at := slices.IndexFunc(k.Body, func(s *loop.Stmt) bool { return arraysPushed(s) > 0 }); at >= 0 && k.plan.Chaining != nil {
		k.note(k.Body[at].Pos, "may share its messages with other blocks of the step")
	}
	k.Body = k.bundled(k.Body)
	loop.Each(k.Body, func(s *loop.Stmt) { s.Body, s.Else = k.bundled(s.Body), k.bundled(s.Else) })
}

func (k *kernel) bundled(list []*loop.Stmt) []*loop.Stmt {
	for lo := 0; lo < len(list); lo++ {
		hi, arrays := lo, 0
		for ; hi < len(list) && arraysPushed(list[hi]) > 0; hi++ {
			arrays += arraysPushed(list[hi])
		}
		if arrays > 1 {
			k.note(list[lo].Pos, "sends a neighbour the halos of several arrays in one message")
			list = slices.Concat(list[:lo], []*loop.Stmt{loop.Do(k.exec.Method("Bundle", nil))}, list[lo:hi], []*loop.Stmt{loop.Do(k.exec.Method("Send", nil))}, list[hi:])
			lo = hi + 1
		}
	}
	return list
}

// arraysPushed takes a slice of arrays for two.
func arraysPushed(s *loop.Stmt) int {
	if s.Kind != loop.Assign && s.Kind != loop.Eval || len(s.Rhs) != 1 || !loop.Is[loop.Call](s.Rhs[0]) {
		return 0
	}
	callee, _ := s.Rhs[0].Args[0].Op.(loop.Runtime)
	return 1 + slices.Index([]string{"Push", "PushAll"}, callee.Name)
}
