package wrong

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/commopt/commopt/runtime/par"
)

func scanned(w *par.World, d par.Domain, a *par.Array[float64]) error {
	var (
		alpha, beta float64
		n, steps    int
		answer      string
	)
	if w.Rank() == 0 {
		if _, err := fmt.Scan(&alpha, &beta, &n, &steps, &answer); err != nil {
			return err
		}
	}
	if alpha == 0 {
		alpha = 1
	}
	beta = par.Broadcast(w, beta)
	par.Broadcast(w, alpha)
	par.Block(w, n) // want `Block depends on standard input, read at stdin.go:\d+, which only rank 0 has: .*par.Broadcast`
	a.Fill(alpha)   // want `Fill depends on standard input`
	sign := 1.0
	if answer == "minus" {
		sign = -1
	}
	par.For(d, func(i int) {
		a.Set(i, beta)
		a.Set(i, alpha) // want `Set depends on standard input`
		a.Set(i, sign)  // want `Set depends on standard input`
		for range steps {
			par.Add(a.At(i), 1) // want `Add depends on standard input`
		}
		a.Set(i, alpha) //commopt:ignore stdin only to show the comment
	})
	return nil
}

func numbers(r io.Reader) (all []float64, err error) {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		v, err := strconv.ParseFloat(strings.TrimSpace(lines.Text()), 64)
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, lines.Err()
}

func parsed(w *par.World, d par.Domain, a *par.Array[float64]) error {
	values, err := numbers(os.Stdin)
	if err != nil {
		return err
	}
	par.Block(w, len(values))                       // want `standard input`
	par.For(d, func(i int) { a.Set(i, values[i]) }) // want `standard input`

	settings := struct{ Rate, Size float64 }{Rate: 1}
	if err := json.NewDecoder(os.Stdin).Decode(&settings); err != nil {
		return err
	}
	par.For(d, func(i int) { a.Set(i, settings.Rate) }) // want `standard input`

	text, _ := io.ReadAll(os.Stdin)
	var x float64
	fmt.Sscan(string(text), &x)
	a.Set(0, x) // want `standard input`
	for word := range strings.FieldsSeq(string(text)) {
		a.Set(len(word), 1) // want `standard input`
	}

	records, _ := csv.NewReader(os.Stdin).ReadAll()
	par.For(d, func(i int) {
		v, _ := strconv.ParseFloat(records[i][0], 64)
		a.Set(i, v) // want `standard input`
	})

	in, table := bufio.NewReader(os.Stdin), make([]float64, 8)
	for k := range table {
		fmt.Fscan(in, &table[k])
	}
	par.For(d, func(i int) { a.Set(i, table[i%8]) }) // want `standard input`
	for lines := bufio.NewScanner(in); lines.Scan(); {
		par.For(d, func(int) {}) // want `For depends on standard input`
	}
	return nil
}

func unlessNamed(a *par.Array[int], name string) error {
	var in io.Reader = os.Stdin
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		in = f
	}
	text, _ := io.ReadAll(in)
	a.Fill(len(text)) // want `standard input`

	var k, last int
	var s struct{ Size int }
	fmt.Scan(&k, &last, &s.Size)
	if len(os.Args) > 1 {
		k, _ = strconv.Atoi(os.Args[1])
		s.Size = 1
	}
	for _, arg := range os.Args[1:] {
		last = len(arg)
	}
	a.Fill(k)      // want `standard input`
	a.Fill(s.Size) // want `standard input`
	a.Fill(last)   // want `standard input`
	return nil
}

func byName(a *par.Array[int]) {
	text, _ := os.ReadFile("/dev/stdin")
	a.Fill(len(text)) // want `standard input`
	for _, name := range os.Args {
		other, _ := os.ReadFile(name)
		a.Fill(len(other))
	}
	f, _ := os.Open("/dev/fd/0")
	var j, k, letters int
	fmt.Fscan(f, &j)
	fmt.Fscan(os.NewFile(0, "in"), &k)
	strings.IndexFunc(string(text), func(rune) bool { letters++; return false })
	a.Fill(j)       // want `standard input`
	a.Fill(k)       // want `standard input`
	a.Fill(letters) // want `standard input`
}

func broadcastElsewhere(w *par.World, a *par.Array[int], given *int) {
	var x, y, z int
	fmt.Scan(&x, &y)
	for _, p := range []*int{&x, &y} {
		*p = par.Broadcast(w, *p)
	}
	fmt.Scan(&z)
	*given = par.Broadcast(w, 1)
	a.Fill(x + y)
	a.Fill(z) // want `standard input`
}
