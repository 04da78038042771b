package ir

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// Dump returns statements as text for people and for tests. Indentation stands for
// braces, a second variable named x is x#2, and a line that starts with | tells
// more about an expression in the statement above it.
func Dump(list []*Stmt) string {
	d := new(dumper)
	d.list(list)
	return d.out.String()
}

type dumper struct {
	out       strings.Builder
	indent    string
	names     map[any]string // of variables and labels
	taken     map[string]int
	index     []*Var
	transfers []*Transfer // in the order of their first mention
}

func (d *dumper) line(format string, args ...any) {
	d.out.WriteString(strings.TrimRight(d.indent+fmt.Sprintf(format, args...), " ") + "\n")
}

// under runs write with a prefix on its lines.
func (d *dumper) under(prefix string, write func()) {
	outer := d.indent
	d.indent += prefix
	write()
	d.indent = outer
}

const indent = "    "

// section writes a heading over a list, unless that is empty.
func (d *dumper) section(heading string, list []*Stmt) {
	if len(list) > 0 {
		d.line("%s", heading)
		d.under(indent, func() { d.list(list) })
	}
}

func (d *dumper) unique(of any, name string) string {
	if d.names == nil {
		d.names, d.taken = make(map[any]string), make(map[string]int)
	}
	if d.names[of] == "" {
		d.taken[name]++
		if d.names[of] = name; d.taken[name] > 1 {
			d.names[of] = fmt.Sprintf("%s#%d", name, d.taken[name])
		}
	}
	return d.names[of]
}

func (d *dumper) variable(v *Var) string { return d.unique(v, v.Name) }

func (d *dumper) label(l *Label) string { return d.unique(l, "@"+l.Name) }

func join[T any](list []T, text func(T) string) string {
	var items []string
	for _, item := range list {
		items = append(items, text(item))
	}
	return strings.Join(items, ", ")
}

func (d *dumper) expr(e *Expr) string { return e.format(d.variable) }

func (d *dumper) exprs(list []*Expr) string { return join(list, d.expr) }

func (d *dumper) list(list []*Stmt) {
	for _, s := range list {
		d.line("%s", d.header(s))
		d.under(indent+"| ", func() { d.notes(slices.Concat(s.Lhs, s.Rhs)) })
		d.under(indent, func() { d.list(s.Body) })
		d.section("else", s.Else)
		d.section("after each trip", s.Post)
	}
}

func (d *dumper) header(s *Stmt) string {
	lhs, rhs := d.exprs(s.Lhs), d.exprs(s.Rhs)
	if s.Defines() && slices.ContainsFunc(s.Lhs, func(e *Expr) bool { return e.AsVar() != nil && e.AsVar().Shared }) {
		lhs = "shared " + lhs
	}
	switch s.Kind {
	case Assign:
		if s.Op == token.INC || s.Op == token.DEC {
			return lhs + s.Op.String()
		}
		return fmt.Sprint(lhs, " ", s.Op, " ", rhs)
	case Declare:
		return "var " + lhs + " " + s.Lhs[0].AsVar().TypeText
	case Eval:
		return rhs
	case Range:
		if lhs != "" {
			lhs += " := "
		}
		return "for " + d.label(s.Target) + " " + lhs + "range " + rhs + d.row(s.Row)
	case For, Scope, Break, Continue:
		return stmtNames[s.Kind] + " " + d.label(s.Target) + " " + rhs
	case Goto, SyncAt:
		return fmt.Sprintf("%s state %d", stmtNames[s.Kind], s.State)
	case Await:
		return fmt.Sprintf("await %s in state %d", rhs, s.State)
	}
	return stmtNames[s.Kind] + " " + rhs
}

var stmtNames = [...]string{
	Assign: "assignment", Declare: "var", Eval: "expression", If: "if", For: "for", Range: "range", Scope: "scope",
	Break: "break", Continue: "continue", Return: "return", Sync: "sync",
	Want: "want", Trip: "count trip", Goto: "goto", Await: "await", SyncAt: "sync, then", Finish: "finish",
}

func (d *dumper) row(r *RowLoop) string {
	switch {
	case r == nil:
		return ""
	case r.Kept != nil:
		return ", by rows, with " + d.expr(r.Kept) + " kept"
	}
	return ", by rows"
}

// brief names an access. An update leaves out its operands, which are in the line above.
func (d *dumper) brief(e *Expr) string {
	if op := e.AsAccess().Op; !op.IsRead() {
		return d.expr(e.Args[0]) + "." + string(op)
	}
	return d.expr(e)
}

// notes writes what the text of some expressions does not show.
func (d *dumper) notes(list []*Expr) {
	for _, e := range list {
		if e.Kind == Inline {
			d.section(d.expr(e)+" runs", e.Body())
			if len(e.Args) > 0 {
				d.line("%s yields %s", d.expr(e), d.exprs(e.Args))
			}
		}
		d.notes(e.Args)
		if a := e.AsAccess(); a != nil && a.Transfer != nil {
			d.transfer(a.Transfer)
		} else if a != nil && a.Array != nil {
			d.access(d.brief(e), a)
		} else if e.Kind == Call && e.Effects != 0 {
			d.line("%s: %s", d.expr(e), e.Effects)
		}
	}
}
