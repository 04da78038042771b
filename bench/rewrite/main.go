// Rewrite times commopt rewrite against go vet on one generated package, at
// several sizes, and prints a table.
//
//	go run ./bench/rewrite [-runs N] [BLOCKS...]
//
// Dependencies are in the build cache. The package itself changes before every
// run, so that neither tool can answer from a cache. Times are the best of the runs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// unit has a block of each common kind. Its @ becomes a number.
const (
	blocksPerUnit = 5
	unitsPerFile  = 10
	unit          = `
type grid@ struct {
	u *par.Array2[float64]
	n int
}

func (g *grid@) at(i, j int) float64 { return g.u.Get((i+g.n)%g.n, (j+g.n)%g.n) }

func Step@(w *par.World, u *par.Array2[float64], x, y *par.Array[float64], rows *par.Lists[int], n int) float64 {
	g := &grid@{u, n}
	par.For2(u.Domain(), func(i, j int) {
		u.Set(i, j, (g.at(i-1, j)+g.at(i+1, j)+g.at(i, j-1)+g.at(i, j+1))/4)
	})
	par.For(x.Domain(), func(i int) {
		sum := 0.0
		for _, j := range rows.Row(i) {
			sum += x.Get(j)
		}
		y.Set(i, sum)
	})
	par.For(x.Domain(), func(i int) {
		x.Set(i, y.Get(i)+@)
		w.Sync()
		y.Set(i, x.Get(i*i%n))
	})
	par.For(x.Domain(), func(i int) { par.Add(y.At(int(x.Get(i))%n), 1) })
	dot := par.NewSum[float64](w)
	par.For(x.Domain(), func(i int) { dot.Put(x.Get(i) * y.Get(i)) })
	return dot.Take()
}
`
)

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "runs of each tool at each size")
	flag.Parse()
	sizes := flag.Args()
	if len(sizes) == 0 {
		sizes = []string{"50", "500", "5000"}
	}
	if err := run(sizes, max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

func run(sizes []string, runs int) error {
	dir, err := os.MkdirTemp("", "bench-rewrite-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	commopt := filepath.Join(dir, "commopt.exe")
	if _, err := timed("", "go", "build", "-o", commopt, scratch.Commopt+"/cmd/commopt"); err != nil {
		return err
	}

	fmt.Println("| blocks | go vet | commopt rewrite | ratio |\n| ---: | ---: | ---: | ---: |")
	for _, size := range sizes {
		blocks, err := strconv.Atoi(size)
		if err != nil || blocks <= 0 || blocks%blocksPerUnit != 0 {
			return fmt.Errorf("%q is not a positive multiple of %d", size, blocksPerUnit)
		}
		module := filepath.Join(dir, size)
		vet, rewrite := time.Hour, time.Hour
		for range 1 + runs { // the first fills the cache
			if err := generate(module, blocks); err != nil {
				return err
			}
			v, vetErr := timed(module, "go", "vet", ".")
			r, rewriteErr := timed(module, commopt, "rewrite", "-strict", ".")
			if err := errors.Join(vetErr, rewriteErr); err != nil {
				return err
			}
			vet, rewrite = min(vet, v), min(rewrite, r)
		}
		fmt.Printf("| %d | %.2f s | %.2f s | %.2f |\n", blocks, vet.Seconds(), rewrite.Seconds(), rewrite.Seconds()/vet.Seconds())
	}
	return nil
}

func generate(dir string, blocks int) error {
	header := fmt.Sprintf("// Written at %v.\n\npackage many\n\nimport %q\n", time.Now(), scratch.Commopt+"/runtime/par")
	files := map[string][]byte{}
	for i := range blocks / blocksPerUnit {
		name := fmt.Sprintf("part%d.go", i/unitsPerFile)
		if files[name] == nil {
			files[name] = []byte(header)
		}
		files[name] = append(files[name], strings.ReplaceAll(unit, "@", strconv.Itoa(i))...)
	}
	return errors.Join(scratch.Write(dir, files), scratch.Module(dir, "many"))
}

func timed(dir, name string, args ...string) (time.Duration, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	return time.Since(start), nil
}
