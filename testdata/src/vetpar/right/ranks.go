package right

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"math/rand"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

func load() (int, error) {
	text, err := os.ReadFile("size")
	return len(text), err
}

func share(w *par.World, n int) int {
	buf := []int{n}
	if err := comm.Bcast(w.Comm(), buf, 0); err != nil {
		panic(err)
	}
	return buf[0]
}

func save(w *par.World, values []int) error {
	if w.Rank() != 0 {
		return nil
	}
	return os.WriteFile("out", fmt.Append(nil, values), 0o666)
}

func rankZeroDoesTheFiles() {
	par.Main(func(w *par.World) error {
		n := 0
		if w.Rank() == 0 {
			var err error
			if n, err = load(); err != nil {
				return err
			}
			if n == 0 {
				return errors.New("empty")
			}
			if n > 1e9 {
				log.Fatal("too large")
			}
		}
		n = share(w, n)
		a, start := par.NewArray[int](par.Block(w, n)), time.Now()
		for step := range n {
			if err := save(w, a.Gather()); err != nil {
				return err
			}
			if w.Rank() == 0 && time.Since(start) > time.Second {
				fmt.Println(step)
				start = time.Now()
			}
			if time.Since(start) > time.Hour {
				return errors.New("too slow")
			} else {
				a.Set(step, 1)
			}
		}
		all := a.Gather()
		if w.Rank() != 0 {
			return nil
		}
		w.Printf("%v %d\n", all, a.Len())
		return nil
	})
}

func bothSides(w *par.World, d par.Domain, a *par.Array[int], sum *par.Reducer[int], other func()) {
	var n int
	if w.Rank() == 0 {
		n = sum.Take()
		fmt.Println(n)
	} else {
		n = sum.Take()
	}
	if w.Rank() == 0 {
		a.Gather()
	} else {
		other()
	}
	for range n {
		par.For(d, func(int) {})
		done := sum.Take() == 0
		if w.Rank() == 0 {
			if done {
				break
			}
			continue
		}
		if done {
			break
		}
	}
	if w.Rank() > 0 {
		a.Gather()
		return
	}
	fmt.Println(a.Gather())
}

func sameOnAllRanks(w *par.World, d par.Domain, k int) {
	step := func() { par.For(d, func(int) {}) }
	if w.Size() > 2 && w.Rank() < w.Size() {
		step()
	}
	lo := w.Rank() * k
	for range make([]int, lo+k-lo) {
		step()
	}
	for p := w.Rank(); p < w.Rank()+w.Size(); p++ {
		step()
	}
	if w.Size() == 1 {
		for start := time.Now(); time.Since(start) < time.Second; {
			step()
		}
	}
	if rand.New(rand.NewSource(7)).Intn(2) == 0 {
		step()
	}
}

func agreedOn(w *par.World, d par.Domain, c *comm.Comm, stop []bool) error {
	for start := time.Now(); ; {
		par.For(d, func(int) {})
		stop[0] = time.Since(start) > time.Second
		if err := comm.Bcast(c, stop, 0); err != nil {
			return err
		}
		mine, all := [1]int{w.Rank()}, [1]int{}
		if all = mine; w.Size() > 1 {
			_ = comm.Allreduce(c, mine[:], all[:], comm.Sum)
		}
		seed := []int{0}
		if w.Rank() == 0 {
			seed[0] = rand.Int()
			for to := 1; to < w.Size(); to++ {
				_ = comm.Send(c, seed, to, 0)
			}
		} else if _, err := comm.Recv(c, seed, 0, 0); err != nil {
			return err
		}
		if stop[0] || all[0] == 0 || seed[0] == 0 {
			return nil
		}
	}
}

func ranksOfOneProcess() {
	n, kept := rand.Intn(100), 0
	_ = par.Run(4, func(w *par.World) error {
		par.NewArray[int](par.Block(w, n))
		if w.Rank() == 0 {
			kept = 5
		}
		return nil
	})
	_ = par.Run(4, func(w *par.World) error {
		par.NewArray[int](par.Block(w, kept))
		return nil
	})
}

func mapsInOrder(arrays map[string]*par.Array[int], sizes map[string]int, w *par.World, wanted string) {
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		arrays[name].Gather()
	}
	var names []string
	largest := 0
	for name, n := range sizes {
		names = append(names, name)
		if n > largest {
			largest = n
		}
	}
	sort.Strings(names)
	for _, name := range names {
		arrays[name].Gather()
	}
	for range sizes {
		par.NewArray[int](par.Block(w, largest))
	}
	for name, a := range arrays {
		if name == wanted {
			a.Gather()
		}
	}
}

// It may be meant for threads.
func ifLocal(w *par.World, a *par.Array[int], i int) int {
	if a.Domain().Owner(i) == w.Rank() {
		return a.Get(i)
	}
	return 0
}

func threadsMayDiffer(w *par.World, d par.Domain, a, b *par.Array[int], weights map[int]int) {
	me, lo := w.Rank(), w.Rank()*10
	targets := make([]int, 10)
	for k := range targets {
		targets[k] = lo + k
	}
	par.For(d, func(i int) {
		b.Set(i, me+ifLocal(w, a, i))
		b.Set(i, a.Get(targets[i-lo])+a.Get(rand.Intn(10))+a.Get(d.Owner(i)))
		for j, weight := range weights {
			par.Add(b.At(j), weight)
		}
		if d.Owner(i+1) == me {
			b.Set(i, a.Get(i+1))
		}
		for range i % 3 {
			w.Sync()
		}
	})
}

func slicesMayDiffer(w *par.World, d par.Domain, a *par.Array[int]) {
	mine := make([]int, w.Rank()+1)
	count := len(mine)
	par.For(d, func(i int) {
		j := 0
		for k := range count {
			j = max(j, mine[k])
		}
		for range mine {
			w.Sync()
		}
		a.Set(i, a.Get(j)+a.Get(len(mine)))
	})
}

type entry struct {
	residual float64
	took     time.Duration
}

type timedSolver struct {
	sum     *par.Reducer[float64]
	start   time.Time
	rank    int
	history []entry
	figures map[string]float64
}

func (s *timedSolver) note(name string, v float64) { s.figures[name] = v }

func (s *timedSolver) step() (entry, error) {
	e := entry{s.sum.Take(), time.Since(s.start)}
	if s.rank == 0 && e.took > time.Minute {
		return entry{}, errors.New("too slow")
	}
	s.history = append(s.history, e)
	s.note("residual", e.residual)
	s.note("seconds", e.took.Seconds())
	return e, nil
}

func timesBesideResults(w *par.World) error {
	s := &timedSolver{sum: par.NewSum[float64](w), start: time.Now(), rank: w.Rank(), figures: map[string]float64{}}
	for {
		e, err := s.step()
		if err != nil {
			return err
		}
		if e.residual < 1 || s.history[len(s.history)-1].residual < 1 || s.figures["residual"] < 1 || len(s.history) > 99 {
			return nil
		}
	}
}

func oneJobPerCase(cases map[string]int) {
	for name, n := range cases {
		fmt.Println(name, par.Run(2, func(w *par.World) error {
			par.NewArray[int](par.Block(w, n)).Gather()
			return nil
		}))
	}
}

func takingTurnsToPrint(w *par.World, a *par.Array[int]) {
	for turn := range w.Size() {
		if turn != w.Rank() {
			continue
		}
		fmt.Println(turn)
		break
	}
	switch {
	case w.Rank() < 0:
		panic("no rank")
	case w.Rank() == 0:
		fmt.Println("first")
		fallthrough
	default:
		a.Gather()
	}
}

func eitherBuffer(w *par.World, n int) {
	var buf []int
	if w.Rank() == 0 {
		buf = []int{n}
	} else {
		buf = make([]int, 1)
	}
	_ = comm.Bcast(w.Comm(), buf, 0)
	for range buf {
		par.NewArray[int](par.Block(w, buf[0]))
	}
}

func untilSignalled(w *par.World, d par.Domain) {
	for !w.Signalled() {
		par.For(d, func(int) {})
	}
}
