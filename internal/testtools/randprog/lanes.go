package randprog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// laneValues says how to make an element of each type from a scrambled h.
var laneValues = map[string]string{
	"float64": "kit.Odd(h)", "float32": "float32(kit.Odd(h))", "kit.Level": "kit.Level(kit.Real(h))",
	"int": "h%41 - 9", "int32": "int32(h) >> (h % 31)", "int16": "int16(h)", "uint8": "uint8(h)", "uint32": "uint32(h * 5)", "uint64": "uint64(h) << (h % 40)",
	"bool": "h%3 == 0", "complex128": "complex(kit.Odd(h), kit.Real(h))", "complex64": "complex64(complex(kit.Real(h), kit.Odd(h)))",
	"kit.Body": "kit.Body{X: kit.Odd(h), V: [2]float64{kit.Real(h), 1}, Mass: float32(h), Kind: int16(h), Live: h%2 == 0}",
}

func isReal(t string) bool    { return strings.HasPrefix(t, "float") || t == "kit.Level" }
func isWhole(t string) bool   { return strings.Contains(t, "int") }
func isOrdered(t string) bool { return isReal(t) || isWhole(t) }

// A lane writes a block of arithmetic, on rows that are long enough for vectors. It has
// data of its own, and none of its threads fails, though many would but for a test.
type lane struct {
	*generator
	types    []string
	declared map[string]string // by name
	locals   []local
	counters []string // the ints that all threads share, from 0 to 3
	depth    int
	loops    int
	byRows   bool // a thread has a row, and j counts the trips of its loop
}

type local struct{ name, typ string }

func (g *generator) lanes() string {
	l := &lane{generator: g, declared: make(map[string]string), counters: []string{"i"}, byRows: g.Percent(30)}
	all := slices.Sorted(maps.Keys(laneValues))
	if l.types = []string{"float64", "int", g.Word(all...), g.Word(all...)}; g.Percent(25) {
		l.types = []string{"float32", "int32", g.Word("uint8", "int16", "uint32", "bool")}
	}
	for _, t := range l.types {
		l.locals = append(l.locals, local{g.fresh("x"), t})
	}
	var body, last strings.Builder
	for _, v := range l.locals {
		fmt.Fprintf(&body, "%s := %s\n", v.name, l.read(v.typ))
		fmt.Fprintf(&last, "%s.Set(i, j, %s)\n", l.array("out", v.typ), v.name)
	}
	body.WriteString(l.statements(g.Between(2, 5)))

	block := fmt.Sprintf("par.For2(d.Slice(0, 3, 1, n-1), func(i, j int) {\n%s%s})\n", &body, &last)
	if l.byRows {
		block = l.overRows(body.String() + last.String())
	}

	text := fmt.Sprintf("{\n%s %d\nd := par.Product(par.Block(w, 3), par.%s(w, n))\n", g.Word("n :=", "n :=", "const n ="), g.Number(13, 38, 71), g.Word("Block", "Block", "Block", "Cyclic"))
	var notes string
	for _, name := range slices.Sorted(maps.Keys(l.declared)) {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(block) {
			continue
		}
		text += fmt.Sprintf("%s := %s\n", name, l.declared[name])
		if strings.HasPrefix(name, "out") {
			notes += fmt.Sprintf("t.Note(%q, %[1]s.Gather())\n", name)
		} else if strings.HasPrefix(name, "sum") {
			notes += fmt.Sprintf("t.Note(%q, %[1]s.Take())\n", name)
		}
	}
	return text + block + notes + "}\n"
}

// overRows puts a body in a loop along the thread's row. It has two slices of the thread's own, which may overlap.
func (l *lane) overRows(body string) string {
	t := l.types[0]
	header := l.Word("for j := 1; j < n-1; j++ {", "for j := 1 + i; j < n-1; j++ {", "for at := range n - 2 {\nj := at + 1", "for j := range row[2:] {\nif j == 0 {\ncontinue\n}")
	return fmt.Sprintf("par.For(par.Block(w, 3), func(i int) {\nrow := make([]%s, n)\nother := %s\n%s\n%s}\nfor j, v := range row {\n%s.Set(i, j, v+other[j/2])\n}\n})\n",
		t, l.Word("row", "row[1:]", "make([]"+t+", n)", "make([]"+t+", n)"), header, body, l.array("outRow", t))
}

func (l *lane) declare(stem, t, value string) string {
	name := stem + strings.ToUpper(strings.TrimPrefix(t, "kit.")[:1]) + strings.TrimPrefix(t, "kit.")[1:]
	l.declared[name] = value
	return name
}

func (l *lane) array(stem, t string) string {
	return l.declare(stem, t, fmt.Sprintf("kit.Filled2(d, %d, func(h int) %s { return %s })", len(stem), t, laneValues[t]))
}

func (l *lane) slice(t string) string {
	return l.declare("table", t, fmt.Sprintf("kit.Slice(n, func(h int) %s { return %s })", t, laneValues[t]))
}

func (l *lane) read(t string) string {
	if l.Percent(20) {
		return fmt.Sprintf("%s[%s]", l.slice(t), l.Word("j", "j-1", l.Word(l.counters...), l.Word(l.counters...)))
	}
	return fmt.Sprintf("%s.Get(%s, %s)", l.array("in", t), l.Word("i", "i", "i", l.Word(l.counters...)+"%3"), l.column())
}

func (l *lane) column() string {
	if l.Percent(15) {
		return l.Word("j/2", "(j+1)/2", "1+j/3", "(j+n-1)%n/2", "(j+5)%n", "n-1-j", "2*j%n")
	}
	return l.Word("j", "j", "j-1", "j+1")
}

// variable returns a local of a type, or a field of one, or "".
func (l *lane) variable(t string) string {
	names := []string{}
	for _, v := range l.locals {
		if v.typ == t {
			names = append(names, v.name)
		} else if field := map[string]string{"float64": l.Word(".X", ".V[1]"), "float32": ".Mass", "int16": ".Kind", "bool": ".Live"}[t]; v.typ == "kit.Body" && field != "" {
			names = append(names, v.name+field)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return l.Word(names...)
}

func (l *lane) pickType(fits func(string) bool) string {
	return l.Word(slices.DeleteFunc(slices.Clone(l.types), func(t string) bool { return !fits(t) })...)
}

// value returns an expression that is no constant.
func (l *lane) value(t string, depth int) (text string) {
	if text = l.variable(t); text == "" || l.Percent(15) {
		text = l.read(t)
	}
	if depth == 0 {
		return text
	}
	a, b := func() string { return l.value(t, depth-1) }, func() string { return l.value(t, l.Between(0, depth-1)) }
	form := func(format string, operands ...func() string) func() {
		return func() {
			var args []any
			for _, operand := range operands {
				args = append(args, operand())
			}
			text = fmt.Sprintf(format, args...)
		}
	}
	of := func(t string) func() string { return func() string { return l.value(t, depth-1) } }
	wide, complexType := l.types[0] == "float64", strings.HasPrefix(t, "complex")
	l.part(func() {
		l.oneOf(
			option{1, func() {}},
			option{dice.When(isOrdered(t) || complexType, 12), form("(%s "+l.Word("+", "-", "*")+" %s)", a, b)},
			option{dice.When(isOrdered(t) || complexType, 2), form("(-%s)", a)},
			option{dice.When(isOrdered(t), 4), form(l.Word("min", "max")+"(%s, %s)", a, b)},
			option{dice.When(isOrdered(t), 2), form(l.Word("min(%s, 0)", "max(0, %s)", "(%s * 3)", "(%s / 4)"), a)},
			option{dice.When(isOrdered(t), 2), form(t + "(" + l.Word(l.counters...) + ")")},
			option{dice.When(isOrdered(t) && wide, 2), form(t + l.Word("(j)", "(2*j - i)", "(n - j)"))},
			option{dice.When(isOrdered(t), 3), form(t+"(%s)", of(l.pickType(isWhole)))},
			option{dice.When(isReal(t), 2), form(t+"(%s)", of(l.pickType(isReal)))},
			option{dice.When(isReal(t), 3), form(l.Word("(%s / %s)", "(%s*0.1 + %s)"), a, b)},
			option{dice.When(isReal(t), 2), form(t+"(math."+l.Word("Sqrt", "Abs", "Abs", "Floor", "Trunc")+"(float64(%s)))", a)},
			option{dice.When(t == "float64", 4), form(l.Word("kit.Minmod", "kit.Minmod", "math.Max", "math.Min")+"(%s, %s)", a, b)},
			option{dice.When(t == "float64" && slices.Contains(l.types, "complex128"), 4), form(l.Word("real", "imag")+"(%s)", of("complex128"))},
			option{dice.When(t == "float64" && l.variable("kit.Body") != "", 1), form(l.variable("kit.Body") + ".Energy()")},
			option{dice.When(isWhole(t), 5), form("(%s "+l.Word("&", "|", "^", "&^")+" %s)", a, b)},
			option{dice.When(isWhole(t), 4), form(l.Word("(%s >> 3)", "(%s << 2)", "(^%s)", "(%s %% 4)", "(%s %% 7)", "(%s / 5)", "(%s >> i)"), a)},
			option{dice.When(isWhole(t), 1), form("(%s "+l.Word("<<", ">>")+" (%s & 71))", a, b)},
			option{dice.When(t == "complex128", 4), form("complex(%s, %s)", of("float64"), of("float64"))},
			option{dice.When(t == "kit.Body", 4), form("%s.Moved(%s)", a, of("float64"))},
			option{dice.When(t == "kit.Body", 2), form("(kit.Body{X: %s, Live: %s})", of("float64"), func() string { return l.test(0) })},
			option{dice.When(t == "bool", 9), func() { text = "(" + l.test(depth-1) + ")" }},
		)
	})
	return text
}

func (l *lane) test(depth int) (text string) {
	t := l.pickType(isOrdered)
	compare := l.Word("<", "<=", ">", ">=", "<", ">", "==", "!=")
	l.oneOf(
		option{8, func() { text = fmt.Sprintf("%s %s %s", l.value(t, depth), compare, l.Word("0", "2", l.read(t))) }},
		option{2, func() { text = fmt.Sprintf("%s %s 1", l.Word(l.counters...), compare) }},
		option{dice.When(l.types[0] == "float64", 2), func() { text = l.Word("j < n/2", "(i+j)%2 == 0", "j == 5", "j+i > 9") }},
		option{1, func() { text = l.Word("(j == 0 || j == n-2)", "(j > 0 && j < n-2)") }},
		option{dice.When(l.variable("bool") != "", 3), func() { text = l.Word("", "!") + l.variable("bool") }},
		option{dice.When(depth > 0, 3), func() {
			// Vet refuses x != 2 || x != 3, x == 2 && x == 3, and a test that is made twice.
			join := cmp.Or(map[string]string{"!=": "&&", "==": "||"}[compare], l.Word("&&", "||"))
			text = fmt.Sprintf("(%s %s %s %s %d)", l.test(depth-1), join, l.value(t, depth-1), compare, 2+depth)
		}},
		option{1, func() { text = fmt.Sprintf("(j+6 < n && %s[j+6] %s 1)", l.slice(t), compare) }},
	)
	return text
}

func (l *lane) statements(n int) (text string) {
	defer func(locals []local) { l.locals = locals }(l.locals)
	l.depth++
	for range n {
		l.part(func() { text += l.statement() + "\n" })
	}
	l.depth--
	return text
}

func (l *lane) statement() (text string) {
	t := l.Word(l.types...)
	x, whole, nests := l.variable(t), l.pickType(isWhole), l.depth < 4
	body := func() string { return l.statements(l.Between(1, 3)) }
	write := func(format string, args ...any) { text = fmt.Sprintf(format, args...) }
	l.oneOf(
		option{12, func() {
			if write("%s = %s", x, l.value(t, 3)); text == x+" = "+x { // vet would object
				write("%s = %s", x, l.read(t))
			}
		}},
		option{dice.When(isOrdered(t), 8), func() { write("%s %s %s", x, l.Word("+=", "-=", "*="), l.value(t, 2)) }},
		option{3, func() {
			name := l.fresh("x")
			write("%s := %s\n%[1]s, %[3]s = %[3]s, %[1]s\n_ = %[1]s", name, l.value(t, 2), x)
			l.locals = append(slices.Clip(l.locals), local{name, t})
		}},
		option{dice.When(nests, 5), func() { write("if %s {\n%s}", l.test(2), body()) }},
		option{dice.When(nests, 4), func() { write("if %s {\n%s} else {\n%s}", l.test(1), body(), body()) }},
		option{dice.When(nests, 1), func() { write("switch {\ncase %s:\n%scase %s:\ndefault:\n%s}", l.test(0), body(), l.test(0), body()) }},
		option{dice.When(nests && l.loops < 2, 6), func() { text = l.loop(body) }},
		option{1, func() { write("if %s {\nreturn\n}", l.test(1)) }},
		option{dice.When(l.loops > 0, 6), func() { write("if %s {\n%s\n}", l.test(1), l.Word("break", "continue")) }},
		option{1, func() { write("%s.Set(i, j, %s)", l.array("outEarly", t), l.value(t, 1)) }},
		option{dice.When(isOrdered(t), 1), func() { write("%s.Set(i, j, %[1]s.Get(i, j) - %s)", l.array("outEarly", t), x) }},
		option{dice.When(isOrdered(t) && l.loops == 0, 1), func() { write("par.%s(%s.At(i, j), %s)", l.Word("Add", "Min", "Max"), l.array("outTotal", t), x) }},
		option{dice.When(isOrdered(t) && l.loops == 0, 2), func() {
			write("%s.Put(%s)", l.declare("sum", t, fmt.Sprintf("par.New%s[%s](w)", l.Word("Sum", "Max", "Min"), t)), l.value(t, 1))
		}},
		option{1, func() {
			write("if by := %s; by != 0 {\n%s %s by\n}", l.value(whole, 1), l.variable(whole), l.Word("/=", "%="))
		}},
		option{1, func() {
			write("if at := %s; at > 0 && int(at) < n && int(at) > 0 {\n%s = %s[at]\n}", l.value(whole, 0), x, l.slice(t))
		}},
		option{1, func() {
			write("if f := %s; f > 0 && f < 99 {\n%s += %s(f)\n}", l.value(l.pickType(isReal), 1), l.variable(whole), whole)
		}},
		option{dice.When(l.byRows && t == l.types[0], 12), func() {
			write(l.Word("%s[%s] = %s", "%s[%s] += %s", "%[3]s += %[1]s[%[2]s]"), l.Word("row", "other"), l.Word("j", "j", "j", "j-1"), x)
		}},
		option{dice.When(l.byRows && isOrdered(t), 2), func() { write("%s -= %s.Get(i, j%s)", x, l.array("out", t), l.Word("", "-1", "+1")) }},
		option{2, func() {
			turn := l.declare("turn", "int", l.Word("[3]int{2, 0, 1}", "[]int{1, 1, 0}", "[3]int{1: 2}", "[3]int{2}"))
			write("{\nfrom := [3]%s{%s, %s, %s}\nto := from\nfor q := range 3 {\n%s\n}\n%[2]s = to[%[6]d]\n}", t, x, l.read(t), l.read(t),
				strings.ReplaceAll(l.Word("to[q] = from[@[q]]", "to[@[q]] = from[q]", "to[q] = from[@[@[q]]]"), "@", turn), l.IntN(3))
		}},
		option{dice.When(t == "float64", 3), func() { write("kit.Swap(&%s, &%s)", x, l.variable(t)) }},
		option{dice.When(t == "float64", 4), func() {
			write(l.Word("%s = kit.Halved(&%s)", "%s += kit.Halved(&%s)", "{\np := &%s\n*p -= %s\n}"), x, l.variable(t))
		}},
		option{dice.When(t == "kit.Body", 12), func() {
			write(l.Word("%s.Push(%s)", "%[2]s = %[1]s.Push(%[2]s)", "if %s.Push(1) > 2 {\n%s++\n}"), x, l.variable("float64"))
		}},
		option{1, func() { write("if %s && i > n {\npanic(j)\n}", l.test(0)) }},
	)
	return text
}

func (l *lane) loop(body func() string) string {
	p, counters := l.fresh("p"), l.counters
	header := l.Word("for %s := range 3 {", "for %s := range n %% 4 {", "for %s := 3; %[1]s > i; %[1]s-- {", "for %s := range j %% 4 {",
		"for %s := j - 1; %[1]s <= j+n%%3; %[1]s++ {")
	if !strings.Contains(header, ":= j") {
		l.counters = append(slices.Clip(counters), p)
	}
	l.loops++
	text := fmt.Sprintf(header+"\n_ = %[1]s\n%[2]s}", p, body())
	l.loops, l.counters = l.loops-1, counters
	return text
}
