// The group-by with a map and slices.SortFunc.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/commopt/commopt/bench/apps/groupby/table"
)

func main() {
	size := flag.Int("size", 1000000, "rows to generate, if no file is given")
	flag.Parse()
	path := flag.Arg(0)
	if path == "" {
		var err error
		if path, err = table.Generate(*size); err != nil {
			log.Fatal(err)
		}
		defer os.Remove(path)
	}
	start := time.Now()
	f, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	index := map[table.Key]int{}
	var out []table.Group
	err = table.Read(f, 0, 1<<62, func(g table.Group) {
		if i, ok := index[g.Key]; ok {
			out[i].Merge(g)
		} else {
			index[g.Key], out = len(out), append(out, g)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	slices.SortFunc(out, table.BySum)
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
	n := len(out)
	fmt.Printf("%d groups\n", n)
	if n > 0 {
		fmt.Printf("%v\n%v\n%v\n", out[0], out[n/2], out[n-1])
	}
}
