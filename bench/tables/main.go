// Tables times parfile.ReadTable on two ranks beside pandas.read_csv.
//
//	go run ./bench/tables [-mb 1000] [-rounds N] [long] [short] [quoted] [two] [gzip]
package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// A shape is a kind of file, and which of its columns are read.
type shape struct {
	name, row, columns string
}

const (
	long   = "%d,%v,%v,%v,%v,%d,site%d\n"
	short  = "%d,%.2f,%.3f,%.1f,%.4f,%d,site%d\n"
	quoted = "\"%d\",%.6f,%.6f,%.6f,%.6f,%d,\"Site %d, north\"\n"
)

var shapes = []shape{{"long", long, "all"}, {"two", long, "two"}, {"short", short, "all"}, {"quoted", quoted, "all"}, {"gzip", long, "all"}}

const pandas = `
import sys, time, pandas
start = time.time()
rows = pandas.read_csv(sys.argv[2], usecols=None if sys.argv[1] == "all" else ["a", "c"])
print(time.time() - start, len(rows))`

var megabytes = flag.Int("mb", 1000, "the `size` of each table, unpacked")

func main() { rig.Main("tables", 3, run) }

func (s shape) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	var to io.WriteCloser = file
	if s.name == "gzip" {
		defer file.Close()
		to, _ = gzip.NewWriterLevel(file, gzip.BestSpeed)
	}
	out, rng := bufio.NewWriter(to), rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(out, "id,a,b,c,d,count,name")
	for id, size := 0, 0; size < *megabytes*1e6 && err == nil; id++ {
		var n int
		n, err = fmt.Fprintf(out, s.row, id, rng.NormFloat64(), 100*rng.Float64(), 1e4*rng.Float64(), rng.ExpFloat64(), rng.IntN(1000), rng.IntN(500))
		size += n
	}
	return errors.Join(out.Flush(), to.Close())
}

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("shape", shapes, func(s shape) string { return s.name }, flag.Args())
	if err != nil {
		return err
	}
	if err := r.BuildGo("./bench/tables/read"); err != nil {
		return err
	}
	fmt.Printf("%s\n\n%d MB.\n\n", r.Setting(), *megabytes)
	table.Header("table", "ReadTable, s", "pandas, s", "ratio", "at most 0.5", "MB above the share", "at most 64")
	for _, s := range chosen {
		if err := s.measure(r); err != nil {
			return err
		}
	}
	return nil
}

func (s shape) measure(r *rig.Rig) error {
	path := r.Path("table.csv")
	if s.name == "gzip" {
		path += ".gz"
	}
	defer os.Remove(path)
	if err := s.write(path); err != nil {
		return err
	}
	var ours, theirs table.Series
	above := 0.0
	for range r.Rounds {
		var seconds [2]float64
		var rows [2]int
		var bytes float64
		if _, err := r.Measure(r.Launch(2, "shm", r.Path("read"), s.columns, path), "%g %d %g", &seconds[0], &rows[0], &bytes); err != nil {
			return err
		}
		if _, err := r.Measure(rig.Command{"python3", "-c", pandas, s.columns, path}, "%g %d", &seconds[1], &rows[1]); err != nil {
			return fmt.Errorf("this needs python3 with pandas: %w", err)
		}
		if rows[0] != rows[1] {
			return fmt.Errorf("ReadTable finds %d rows, and pandas %d", rows[0], rows[1])
		}
		ours, theirs, above = append(ours, seconds[0]), append(theirs, seconds[1]), max(above, bytes/1e6)
	}
	ratio := ours.Over(theirs)
	table.Row(s.name, ours, theirs, ratio.Spread(), table.Verdict(ratio.Median() <= 0.5), above, table.Verdict(above <= 64))
	return nil
}
