package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Layers is the name of the optimization, which is part of the sweep.
const Layers = "layers"

// mostSites bounds the lanes that a flux takes, and the memory of its layers.
const mostSites = 32

// A flux is the Adds through one outbox, each of which is a site with a place of its own in the pattern.
// On a cyclic layout the runtime keeps each in a layer, and adds those up in the threads' order:
//
//	par.Add(v.At(i+1), f); par.Add(v.At(i), -f); par.Add(v.At(i), g)
//
//	vOut := rt.Updates(x, v, rt.Adds, rt.Private, 0, 1, 2)
type flux struct {
	open  *loop.Stmt // the outbox
	sites []*loop.Expr
}

// findFluxes numbers their sites.
func (s *sweeper) findFluxes() (all []flux) {
	for _, open := range s.loop.Head {
		f, reads := flux{open: open}, []int(nil)
		for _, post := range s.onceEach(open.Lhs[0].Var()) {
			e := post.Rhs[0]
			site, a := *e.Args[1], *e.Args[1].Op.(loop.Halo).Access
			read := s.reachNumber(a.Transfer, a.Forms)
			if slices.Contains(reads, read) {
				read = len(s.file.reaches[a.Transfer])
				s.file.reaches[a.Transfer] = append(s.file.reaches[a.Transfer], a.Forms)
			}
			site.Op, s.sites[&a] = loop.Halo{Access: &a}, read
			post.Rhs[0], f.sites, reads = e.With(e.Args[0], &site, e.Args[2]), append(f.sites, &site), append(reads, read)
		}
		all = append(all, f)
	}
	return all
}

// declare tells an outbox the order of its sites, if all have got lanes.
func (s *sweeper) declare(f flux) {
	call := slices.Clone(f.open.Rhs[0].Args)
	for _, site := range f.sites {
		l, _ := s.laneOf(site)
		if call = append(call, loop.Number(l.read)); !slices.Contains(s.lanes, l) {
			return
		}
	}
	if f.sites != nil {
		f.open.Rhs[0] = f.open.Rhs[0].With(call...)
		s.file.note(s.plan, Note{Optimization: Layers, Pos: f.sites[0].Op.(loop.Halo).Pos, Text: "needs no log on a cyclic layout either"})
	}
}

// onceEach returns the updates through an outbox, if all are Adds whose lanes are slices, outside any inner loop.
func (s *sweeper) onceEach(outbox *loop.Var) (posts []*loop.Stmt) {
	uses := func(stmt *loop.Stmt) bool {
		e, _ := postOf(stmt)
		return e != nil && outbox != nil && e.Args[0].Var() == outbox
	}
	unfit := loop.Any(s.threads.Body, func(stmt *loop.Stmt) bool {
		if !uses(stmt) {
			return (stmt.Kind == loop.For || stmt.Kind == loop.Range) && loop.Any([]*loop.Stmt{stmt}, uses)
		}
		e, a := postOf(stmt)
		if posts = append(posts, stmt); a.Op != ir.Add || a.Component != "" || !loop.Is[loop.Halo](e.Args[1]) {
			return true
		}
		l, _ := s.laneOf(e.Args[1])
		return l.window
	})
	if unfit || posts == nil || len(posts) > mostSites || s.isMadeElsewhere(posts[0]) || slices.Contains(s.file.Disabled, Layers) {
		return nil
	}
	return posts
}

// isMadeElsewhere reports whether another loop makes updates of the same transfer.
func (s *sweeper) isMadeElsewhere(post *loop.Stmt) bool {
	_, own := postOf(post)
	return slices.ContainsFunc(s.nests(), func(n nest) bool {
		return n.loop != s.loop && loop.Any(n.threads.Body, func(stmt *loop.Stmt) bool {
			_, a := postOf(stmt)
			return a != nil && a.Transfer == own.Transfer
		})
	})
}
