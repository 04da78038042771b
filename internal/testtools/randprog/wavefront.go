package randprog

import (
	"fmt"
	"strings"
)

// wavefronts returns blocks whose threads read what those before them have written.
func (g *generator) wavefronts() string {
	s := g.newGrid(g.Word("float64", "int"), [][]int{{g.Between(1, 14), g.Between(1, 20)}, {g.Between(1, 8), g.Between(1, 8), g.Between(1, 5)}}[g.Number(0, 0, 1)]...)
	return s.around(s.repeated(s.wavefront))
}

func (s grid) wavefront() string {
	domain, margin := s.Word("u", "u", "z")+".Domain()", s.Number(0, 0, 1, 2)
	if margin > 0 {
		domain += ".Slice(" + s.axes(func(axis int) string { return fmt.Sprintf("%d, n%d-%[1]d", margin, axis) }) + ")"
	}
	body := fmt.Sprintf("x := %s.Get(%s)\n", s.Word("u", "v", "z"), s.here())
	for range s.Between(1, 4) {
		s.part(func() { body += s.dependence(margin) })
	}
	for _, target := range []string{"u", "v"}[:s.Number(1, 1, 2)] {
		at := s.axes(func(axis int) string {
			return fmt.Sprintf("%s%+d", axisNames[axis], s.Number(0, 0, 0, -margin, margin))
		})
		update := fmt.Sprintf(s.Word("%s.Set(%s, x/4)\n", "%s.Set(%s, x/4)\n", "par.Add(%s.At(%s), x/16)\n", "par.Max(%s.At(%s), x/4)\n"), target, at)
		body += s.Word(update, update, update, "if (i+j)%3 > 0 {\n"+update+"}\n", "if x > 20 {\nreturn\n}\n"+update, update+"x += "+target+".Get("+at+")\n")
	}
	body += s.Word("", "", "total.Put(x)\n", "t.Tick(i)\n")
	return fmt.Sprintf("par.Wavefront%s(%s, %s, func(%s int) {\n%s})\n", dimension(s.shape), domain,
		s.axes(func(int) string { return s.Word("1", "1", "-1", "kit.Hidden(-1)") }), s.here(), body)
}

// dependence reads an element into x. Some make the ranks take turns, and a few cannot be ordered.
func (s grid) dependence(margin int) string {
	var guards []string
	near := s.axes(func(axis int) string {
		index := fmt.Sprintf("%s%+d", axisNames[axis], s.Number(-2, -1, -1, 0, 0, 0, 1, 1, 2))
		switch {
		case margin == 2:
		case s.Percent(40):
			return fmt.Sprintf("min(max(%s, 0), n%d-1)", index, axis)
		default:
			guards = append(guards, fmt.Sprintf("%s >= 0 && %[1]s < n%d", index, axis))
		}
		return index
	})
	read := fmt.Sprintf("x += %s.Get(%s)\n", s.Word("u", "u", "u", "v"), near)
	if guards != nil {
		read = "if " + strings.Join(guards, " && ") + " {\n" + read + "}\n"
	}
	anywhere := s.axes(func(axis int) string { return fmt.Sprintf("kit.Mod(kit.Mix(i+j), n%d)", axis) })
	s.oneOf(option{70, func() {}},
		option{8, func() {
			read = "for c := range j {\nx += u.Get(" + strings.Replace(s.here(), "j", "c", 1) + ") / 8\n}\n"
		}},
		option{8, func() { // as in folding a molecule, or in a knapsack whose items change places
			row, column := strings.Replace(s.here(), "j", "c", 1), strings.Replace(s.here(), "i", "c", 1)
			read = s.Word("for c := i; c < min(j, n0); c++ {\nx += u.Get("+row+")/8 - u.Get("+column+")/8\n}\n", "if c := kit.Mod(kit.Mix(j), n0); c != i {\nx += u.Get("+column+")\n}\n")
		}},
		option{8, func() { read = "x += line.Get(" + s.Word("i", "j%n0", "kit.Mod(kit.Mix(j), n0)") + ")\n" }},
		option{8, func() { read = "x += z.Get(" + anywhere + ")\n" }},
		option{8, func() { read = s.Word("par.Add(line.At(i), x/8)\n", "if j == i {\nline.Set(i, line.Get(i)/2+x)\n}\n") }},
		option{8, func() {
			read = "x += u.Get(" + strings.NewReplacer("i", s.Word("max(i-1, 0)", "(i+1)%n0", "j%n0"), "j", s.Word("n1-1-j", "(j+1)%n1", "kit.Mod(kit.Mix(j), n1)")).Replace(s.here()) + ")\n"
		}},
		option{2, func() { read = s.Word("x += u.Get("+anywhere+")\n", "par.Add(line.At(j%n0), x/8)\n") }},
	)
	return read
}
