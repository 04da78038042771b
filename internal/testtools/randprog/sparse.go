package randprog

import "fmt"

// sparse returns a block that multiplies by a stored matrix, often enough for that to be packed.
func (g *generator) sparse() string {
	elem := g.Word("float64", "float64", "float32")
	column := g.Word("(i + k*k) % n", "(i + k*k) % n", "kit.Mod(kit.Mix(i*50+k), n)")
	value := g.Word("k%3 + 1", "i*50 + k")
	length := g.Word("5", "40", "kit.Mod(kit.Mix(i), 9)", "3 + i/7%2")
	target, between := "y", "x, y = y, x"
	if g.Percent(30) {
		target, between = "x", ""
	}
	if g.Percent(30) {
		between += fmt.Sprintf("\nif step == %d {\nm.Append(n/2, kit.Entry[%s]{Column: 1, Value: 2})\n}", g.Between(0, 3), elem)
	}
	return fmt.Sprintf(`{
n := %[2]d
d := par.%[3]s(w, n)
m := par.NewLists[kit.Entry[%[1]s]](d)
par.For(d, func(i int) {
for k := range %[4]s {
m.Append(i, kit.Entry[%[1]s]{Column: int32(%[5]s), Value: %[1]s(kit.Real(%[6]s) / 1e7)})
}
})
x, y := kit.Filled(d, 1, func(h int) %[1]s { return %[1]s(kit.Real(h)) }), par.NewArray[%[1]s](d)
for step := range 7 {
par.For(d, func(i int) {
sum := %[1]s(%[7]s)
for _, e := range m.Row(i) {
sum += e.Value * x.Get(int(e.Column))
}
%[8]s.Set(i, sum+%[1]s(step))
})
%[9]s
}
t.Note("x", x.Gather())
t.Note("y", y.Gather())
}
`, elem, g.Number(3, 61, 300), g.Word("Block", "Block", "Cyclic"), length, column, value, g.Word("0", "0", "0", "i / 40"), target, between)
}
