// Agreement bounds loops by numbers from many sources. A comment names those that the ranks have to compare.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/commopt/commopt/runtime/par"
)

const n = 60

var (
	flagged = flag.Int("limit", 10, "")
	global  int
	a, b    *par.Array[int]
)

type config struct{ Limit int }

type options struct{ radius int }

func (o *options) reach() int { return 2 * o.radius }

type settings struct{ depth int }

func (s *settings) read() error {
	if os.Getenv("DEEP") == "" {
		return errors.New("not set")
	}
	s.depth = 3
	return nil
}

func sum(i, from, to int) {
	s := 0
	for k := from; k < to; k++ {
		s += a.Get(k)
	}
	b.Set(i, s)
}

func fromEnvironment() int {
	limit, _ := strconv.Atoi(os.Getenv("LIMIT"))
	return limit
}

func modulo(x int) int { return x % global }

func twice(x int) int { return 2 * x }

func set(p *int64, v int) { *p = int64(v) }

func decode[T any](text string, into *T) error { return json.Unmarshal([]byte(text), into) }

func either(d par.Domain, limit int) {
	par.For(d, func(i int) { sum(i, 0, limit) }) // compares limit
}

func doubtful(d par.Domain) {
	environment := twice(fromEnvironment())
	par.For(d, func(i int) { sum(i, 0, environment) }) // compares environment
	par.For(d, func(i int) {                           // compares environment
		if i < environment {
			b.Set(i, a.Get(n-1-i))
		}
	})
	for range 2 {
		par.For(d, func(i int) { // compares environment
			if i < environment {
				b.Set(i, a.Get(i*i%n))
			}
		})
	}

	var c config
	text, _ := os.ReadFile("config.json")
	_ = json.Unmarshal(text, &c)
	par.For(d, func(i int) { sum(i, 0, c.Limit) }) // compares c.Limit

	var generic uint8
	_ = decode(string(text), &generic)
	par.For(d, func(i int) { sum(i, 0, int(generic)) }) // compares generic

	var scanned int
	_, _ = fmt.Sscan(string(text), &scanned)
	par.For(d, func(i int) { sum(i, 0, scanned) }) // compares scanned

	chosen := 10
	if _, err := os.Stat("more"); err == nil {
		chosen = 40
	}
	par.For(d, func(i int) { sum(i, 0, chosen) }) // compares chosen

	counted := 0
	_ = filepath.WalkDir(".", func(string, os.DirEntry, error) error { counted++; return nil })
	par.For(d, func(i int) { sum(i, 0, counted) }) // compares counted

	first := 0
	for key := range map[int]bool{1: true, 2: true} {
		first = key
	}
	par.For(d, func(i int) { sum(i, first, n) }) // compares first

	var raced sync.WaitGroup
	raced.Go(func() { global++ })
	par.For(d, func(i int) { sum(i, 0, global) }) // compares global

	channel := make(chan int, 1)
	channel <- 1
	received := <-channel
	par.For(d, func(i int) { sum(i, 0, received) }) // compares received

	var pointed int64
	set(&pointed, environment)
	par.For(d, func(i int) { sum(i, 0, int(pointed)) }) // compares pointed

	s := &settings{depth: 1}
	_ = s.read()
	par.For(d, func(i int) { sum(i, 0, s.depth) }) // compares s.depth

	type twin settings
	converted := (*twin)(s)
	par.For(d, func(i int) { sum(i, 0, converted.depth) }) // compares converted.depth

	if environment > 0 {
		either(d, 10)
	} else {
		either(d, 40)
	}

	rule := func(i int) int { return a.Get(0) }
	if environment > 0 {
		rule = func(i int) int { return a.Get(1) }
	}
	par.For(d, func(i int) { b.Set(i, rule(i)) }) // compares rule
}

func certain(w *par.World, d par.Domain) error {
	if w.Rank() == 0 {
		if err := os.WriteFile("log", nil, 0o666); err != nil {
			return err
		}
	}
	limit := twice(*flagged)
	par.For(d, func(i int) { sum(i, 0, limit) })

	o := &options{radius: len(os.Args)}
	flag.IntVar(&o.radius, "radius", 1, "")
	fmt.Println(o)
	par.For(d, func(i int) { sum(i, 0, o.reach()) })

	broadcast := par.Broadcast(w, fromEnvironment())
	par.For(d, func(i int) { sum(i, 0, broadcast) })

	// By the rules, ranks agree on an index, on the length of a domain, and on how many blocks they run.
	shift, length := fromEnvironment(), fromEnvironment()
	par.For(d, func(i int) {
		if i+shift < n {
			b.Set(i, a.Get(i+shift))
		}
	})
	par.For(par.Block(w, length), func(i int) { sum(i, 0, length) })
	scrambled := func(i int) int { return i * i % shift }
	for range 2 {
		par.For(d, func(i int) { b.Set(i, a.Get(scrambled(i))+a.Get(modulo(i*i))) })
	}
	// A block that runs once has no use for a key.
	bound := fromEnvironment()
	par.For(d, func(i int) {
		if i < bound {
			b.Set(i, a.Get(i*i%n))
		}
	})
	for step := range fromEnvironment() {
		par.For(d, func(i int) { sum(i, 0, step) })
	}
	return nil
}

func main() {
	par.Main(func(w *par.World) error {
		d := par.Block(w, n)
		a, b = par.NewArray[int](d), par.NewArray[int](d)
		doubtful(d)
		return certain(w, d)
	})
}
