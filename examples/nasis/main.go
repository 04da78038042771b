// Nasis runs the integer sort of the NAS Parallel Benchmarks, with its partial and full verification.
//
//	commopt run -n 4 ./examples/nasis -class A
//
// The benchmark asks only for the keys' ranks in each iteration. This program sorts them every time.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

var (
	name  = flag.String("class", "S", "the size of the problem: S, W, A or B")
	size  = flag.Int("n", 0, "keys, in place of the class's; the published ranks are then not checked")
	timed = flag.Bool("time", false, "print the seconds that the iterations take, on standard error")
)

const iterations = 10

// iterate changes two keys, sorts all, and checks the ranks of the probes' keys, which never change.
func iterate(c class, t int, probed []int32, keys, sorted *par.Array[int32]) error {
	keys.Set(t, int32(t))
	keys.Set(t+iterations, int32(1<<c.keyBits-t))
	sorted.Copy(keys)
	par.Sort(sorted)
	for k, p := range c.probes {
		key, rank := probed[k], p.rank+t*p.drift
		if pair := sorted.GatherSlice(sorted.Domain().Slice(rank-1, rank+1)); pair[0] >= key || pair[1] != key {
			return fmt.Errorf("in iteration %d, key %d does not have the rank %d", t, p.index, rank)
		}
	}
	return nil
}

// verify checks that sorted ascends, and by a checksum that it has the same keys.
func verify(w *par.World, keys, sorted *par.Array[int32]) error {
	descents, checksum, scramble := par.NewSum[int](w), par.NewSum[uint64](w), par.Random(1)
	par.For(keys.Domain(), func(i int) {
		if i > 0 && sorted.Get(i-1) > sorted.Get(i) {
			descents.Put(1)
		}
		checksum.Put(scramble.Uint64(int(keys.Get(i))) - scramble.Uint64(int(sorted.Get(i))))
	})
	if n := descents.Take(); n > 0 {
		return fmt.Errorf("%d keys are out of order", n)
	}
	if checksum.Take() != 0 {
		return errors.New("the sort has changed some keys")
	}
	return nil
}

func run(w *par.World) error {
	c, ok := classes[*name]
	if !ok {
		return fmt.Errorf("there is no class %q; choose S, W, A or B", *name)
	}
	if *size != 0 {
		if c.keys, c.probes = *size, nil; c.keys <= 2*iterations {
			return fmt.Errorf("-n has to be more than %d", 2*iterations)
		}
	}
	d, bits := par.Block(w, c.keys), c.keyBits
	keys, sorted := par.NewArray[int32](d), par.NewArray[int32](d)
	par.For(d, func(i int) { keys.Set(i, key(i, bits)) })
	var probed []int32
	for _, p := range c.probes {
		probed = append(probed, keys.Get(p.index))
	}

	var start time.Duration
	for t := 0; t <= iterations; t++ {
		if err := iterate(c, max(t, 1), probed, keys, sorted); err != nil {
			return err
		}
		if t == 0 { // the benchmark runs its first iteration once without timing it
			start = w.Clock()
		}
	}
	if took := w.Clock() - start; *timed && w.Rank() == 0 {
		fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
	}
	if err := verify(w, keys, sorted); err != nil {
		return err
	}
	w.Printf("%d keys sorted: least %d, median %d, greatest %d\n", c.keys, sorted.Get(0), sorted.Get(c.keys/2), sorted.Get(c.keys-1))
	if c.probes != nil {
		w.Printf("class %s verified\n", *name)
	}
	return nil
}

func main() {
	flag.Parse()
	par.Main(run)
}
