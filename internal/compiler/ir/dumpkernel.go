package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Dump returns k as text, in the manner of the function [Dump]. It shows the steps
// once there are any, and the body until then. The transfers come last.
func (k *Kernel) Dump() string {
	d := &dumper{index: k.Index}
	d.line("kernel(%s)", join(k.params(), d.variable))
	d.under(indent, func() {
		d.entry(k)
		if k.Stage >= Cut {
			d.steps(k.Steps)
		} else {
			d.list(k.Body)
		}
		d.omissions(k)
	})
	// An inspector may mention further transfers.
	for n := 0; n < len(d.transfers); n++ {
		d.describe(d.transfers[n])
	}
	return d.out.String()
}

func (d *dumper) lineIf(holds bool, format string, args ...any) {
	if holds {
		d.line(format, args...)
	}
}

func arrayName(a *Array) string { return a.Name }

// entry writes what happens before the first thread runs.
func (d *dumper) entry(k *Kernel) {
	for _, declaration := range k.Types {
		d.line("%s", declaration)
	}
	d.list(k.Prologue)
	for _, test := range k.Assumed {
		d.line("assume %s", d.expr(test))
	}
	for _, g := range k.Guards {
		d.line("guard %s(%s)", g.Test, join(g.Arrays, arrayName))
	}
	d.lineIf(k.Votes, "vote on the guards")
	d.lineIf(len(k.Agreed) > 0, "compare %s between ranks", d.exprs(k.Agreed))
	d.lineIf(len(k.Spilled) > 0, "spill %s", join(k.Spilled, d.variable))
	d.lineIf(k.ReusesScratch, "reuse scratch memory")
}

func (d *dumper) steps(steps []*Step) {
	for _, s := range steps {
		switch s.Kind {
		case Threads:
			d.loop("threads", s.Loop)
		case Request:
			d.line("request %s", d.transfer(s.Transfer))
		case Wait:
			d.line("wait %s", d.transfer(s.Transfer))
		case EndPhase:
			d.line("end phase")
			d.lineIf(s.MayBeLast, "stop if all threads have returned")
		case Once:
			d.list([]*Stmt{s.Stmt})
		case Control:
			d.line("%s", d.header(s.Stmt))
		case Phases:
			d.line("while threads live")
		}
		d.under(indent, func() { d.steps(s.Steps) })
		d.lineIf(len(s.Else) > 0, "else")
		d.under(indent, func() { d.steps(s.Else) })
		if s.Kind == Control {
			d.section("after each trip", s.Stmt.Post)
		}
	}
}

func (d *dumper) write(w Write) string {
	if len(w.Rivals) > 0 {
		return w.Array.Name + " (may alias " + join(w.Rivals, arrayName) + ")"
	}
	return w.Array.Name
}

// remarks is a list of what holds of something.
type remarks []string

func (r *remarks) add(holds bool, text string) {
	if holds {
		*r = append(*r, text)
	}
}

// after returns a heading with the remarks, if any.
func (r remarks) after(heading string) string {
	if len(r) == 0 {
		return heading
	}
	return heading + ": " + strings.Join(r, "; ")
}

func (d *dumper) loop(heading string, l *Loop) {
	var r remarks
	r.add(len(l.Writes) > 0, "write "+join(l.Writes, d.write))
	r.add(len(l.Split) > 0, "split by "+join(l.Split, d.transfer))
	r.add(len(l.Late) > 0, "wait inside for "+join(l.Late, d.transfer))
	r.add(l.SkipsEnded, "skip those that have returned")
	r.add(l.MarksEnded, "mark those that return")
	d.line("%s", r.after(heading))
	d.under(indent, func() {
		d.list(l.Body)
		for n, state := range l.States {
			d.section(fmt.Sprint("state ", n), state)
		}
	})
	d.section("instead, if the inspector of "+join(l.Budgeted, d.transfer)+" gives up", l.Indexed)
}

// transfer returns the name of t, which will be described. Until it has a tag, that is a letter.
func (d *dumper) transfer(t *Transfer) string {
	if !slices.Contains(d.transfers, t) {
		d.transfers = append(d.transfers, t)
	}
	if t.Tag == 0 {
		return fmt.Sprintf("arc %c", 'A'+slices.Index(d.transfers, t))
	}
	return fmt.Sprint("arc ", t.Tag)
}

func (d *dumper) describe(t *Transfer) {
	var r remarks
	r.add(t.Strategy != "", t.Strategy)
	r.add(t.Array == nil, "its array is not known")
	r.add(t.Bounded, "bounded by the forms")
	r.add(t.Fenced, "fenced")
	r.add(t.Budgeted, "budgeted")
	if t.Outbox != nil {
		r.add(true, "outbox for "+d.write(*t.Outbox))
	}
	d.line("%s", r.after(d.transfer(t)))
	d.under(indent, func() {
		for _, sink := range t.Sinks {
			d.access(d.expr(sink), sink.AsAccess())
		}
		if key := t.Key; key != nil {
			d.line("key: values (%s), contents (%s)", d.exprs(key.Values), join(key.Contents, arrayName))
		}
		if t.Inspector != nil {
			d.loop("inspector", t.Inspector)
		}
	})
}

var routeNames = [...]string{Logged: "logged", Own: "own", Closed: "closed", Streamed: "streamed", Awaited: "awaited", InRows: "in rows"}

func (d *dumper) access(name string, a *Access) {
	var r remarks
	if a.Transfer == nil {
		r.add(true, "array "+a.Array.Name)
	}
	r.add(a.Route != Logged || a.Transfer != nil, routeNames[a.Route])
	r.add(a.Forms != nil, "form "+join(a.Forms, d.form))
	r.add(a.Offsets != nil, "offset "+d.exprs(a.Offsets))
	r.add(a.Checked, "conditional")
	r.add(a.Seen && !a.InView, "sees the thread's updates")
	r.add(a.InView, "sees the thread's view")
	if a.Region != nil {
		r.add(true, "region at "+join(a.Region.Keys, d.form))
	}
	d.line("%s", r.after(name))
}

func (d *dumper) form(f *Form) string {
	switch {
	case f == nil:
		return "?"
	case f.Op == Axis:
		return d.variable(d.index[f.N])
	case f.Op == Uniform:
		return d.expr(f.K)
	case f.Op == Nowhere:
		return "nowhere"
	case f.Op == Anywhere:
		return "anywhere"
	case f.IsChoice():
		return fmt.Sprintf("if(%s(%s, %s), %s, %s)", f.Op, d.form(f.A), d.expr(f.K), d.form(f.B), d.form(f.C))
	case f.K != nil:
		return fmt.Sprintf("%s(%s, %s)", f.Op, d.form(f.A), d.expr(f.K))
	}
	return fmt.Sprintf("%s(%s, %s)", f.Op, d.form(f.A), d.form(f.B))
}

func (d *dumper) omissions(k *Kernel) {
	note := func(n Node, text string) {
		if conditions, known := k.SafeIf[n]; known && len(conditions) > 0 {
			d.line("%s cannot panic if %s", text, d.exprs(conditions))
		} else if known {
			d.line("%s cannot panic", text)
		}
	}
	EachStep(k.Steps, func(step *Step) {
		if step.Kind == Threads {
			Each(step.Loop.Body, func(s *Stmt) {
				note(s, d.header(s))
				s.EachExpr(func(e *Expr) { note(e, d.expr(e)) })
			})
		}
	})
}
