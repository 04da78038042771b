package right

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

type settings struct {
	Size int
	Rate float64
}

func ask(w *par.World) (s settings, err error) {
	if w.Rank() == 0 {
		if _, err := fmt.Scan(&s.Size, &s.Rate); err != nil {
			return s, err
		}
		if s.Size < 1 {
			return s, errors.New("too small")
		}
	}
	return settings{par.Broadcast(w, s.Size), 2 * par.Broadcast(w, s.Rate)}, nil
}

func broadcastInput(w *par.World, given *settings) error {
	asked, err := ask(w)
	if err != nil {
		return err
	}
	var (
		decoded, byField settings
		weights          []float64
		table            [4]float64
		title            string
	)
	if w.Rank() == 0 {
		fmt.Scan(&title, &table[0], &byField.Size, &byField.Rate)
		in := json.NewDecoder(os.Stdin)
		if err := errors.Join(in.Decode(&decoded), in.Decode(&weights), in.Decode(given)); err != nil {
			return err
		}
		fmt.Fprintln(os.Stdout, title, &asked)
	}
	decoded, weights, *given = par.Broadcast(w, decoded), par.BroadcastSlice(w, weights), par.Broadcast(w, *given)
	if w.Size() > 1 {
		byField.Size, byField.Rate = par.Broadcast(w, byField.Size), par.Broadcast(w, byField.Rate)
	}
	for k := range table {
		table[k] = par.Broadcast(w, table[k])
	}
	d := par.Block(w, asked.Size+decoded.Size+byField.Size+given.Size+len(weights))
	a := par.NewArray[float64](d)
	par.For(d, func(i int) { a.Set(i, asked.Rate+decoded.Rate+byField.Rate+given.Rate+weights[i]+table[i%4]) })
	w.Printf("%s: %v\n", title, a.Get(0))
	return nil
}

func prompt(w *par.World, d par.Domain, a *par.Array[int]) {
	for lines := bufio.NewScanner(os.Stdin); par.Broadcast(w, w.Rank() == 0 && lines.Scan()); {
		var k int
		if w.Rank() == 0 {
			fmt.Sscan(lines.Text(), &k)
			par.Broadcast(w, k)
		} else {
			k = par.Broadcast(w, 0)
		}
		par.For(d, func(i int) { a.Set(i, k) })
	}
	for {
		var k int
		_, err := fmt.Scan(&k)
		if par.Broadcast(w, err != nil || k < 0) {
			break
		}
		a.Fill(par.Broadcast(w, k))
	}
}

func byMessage(w *par.World, d par.Domain, a *par.Array[int]) error {
	var text []byte
	if w.Rank() == 0 {
		text, _ = io.ReadAll(os.Stdin)
	} else {
		text = make([]byte, 8)
	}
	err := comm.Bcast(w.Comm(), text, 0)
	par.For(d, func(i int) { a.Set(i, int(text[i])) })
	return err
}

func storedByOneThread(w *par.World, a *par.Array[int]) {
	text, _ := io.ReadAll(os.Stdin)
	store := func(int) {
		for k, b := range text {
			a.Set(k, int(b))
		}
	}
	par.For(par.Block(w, w.Size()), store)
	par.For(a.Domain().Slice(0, 1), store)
	par.For(a.Domain(), func(i int) {
		if i == 0 {
			store(i)
		}
	})
}

func readBeforeRun() error {
	var n int
	fmt.Scan(&n)
	return par.Run(4, func(w *par.World) error {
		a := par.NewArray[int](par.Block(w, n))
		par.For(a.Domain(), func(i int) { a.Set(i, n) })
		return nil
	})
}

func overwritten(w *par.World, a *par.Array[int], piped bool) {
	var byRank, bySize, byError, sent, parsed int
	buffer := make([]int, 4)
	_, err := fmt.Scan(&byRank, &bySize, &byError, &sent, &parsed, &buffer[0])
	if w.Rank() == 0 {
		byRank = 0
	}
	if w.Size() > 1 && piped {
		bySize = 0
	}
	if err == nil {
		byError = 0
	}
	if piped {
		sent = par.Broadcast(w, sent)
	}
	if piped {
		parsed = len(fmt.Sprint(par.Broadcast(w, parsed)))
	}
	for k := range buffer {
		buffer[k] = k
	}
	par.For(a.Domain(), func(i int) { a.Set(i, byRank+bySize+byError+sent+parsed+buffer[i%4]) })
}

func onlyForThreadZero(a *par.Array[int]) {
	var k int
	fmt.Scan(&k)
	par.For(a.Domain(), func(i int) {
		v := k
		if i != 0 {
			v = 0
		}
		a.Set(i, v)
	})
}

func broadcastAll(w *par.World, all ...*int) {
	for _, p := range all {
		*p = par.Broadcast(w, *p)
	}
}

func throughPointers(w *par.World, a *par.Array[int], s *settings) {
	var x, y, first int
	fmt.Scan(&x, &y, &s.Size)
	par.For(a.Domain(), func(i int) {
		if i == 0 {
			first = a.Get(i)
		}
	})
	broadcastAll(w, &x, &y, &s.Size, &first)
	par.For(a.Domain(), func(i int) { a.Set(i, x+y+s.Size+first) })

	u, v := make([]int, 2), make([]int, 2)
	fmt.Scan(&u[0], &v[0])
	for _, row := range [][]int{u, v} {
		copy(row, par.BroadcastSlice(w, row))
	}
	a.Fill(u[0] + v[0])
}
