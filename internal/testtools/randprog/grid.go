package randprog

import (
	"fmt"
	"strings"
)

// A grid has arrays of its own, u, v and z, of one shape and of any layouts.
type grid struct {
	*scope
	shape []extent
	elem  string
}

func (g *generator) newGrid(elem string, lengths ...int) grid {
	s := grid{scope: &scope{generator: g}, elem: elem}
	for _, n := range lengths {
		s.shape = append(s.shape, extent{n: n})
	}
	return s
}

// axes lists something for each axis.
func (s grid) axes(text func(axis int) string) string {
	return (&stepper{dims: len(s.shape)}).each(text)
}

func (s grid) here() string { return s.axes(func(axis int) string { return axisNames[axis] }) }

// around declares the data before some statements, and records them after.
func (s grid) around(statements string) string {
	lengths := s.axes(func(axis int) string { return fmt.Sprint("n", axis) })
	text := fmt.Sprintf("{\n%s := %s\n", lengths, s.axes(func(axis int) string { return fmt.Sprint(s.shape[axis].n) }))
	value, layout, notes := map[string]string{"float64": "kit.Real(h)", "int": "h % 41"}[s.elem], "", ""
	for salt, name := range []string{"u", "v", "z"} {
		if salt == 0 || s.Percent(30) {
			layout = s.layout("w", s.shape, strings.Split(lengths, ", "))
		}
		text += fmt.Sprintf("%s := kit.Filled%s(%s, %d, func(h int) %s { return %s })\n", name, dimension(s.shape), layout, salt, s.elem, value)
		notes += fmt.Sprintf("t.Note(%q, %[1]s.Gather())\n", name)
	}
	return fmt.Sprintf(`%sline, total := kit.Filled(par.Block(w, n0), 7, func(h int) %s { return %s }), par.NewSum[%[2]s](w)
%[4]s%[5]st.Note("line", line.Gather())
t.Note("total", total.Take())
}
`, text, s.elem, value, statements, notes)
}

// repeated returns some statements, with others that change what they read, and perhaps in a loop.
func (s grid) repeated(statement func() string) (text string) {
	for range s.Between(1, 3) {
		s.part(func() { text += statement() })
		s.part(func() {
			sweep := (&stepper{dims: len(s.shape)}).block("v.Domain()", "v.Set("+s.here()+", u.Get("+s.axes(func(axis int) string { return "max(" + axisNames[axis] + "-1, 0)" })+")/2)\n")
			text += s.Word("", "", "u, v = v, u\n", "z = u\n", sweep, sweep)
		})
	}
	if s.Percent(50) {
		return "for range 3 {\n" + text + "}\n"
	}
	return text
}
