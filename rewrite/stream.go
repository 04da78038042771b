package rewrite

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A stream is the names of a streamed read's values. Its cursor is a plain
// variable, so that it stays in a register, and the statement around the read moves it.
type stream struct{ table, slots, next, more string }

// fetch returns the statement that sees to it that there are n more slots.
func (e *emitter) fetch(s stream, n string) string {
	return fmt.Sprintf("if %s+%s > %s {\n%s = %s%[1]s, %[2]s)\n}\n", s.next, n, e.length(s.slots), s.slots, s.more)
}

func (e *emitter) length(slice string) string { return e.kernel.Len + "(" + slice + ")" }

func isStreamed(x *ir.Expr) bool { return x.Kind == ir.Touch && x.Access.Route == ir.Streamed }

func (e *emitter) openStream(a *ir.Access) stream {
	w, base := e.loop, e.base(a.Array)
	s := stream{e.fresh(base + "Table"), e.fresh(base + "Slots"), e.fresh(base + "Next"), fmt.Sprintf("%s.More(%d, ", e.handles[a.Transfer], a.Ordinal)}
	w.outer = append(w.outer, fmt.Sprintf("%s, %s := %s.Stream(%d)\n%s := 0\n", s.table, s.slots, e.handles[a.Transfer], a.Ordinal, s.next))
	return s
}

// budgeted writes a loop twice: with streams, and with indices for when an inspector has given up.
func (e *emitter) budgeted(w *loopWriter) string {
	var tests []string
	for _, t := range w.Budgeted {
		tests = append(tests, e.handles[t]+".Inspected()")
	}
	streamed := e.overRuns(w, e.exec+".Runs()", w.Body)
	w.indexed = true
	return fmt.Sprintf("if %s {\n%s} else {\n%s}\n", strings.Join(tests, " && "), streamed, e.overRuns(w, e.exec+".Runs()", w.Indexed))
}

// streamed returns the next of the values that an inspector asked for.
func (e *emitter) streamed(x *ir.Expr) string {
	a, w := x.Access, e.loop
	if w.indexed && x.IsBudgeted() {
		cursor := e.fresh(e.base(a.Array) + "Cursor")
		w.mayFail, w.outer = true, append(w.outer, fmt.Sprintf("%s := %s.Cursor(%d)\n", cursor, e.handles[a.Transfer], a.Ordinal))
		return fmt.Sprintf("%s.Get%s(%s)", cursor, suffix(a.Dims), e.exprs(x.Indices()))
	}
	for _, row := range e.rows {
		if slices.Contains(row.Reads, a) {
			return e.inRow(row, a)
		}
	}
	s := e.openStream(a)
	e.fetches += e.fetch(s, "1")
	if e.advances += s.next + "++\n"; e.advancesFirst {
		s.next += "-1"
	}
	return fmt.Sprintf("%s.Look(%s, %s[%s])", e.rt, s.table, s.slots, s.next)
}

// advancing returns some text, and what the streams in it need before and after
// it. Their cursors move first if the text is not a whole statement that returns.
func (e *emitter) advancing(first bool, write func() string) (before, text, after string) {
	e.fetches, e.advances, e.advancesFirst = "", "", first
	if text = write(); first {
		return e.fetches + e.advances, text, ""
	}
	return e.fetches, text, e.advances
}

// A rowWriter collects what a loop over a row takes from its streams at once.
type rowWriter struct {
	*ir.RowLoop
	row, trip string
	streams   map[*ir.Access]stream
	cuts      string
	advances  string
	kept      string
}

func (e *emitter) beginRow(s *ir.Stmt) *rowWriter {
	r := &rowWriter{RowLoop: s.Row, row: e.fresh("row", "entries"), streams: make(map[*ir.Access]stream)}
	if len(s.Lhs) > 0 && s.Lhs[0].Var != nil && !s.Lhs[0].Var.Mutated && !s.Lhs[0].Var.Escapes && !e.spilled(s.Lhs[0].Var) {
		r.trip = e.of(s.Lhs[0].Var)
	} else {
		r.trip = e.fresh("m", "trip")
	}
	e.rows = append(e.rows, r)
	return r
}

func (e *emitter) rowStream(r *rowWriter, a *ir.Access) stream {
	if _, ok := r.streams[a]; !ok {
		r.streams[a] = e.openStream(a)
		r.cuts += e.fetch(r.streams[a], e.length(r.row))
		r.advances += fmt.Sprintf("%s += %s\n", r.streams[a].next, e.length(r.row))
	}
	return r.streams[a]
}

func (e *emitter) inRow(r *rowWriter, a *ir.Access) string {
	table, slots := e.rowSlots(r, a)
	return fmt.Sprintf("%s.Look(%s, %s[%s])", e.rt, table, slots, r.trip)
}

func (e *emitter) rowSlots(r *rowWriter, a *ir.Access) (table, slots string) {
	s, slots := e.rowStream(r, a), e.fresh(e.base(a.Array)+"Row")
	r.cuts += fmt.Sprintf("%s := %s.Take(%s, %s, %s)\n", slots, e.rt, s.slots, s.next, e.length(r.row))
	return s.table, slots
}

// isDot reports whether all that a loop does is to add the product of its kept field and its read to a variable.
func isDot(s *ir.Stmt) bool {
	if s.Row == nil || s.Row.Kept == nil || len(s.Row.Reads) != 1 || len(s.Body) != 1 || s.Body[0].Op != token.ADD_ASSIGN || s.Body[0].Lhs[0].Var == nil {
		return false
	}
	sum, term := s.Body[0].Lhs[0].Var, s.Body[0].Rhs[0]
	if term.Kind == ir.Convert && types.Identical(term.Type, term.Args[0].Type) {
		term = term.Args[0]
	}
	return term.Kind == ir.Binary && term.Op == token.MUL && ir.IsBasic(term.Type, types.IsFloat) &&
		slices.Contains(term.Args, s.Row.Kept) && slices.ContainsFunc(term.Args, isStreamed) &&
		!slices.ContainsFunc(s.Lhs, func(target *ir.Expr) bool { return target.Var == sum })
}

// dot writes such a loop as a call.
func (e *emitter) dot(s *ir.Stmt) string {
	r := e.beginRow(s)
	read := r.Reads[0]
	dots, sum := e.fresh(e.base(read.Array)+"Dots"), e.expr(s.Body[0].Lhs[0])
	e.loop.outer = append(e.loop.outer, fmt.Sprintf("%s := %s.DotsOf(%s, %d)\n", dots, e.rt, e.handles[read.Transfer], read.Ordinal))
	before, _, _ := e.endRow(r, s, "")
	return fmt.Sprintf("%s%s = %s.Add(%[2]s, %[4]s)\n", before, sum, dots, e.length(r.row))
}

// keptField returns the text of a field that a schedule has kept, or "".
func (e *emitter) keptField(x *ir.Expr) string {
	for _, r := range e.rows {
		if r.Kept == nil || x.Object != r.Kept.Object || x.Args[0].Var != r.Kept.Args[0].Var {
			continue
		}
		if read := r.Reads[0]; r.kept == "" {
			s, all := e.rowStream(r, read), e.fresh("kept")
			r.kept = e.fresh("keptRow")
			e.loop.outer = append(e.loop.outer, fmt.Sprintf("%s := %s.Kept[%s](%s, %d)\n", all, e.rt, r.KeptType, e.handles[read.Transfer], read.Ordinal))
			r.cuts += fmt.Sprintf("%s := %s.Take(%s, %s, %s)\n", r.kept, e.rt, all, s.next, e.length(r.row))
		}
		return fmt.Sprintf("%s[%s]", r.kept, r.trip)
	}
	return ""
}

// endRow returns what goes before a loop over a row, its header, and its body.
func (e *emitter) endRow(r *rowWriter, s *ir.Stmt, inside string) (before, head, body string) {
	e.rows = e.rows[:len(e.rows)-1]
	targets := r.trip
	for k, target := range s.Lhs {
		if target.Var == nil {
			continue
		}
		switch used, silencer := e.use(target.Var); {
		case !used, e.of(target.Var) == r.trip:
		case k == 0:
			inside = e.of(target.Var) + " := " + r.trip + "\n" + silencer + inside
		default:
			targets, inside = targets+", "+e.of(target.Var), silencer+inside
		}
	}
	fetches, row, advances := e.advancing(false, func() string { return e.unclipped(s.Rhs[0]) })
	before = fetches + e.preamble(s) + r.row + " := " + row + "\n" + advances + r.cuts + r.advances
	return before, fmt.Sprintf("for %s := range %s", targets, r.row), inside
}
