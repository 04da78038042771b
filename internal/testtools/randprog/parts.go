package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// lendings returns blocks over the lines and the tiles of an array.
func (g *generator) lendings() string {
	s := g.newGrid(g.Word("float64", "int"), [][]int{{g.Number(1, 7, 40)}, {g.Between(1, 12), g.Between(1, 20)}, {g.Between(1, 6), g.Between(2, 6), g.Between(1, 11)}}[g.Number(0, 1, 1, 2, 2)]...)
	return s.around(s.repeated(func() string {
		if len(s.shape) > 1 && s.Percent(55) {
			return s.lines()
		}
		return s.tiles()
	}))
}

func (s grid) lines() string {
	axis := s.IntN(len(s.shape))
	others := strings.Join(slices.Delete(slices.Clone(axisNames[:len(s.shape)]), axis, axis+1), ", ")
	return fmt.Sprintf("par.ForLines%s(u, %d, func(%s int, part []%s) {\n%s})\n", dimension(s.shape), axis, others, s.elem,
		s.onPart("for "+axisNames[axis]+" := range part {\n", "part["+axisNames[axis]+"]", "}\n", others[:1]))
}

func (s grid) tiles() string {
	sides := s.axes(func(int) string { return s.Word("1", "2", "3", "kit.Hidden(4)", "100") })
	params, open, at := s.axes(func(axis int) string { return axisNames[axis] + "0" }), "", "0"
	for axis, name := range axisNames[:len(s.shape)] {
		length := fmt.Sprint("m", axis)
		if len(s.shape) == 1 {
			length = "len(part)"
		} else {
			params += ", " + length
		}
		open += fmt.Sprintf("for %s := %[1]s0; %[1]s < %[1]s0+%s; %[1]s++ {\n", name, length)
		at = fmt.Sprintf("(%s)*%s+%s-%[3]s0", at, length, name)
	}
	return fmt.Sprintf("par.ForTiles%s(u, %s, func(%s int, part []%s) {\n%s})\n", dimension(s.shape), sides, params, s.elem,
		s.onPart(open, "part["+at+"]", strings.Repeat("}\n", len(s.shape)), "i0"))
}

// onPart returns a body, given the loops over a part's elements, one of those, and an index of the thread.
func (s grid) onPart(open, element, end, index string) (body string) {
	for range s.Between(1, 3) {
		s.part(func() {
			near := s.axes(func(axis int) string {
				return fmt.Sprintf(s.Word("%[1]s", "%[1]s", "min(%s+1, n%d-1)", "(%s+2)%%n%d", "n%[2]d-1-%[1]s"), axisNames[axis], axis)
			})
			each := strings.NewReplacer("ELEMENT", element, "HERE", s.here(), "NEAR", near).Replace(s.Word(
				"ELEMENT += v.Get(NEAR) / 2", "ELEMENT += v.Get(NEAR) / 2", "ELEMENT -= line.Get(i)", "v.Set(HERE, ELEMENT/2)",
				"par.Add(v.At(NEAR), ELEMENT/8)", "par.Add(line.At(i), ELEMENT/8)", "total.Put(ELEMENT)"))
			body += s.Word(open+each+"\n"+end, open+each+"\n"+end, open+each+"\n"+end, "kit.Rotate(part)\n", "w.Sync()\n",
				"part[0] += "+s.elem+"(t.Tick("+index+"))\n", "if "+index+"%3 == 1 {\nreturn\n}\n", "part = part[len(part)/2:]\nkit.Rotate(part)\nif len(part) > 0 {\nreturn\n}\n")
		})
	}
	return body
}

// vectors returns blocks that add arrays and structs of numbers.
func (g *generator) vectors() string {
	elem := g.Word("[3]float64", "[2]int32", "struct{ X, Y float32 }", "[1][2]complex128")
	value := map[byte]string{'3': "{kit.Real(h), 1, kit.Real(h + 1)}", '2': "{int32(h), -1}", 't': "{float32(kit.Real(h)), 0.1}", '1': "{{complex(kit.Real(h), 1), 2i}}"}[elem[1]]
	var body string
	for range g.Between(1, 3) {
		g.part(func() {
			body += g.Word("par.Add(f.At(i), x)\n", "par.Add(f.At((i+1)%n), x)\n", "par.Add(f.At(kit.Mod(kit.Mix(i), n)), x)\n", "par.Add(f.At(links.Get(i)), x)\n",
				"for k := range 3 {\npar.Add(f.At(min(i+k, n-1)), x)\n}\n", "x = f.Get(i)\n", "x = f.Get(n - 1 - i)\n", "total.Put(x)\n", "w.Sync()\n")
		})
	}
	return fmt.Sprintf(`{
n := %d
d := %s
f, links, total := par.NewArray[%s](d), kit.Filled(d, 3, func(h int) int { return h %% n }), par.NewSum[%[3]s](w)
for step := range 4 {
par.For(d, func(i int) {
h := kit.Mix(i + step)
x := %[3]s%[4]s
%[5]s_, _ = x, links
})
par.Add(f.At(step%%n), total.Take())
}
t.Note("f", f.Gather())
}
`, g.Number(1, 7, 60), g.Word("par.Block(w, n)", "par.Block(w, n)", "par.Cyclic(w, n)", g.byOwner("w", "n")), elem, value, body)
}
