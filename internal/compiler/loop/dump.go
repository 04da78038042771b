package loop

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"
)

// String returns f for a reader. Nodes that Go lacks have capitals, and
// variables that would have one name are numbered.
func (f *Func) String() string {
	d := newDumper()
	return d.function(f) + "\n"
}

// String returns e on one line, unless it holds a Func.
func (e *Expr) String() string { return newDumper().expr(e) }

type dumper struct {
	names  map[*Var]string
	count  map[string]int
	indent string
}

func newDumper() *dumper { return &dumper{names: make(map[*Var]string), count: make(map[string]int)} }

func (d *dumper) name(v *Var) string {
	if d.names[v] == "" {
		d.count[v.Name]++
		if d.names[v] = v.Name; d.count[v.Name] > 1 {
			d.names[v] = fmt.Sprint(v.Name, "'", d.count[v.Name])
		}
	}
	return d.names[v]
}

func (d *dumper) function(f *Func) string {
	var params []string
	for _, v := range f.Params {
		params = append(params, d.name(v))
	}
	return "func(" + strings.Join(params, ", ") + ") " + d.block(f.Body)
}

func (d *dumper) block(list []*Stmt) string {
	outer, text := d.indent, "{\n"
	d.indent += "\t"
	for _, s := range list {
		text += d.indent + d.stmt(s) + "\n"
	}
	d.indent = outer
	return text + outer + "}"
}

var keywords = [...]string{
	Declare: "var", If: "if", For: "for", Range: "for", Scope: "scope", Switch: "switch", Case: "case", Fallthrough: "fallthrough",
	Break: "break", Continue: "continue", Return: "return", Loop: "Loop", Threads: "Threads", Vectors: "Vectors",
}

func (d *dumper) stmt(s *Stmt) string {
	words := []string{keywords[s.Kind]}
	if s.Label != nil {
		words = append(words, "<"+s.Label.Name+">")
	}
	if len(s.Head) > 0 && s.Kind == For {
		words = append(words, d.stmt(s.Head[0])+";")
	}
	words = append(words, d.list(s.Lhs))
	switch s.Kind {
	case Assign:
		if words = append(words, s.Token.String()); s.Token == token.DEFINE && len(s.Lhs) == 1 && s.Lhs[0].Type != Handle {
			words[len(words)-1] = types.TypeString(s.Lhs[0].Type, (*types.Package).Name) + " :="
		}
	case Range, Threads:
		words = append(words, "in")
	}
	words = append(words, d.list(s.Rhs))
	if len(s.Head) > 0 && s.Kind != For {
		words = append(words, "head", d.block(s.Head))
	}
	if len(s.Body) > 0 {
		words = append(words, d.block(s.Body))
	}
	if len(s.Else) > 0 {
		words = append(words, "else", d.block(s.Else))
	}
	if len(s.Post) > 0 {
		words = append(words, "then", d.stmt(s.Post[0]))
	}
	var text string
	for _, word := range words {
		if word != "" {
			text += " " + word
		}
	}
	return text[1:]
}

func (d *dumper) list(list []*Expr) string {
	texts := make([]string, len(list))
	for k, e := range list {
		texts[k] = d.expr(e)
	}
	return strings.Join(texts, ", ")
}

func (d *dumper) operand(e *Expr) string {
	if Is[Binary](e) {
		return "(" + d.expr(e) + ")"
	}
	return d.expr(e)
}

func (d *dumper) expr(e *Expr) string {
	switch op := e.Op.(type) {
	case *Var:
		return d.name(op)
	case Blank:
		return "_"
	case Const:
		return op.Text
	case Outer:
		return op.Text
	case Runtime:
		return op.Package + "." + strings.Join(strings.Fields(op.Name), " ")
	case Binary:
		return d.operand(e.Args[0]) + " " + op.Token.String() + " " + d.operand(e.Args[1])
	case Unary:
		return op.Token.String() + d.operand(e.Args[0])
	case Convert:
		return op.To + "(" + d.expr(e.Args[0]) + ")"
	case Select:
		return d.operand(e.Args[0]) + "." + op.Name
	case Index, Load:
		return d.operand(e.Args[0]) + "[" + d.expr(e.Args[1]) + "]"
	case Prefix:
		return d.operand(e.Args[0]) + "[:" + d.expr(e.Args[1]) + "]"
	case Call:
		return d.operand(e.Args[0]) + "(" + d.list(e.Args[1:]) + ")"
	case *Func:
		return d.function(op)
	case *Opaque:
		text := op.Text[0]
		for k, arg := range e.Args {
			text += d.operand(arg) + op.Text[k+1]
		}
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.TrimPrefix(fmt.Sprintf("%T(%s)", e.Op, d.list(e.Args)), "loop.")
}
