package randprog

import (
	"fmt"
	"strings"
)

// data returns blocks that fill a hash table and read it, and sorts of what they have read.
// They keep to few types, since each is compiled anew.
func (g *generator) data() string {
	keyType, key := "int", "h - 7"
	g.oneOf(
		option{2, func() {}},
		option{2, func() { keyType, key = "string", `"a text of any length"[h%3:][:h%17] + string(rune('A'+h/17))` }},
		option{1, func() { keyType, key = "kit.Cell", "kit.Cell{K: int32(h / 3), X: float64(h%3) * float64(1-h%2*2)}" }},
	)
	var steps strings.Builder
	for range g.Between(3, 7) {
		g.part(func() { steps.WriteString(g.dataStep(keyType) + "\n") })
	}
	return fmt.Sprintf(`{
n := %[1]d
d := %[2]s
a := kit.Filled(d, %[3]d, func(h int) int { return h %% %[4]d })
key := func(h int) %[5]s { return %[6]s }
h := par.NewTable[%[5]s](w, func(x, y int) int { return %[7]s })
par.For(d, func(i int) { h.Put(key(a.Get(i)), i) })
%[8]sfor i := range min(h.Len(), 5) {
k, v := h.Entry(i * 7 %% h.Len())
t.Note("entry", []any{k, v})
}
t.Note("entries", h.Len())
t.Note("a", a.Gather())
}
`, g.Number(1, 5, 61, 200), g.Word("par.Block(w, n)", "par.Block(w, n)", "par.Cyclic(w, n)", "par.Cuts(w, n, n/5, n/5)", g.byOwner("w", "n")), g.Between(0, 999),
		g.Number(1, 4, 41, 1000), keyType, key, g.Word("x + y", "x ^ y", "min(x, y)"), &steps)
}

// dataStep leaves the elements of a from 0 to 999.
func (g *generator) dataStep(keyType string) string {
	entries := "par.ForEntries(h, func(i int, k " + keyType + ", v int) {"
	return g.Word(
		"par.Sort(a)",
		"par.SortBy(a, func(v int) int { return -v % 7 })",
		"par.SortBy(a, func(v int) float64 { return float64(v%3-1) / float64(v%4) })",
		`par.SortBy(a, func(v int) string { return "abracadabra"[v%11:] })`,
		"h.Clear()",
		`t.Note("scan", par.Scan(kit.Copied(par.NewArray[int](d), a)))`,
		"if v, ok := h.Get(key(3)); ok {\nt.Note(\"value\", v)\n}",
		"for step := range 3 {\npar.For(d, func(i int) { h.Put(key(a.Get((i+step)%n)+step), t.Tick(i)) })\n}",
		"par.For(d.Slice(n/2, n), func(i int) {\nh.Put(key(i), 1)\na.Set(i, i)\nw.Sync()\nh.Put(key(a.Get(n-1-i)), 2)\n})",
		"par.For(d, func(i int) {\nh.Put(key(i), 5)\nif i%2 == 0 {\nw.Sync()\n}\nif v, ok := h.Get(key(a.Get(i * 3 % n))); ok {\na.Set(i, kit.Mod(v, 1000))\n}\n})",
		"for step := range 3 {\npar.For(d, func(i int) {\nif v, ok := h.Get(key(i / 2)); ok {\na.Set(i, kit.Mod(v, 1000))\n}\n})\nif step == 1 {\npar.For(d, func(i int) { h.Put(key(i), 3) })\n}\n}",
		"par.For(d, func(i int) {\nv := i\nfor ok, hops := true, 0; ok && hops < 4; hops++ {\nv, ok = h.Get(key(kit.Mod(v, 41)))\n}\na.Set(i, kit.Mod(v, 1000))\n})",
		entries+"\nv, _ = h.Get(k)\nother, _ := h.Get(key(i))\npar.Max(a.At(i%n), kit.Mod(v+other, 1000))\n})",
		entries+"a.Set(i%n, kit.Mod(v, 1000)) })",
		entries+"\nh.Put(k, a.Get(i%n))\nh.Put(key(kit.Mod(v, 90)), i)\n})",
		entries+"\nif k != key(0) {\na.Set(i%n, i%1000)\n}\nw.Sync()\nt.Tick(v + a.Get(n-1-i%n))\n})",
	)
}
