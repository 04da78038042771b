// SELECT station, count, sum, max FROM file GROUP BY station ORDER BY sum DESC, by hashing and a sample sort.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/commopt/commopt/bench/apps/groupby/table"
	"github.com/commopt/commopt/runtime/par"
)

const chunk, buckets, parts = 1 << 20, 1024, 64

func group(w *par.World, path string) (*par.Lists[table.Group], error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	groups := par.NewLists[table.Group](par.Block(w, buckets))
	par.For(par.Block(w, int(info.Size()/chunk)+1), func(c int) {
		err := table.Read(f, int64(c)*chunk, int64(c+1)*chunk, func(g table.Group) {
			groups.Append(int(g.Key.Hash()%buckets), g)
		})
		if err != nil {
			w.Fail(fmt.Errorf("%s: %w", path, err))
		}
	})
	par.For(groups.Domain(), func(b int) { groups.SetRow(b, table.Fold(groups.Row(b))) })
	return groups, nil
}

// sampleSort gives the elements of l in order.
func sampleSort[T any](w *par.World, l *par.Lists[T], compare func(a, b T) int) *par.Array[T] {
	samples := par.NewLists[T](par.Block(w, 1))
	par.For(l.Domain(), func(b int) {
		if row := l.Row(b); len(row) > 0 {
			samples.Append(0, row[len(row)/2])
		}
	})
	all := samples.Row(0)
	slices.SortFunc(all, compare)
	var splitters []T
	for p := 1; p < parts && len(all) > 0; p++ {
		splitters = append(splitters, all[p*len(all)/parts])
	}
	d := par.Block(w, parts)
	dealt, first := par.NewLists[T](d), par.NewArray[int](d)
	par.ForEach(l, func(_ int, v T) {
		p, _ := slices.BinarySearchFunc(splitters, v, compare)
		dealt.Append(p, v)
	})
	par.For(d, func(p int) { first.Set(p, dealt.RowLen(p)) })
	out := par.NewArray[T](par.Block(w, par.Scan(first)))
	par.For(d, func(p int) {
		row := slices.Clone(dealt.Row(p))
		slices.SortFunc(row, compare)
		for k, v := range row {
			out.Set(first.Get(p)+k, v)
		}
	})
	return out
}

func main() {
	size := flag.Int("size", 1000000, "rows to generate, if no file is given")
	flag.Parse()
	par.Main(func(w *par.World) error {
		path := flag.Arg(0)
		if path == "" {
			if w.Rank() == 0 {
				var err error
				if path, err = table.Generate(*size); err != nil {
					return err
				}
				defer os.Remove(path)
			}
			path = string(par.BroadcastSlice(w, []byte(path)))
		}
		start := w.Clock()
		groups, err := group(w, path)
		if err != nil {
			return err
		}
		sorted := sampleSort(w, groups, table.BySum)
		if took := w.Clock() - start; w.Rank() == 0 {
			fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
		}
		n := sorted.Len()
		w.Printf("%d groups\n", n)
		if n > 0 {
			w.Printf("%v\n%v\n%v\n", sorted.Get(0), sorted.Get(n/2), sorted.Get(n-1))
		}
		return nil
	})
}
