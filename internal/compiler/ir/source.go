package ir

import (
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// Source is how an expression is written. It lets the generated code and the
// messages keep the user's own spelling, also of what the IR has no kind for.
type Source struct {
	Text []string // before, between and after the operands
	Prec int      // of the outermost operator; 0 for a primary expression
}

// Written returns the source of a primary expression.
func Written(text ...string) Source { return Source{Text: text} }

// List returns the source of n operands, with commas between them.
func List(before string, n int, after string) Source {
	if n == 0 {
		return Written(before + after)
	}
	return Written(slices.Concat([]string{before}, slices.Repeat([]string{", "}, n-1), []string{after})...)
}

// After returns s with one more operand, and some text, in front.
func (s Source) After(text string) Source {
	return Written(slices.Concat([]string{"", text + s.Text[0]}, s.Text[1:])...)
}

// Spelling returns e's Source or, if it has none, the usual one for its kind.
func (e *Expr) Spelling() Source {
	if e.Source.Text != nil {
		return e.Source
	}
	switch n, op := len(e.Args), e.Operator(); e.Kind {
	case Underscore:
		return Written("_")
	case Local:
		return Written(e.AsVar().Name)
	case Constant:
		return e.Payload.(Value).spelling()
	case Binary:
		return Source{[]string{"", " " + op.String() + " ", ""}, op.Precedence()}
	case Unary:
		return Source{[]string{op.String(), ""}, token.UnaryPrec}
	case Index:
		return Written("", "[", "]")
	case Convert:
		return List(e.TypeText()+"(", n, ")")
	case Builtin:
		return List(string(e.Payload.(BuiltinName))+"(", n, ")")
	case Element:
		return List("(", n-1, ")").After(".At")
	case Touch:
		return e.AsAccess().spelling(n)
	default:
		return List("", n, "")
	}
}

func (v Value) spelling() Source {
	switch {
	case v.TypeText != "":
		return Written(string(v.TypeText) + "(" + v.ExactString() + ")")
	case constant.Sign(v.Value) < 0:
		return Source{[]string{v.ExactString()}, token.UnaryPrec}
	}
	return Written(v.ExactString())
}

func (a *Access) spelling(operands int) Source {
	function := a.Package + "." + string(a.Op) + "("
	switch {
	case a.Package == "":
		return List("(", operands-1, ")").After("." + string(a.Op))
	case a.Dims == 0:
		return List(function, operands, ")")
	}
	return Written(slices.Concat([]string{function}, List(".At(", a.Dims, "), ").Text, []string{")"})...)
}

// Code returns e as Go source, for an expression that has no Local or Inline in it.
func (e *Expr) Code() string { return e.print(0, func(*Expr) string { return "" }) }

// String returns e on one line, as the user would write it.
func (e *Expr) String() string { return e.format(func(v *Var) string { return v.Name }) }

// format is String with other names for the variables. It shows no bridges to variables or fields.
func (e *Expr) format(name func(*Var) string) string {
	var plain func(*Expr) string
	plain = func(x *Expr) string {
		switch p := x.Payload.(type) {
		case *Var:
			return name(p)
		case *OuterVar:
			return p.Object.Name()
		case Member:
			operand := x.Args[0]
			if operand.Kind == Unary && operand.Operator() == token.AND {
				operand = operand.Args[0]
			}
			return operand.print(token.HighestPrec, plain) + "." + p.Field.Name()
		case Assertion:
			if p == "" {
				return x.Args[0].print(token.HighestPrec, plain)
			}
			return x.Args[0].print(token.HighestPrec, plain) + ".(" + string(p) + ")"
		case *Inlined:
			return p.Name + "(...)"
		}
		return ""
	}
	return lineBreak.ReplaceAllString(e.print(0, plain), " ")
}

var lineBreak = regexp.MustCompile(`\s*\n\s*`)

// print returns e as an operand that binds at least as tightly as prec. replace gives
// the text of a primary expression to stand for a node, or "" to leave it be.
func (e *Expr) print(prec int, replace func(*Expr) string) string {
	if text := replace(e); text != "" {
		return text
	}
	var b strings.Builder
	source := e.Spelling()
	for k, arg := range e.Args {
		b.WriteString(source.Text[k])
		b.WriteString(arg.print(e.operandPrec(k, source), replace))
	}
	b.WriteString(source.Text[len(e.Args)])
	if source.Prec != 0 && source.Prec < prec {
		return "(" + b.String() + ")"
	}
	return b.String()
}

func (e *Expr) operandPrec(k int, source Source) int {
	switch {
	case e.Kind == Binary:
		return source.Prec + k
	case e.Kind == Unary, k == 0 && (e.Kind == Field || e.Kind == Touch || e.Kind != Closure && source.Text[0] == ""):
		return token.HighestPrec
	}
	return 0
}
