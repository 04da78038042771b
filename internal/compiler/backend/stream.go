package backend

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A streamed read takes its values in the order in which the inspector asked for them,
// from a table and by a list of slots. Its cursor is a plain variable, so that it stays
// in a register, and the statement around the read moves it:
//
//	s += Reply(aReplies)
//
//	if aNext+1 > len(aSlots) {
//		aSlots = aReplies.More(0, aNext, 1)
//	}
//	s += rt.Look(aTable, aSlots[aNext])
//	aNext++
//
// A loop over a row takes the slots of all its trips at once.

var slotsType = types.NewSlice(types.Typ[types.Uint32])

type cursor struct {
	*ir.Access
	replies, table, slots, next *loop.Expr
}

type streamer struct {
	*kernel
	nest
	cursors map[*ir.Access]*cursor
}

func stream(k *kernel) {
	for _, n := range k.nests() {
		s := &streamer{k, n, make(map[*ir.Access]*cursor)}
		n.threads.Body = loop.Replace(n.threads.Body, s.takeRow)
		n.threads.Body = loop.Replace(n.threads.Body, s.takeEach)
	}
}

func (s *streamer) cursor(a *ir.Access, replies *loop.Expr) *cursor {
	if s.cursors[a] == nil {
		variable := func(t types.Type, name string) *loop.Expr { return loop.NewVar(t, s.base(a.Array)+name).Ref() }
		c := &cursor{a, replies, variable(types.NewSlice(valueType(a)), "Table"), variable(slotsType, "Slots"), variable(loop.Int, "Next")}
		s.cursors[a], s.loop.Head = c, append(s.loop.Head,
			&loop.Stmt{Kind: loop.Assign, Token: token.DEFINE, Lhs: []*loop.Expr{c.table, c.slots}, Rhs: []*loop.Expr{replies.Method("Stream", nil, loop.Number(a.Ordinal))}},
			loop.Define(c.next.Var(), loop.Number(0)))
	}
	return s.cursors[a]
}

// fetch returns the statement that sees to it that there are n more slots.
func (s *streamer) fetch(c *cursor, n *loop.Expr) *loop.Stmt {
	short := loop.Operation(loop.Operation(c.next, token.ADD, n), token.GTR, s.values.length(c.slots))
	return loop.When(short, loop.Assignment(c.slots, token.ASSIGN, c.replies.Method("More", slotsType, loop.Number(c.Ordinal), c.next, n)))
}

// look returns a reply. It is out of range, and so panics, where the inspector has failed.
func (s *streamer) look(c *cursor, slots, at *loop.Expr) *loop.Expr {
	return s.call("Look", valueType(c.Access), c.table, loop.New(loop.Index{}, slotsType.Elem(), slots, at))
}

func (s *streamer) takeEach(stmt *loop.Stmt) []*loop.Stmt {
	var before, after []*loop.Stmt
	// The cursor moves first if the statement has others inside it, or may not return.
	first := stmt.Kind != loop.Assign && stmt.Kind != loop.Eval || stmt.HasExpr(func(e *loop.Expr) bool { return e.Effects&ir.Raises != 0 })
	stmt.Rewrite(func(e *loop.Expr) *loop.Expr {
		read, ok := e.Op.(loop.Reply)
		if !ok {
			return e
		}
		c := s.cursor(read.Access, e.Args[0])
		at, advance := c.next, loop.Assignment(c.next, token.INC)
		if before = append(before, s.fetch(c, loop.Number(1))); first {
			at, before = loop.Operation(at, token.SUB, loop.Number(1)), append(before, advance)
		} else {
			after = append(after, advance)
		}
		return s.look(c, c.slots, at)
	})
	return slices.Concat(before, []*loop.Stmt{stmt}, after)
}

// nameRow gives the slice that a Range goes over a variable, and returns its definition.
func nameRow(over *loop.Stmt) *loop.Stmt {
	definition := loop.Define(loop.NewVar(over.Rhs[0].Type, "row", "entries"), over.Rhs[0]).At(over.Pos)
	definition.Comments, over.Comments, over.Rhs[0] = over.Comments, nil, definition.Lhs[0]
	return definition
}

func (s *streamer) takeRow(over *loop.Stmt) []*loop.Stmt {
	if over.Row == nil {
		return []*loop.Stmt{over}
	}
	list, trip := []*loop.Stmt{nameRow(over)}, countTrips(over)
	count := s.values.length(over.Rhs[0])
	var advances []*loop.Stmt
	var fetched []*cursor
	take := func(a *ir.Access, replies *loop.Expr, of func(*cursor) *loop.Expr, name string) (*cursor, *loop.Expr) {
		c := s.cursor(a, replies)
		if !slices.Contains(fetched, c) {
			fetched, list = append(fetched, c), append(list, s.fetch(c, count))
			advances = append(advances, loop.Assignment(c.next, token.ADD_ASSIGN, count))
		}
		return c, loop.Hoist(&list, s.call("Take", of(c).Type, of(c), c.next, count), name)
	}
	loop.Each(over.Body, func(inner *loop.Stmt) {
		inner.Rewrite(func(e *loop.Expr) *loop.Expr {
			if read, ok := e.Op.(loop.Reply); ok && slices.Contains(over.Row.Reads, read.Access) {
				c, slots := take(read.Access, e.Args[0], func(c *cursor) *loop.Expr { return c.slots }, s.base(read.Array)+"Row")
				return s.look(c, slots, trip)
			} else if kept, ok := e.Op.(loop.Kept); ok && kept.Access == over.Row.Reads[0] {
				all := s.once(s.call("Kept["+over.Row.KeptType+"]", types.NewSlice(e.Type), e.Args[0], loop.Number(kept.Ordinal)), "kept")
				_, values := take(kept.Access, e.Args[0], func(*cursor) *loop.Expr { return all }, "keptRow")
				return loop.New(loop.Index{}, e.Type, values, trip).Doing(ir.Varies)
			}
			return e
		})
	})
	return slices.Concat(list, advances, []*loop.Stmt{over})
}

// countTrips returns a variable that counts those of a Range, and that nothing else changes.
func countTrips(over *loop.Stmt) *loop.Expr {
	if len(over.Lhs) > 0 && over.Lhs[0].Var() != nil && !over.Lhs[0].Var().Changes() {
		return over.Lhs[0]
	}
	trip := loop.NewVar(loop.Int, "m", "trip").Ref()
	if len(over.Lhs) == 0 {
		over.Lhs = []*loop.Expr{trip}
	} else if users := over.Lhs[0].Var(); users != nil {
		over.Body = slices.Insert(over.Body, 0, loop.Define(users, trip))
	}
	over.Lhs[0] = trip
	return trip
}
