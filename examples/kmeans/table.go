package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

func clusterTable(w *par.World, file string) (err error) {
	columns := strings.Split(*names, ",")
	if *names == "" {
		if columns, err = parfile.NumericColumns(w, file); err != nil {
			return err
		}
	}
	switch {
	case len(columns) <= few:
		return clusterColumns[[few]float64](w, file, columns)
	case len(columns) <= many:
		return clusterColumns[[many]float64](w, file, columns)
	}
	return fmt.Errorf("%s: there are %d columns; choose at most %d with -columns", file, len(columns), many)
}

func clusterColumns[P point](w *par.World, file string, columns []string) error {
	points, err := readPoints[P](w, file, columns)
	if err != nil {
		return err
	}
	w.Printf("columns %q\n", columns)
	return cluster(w, points, fmt.Sprint(points.Len(), " rows"), columns)
}

// readPoints refuses a row with a missing value, which has no distance from the others.
func readPoints[P point](w *par.World, file string, columns []string) (*par.Array[P], error) {
	points, err := parfile.ReadTable[P](w, file, par.Block, parfile.WithColumns(columns...))
	if err != nil {
		return nil, err
	}
	first := par.NewMin[int](w)
	par.For(points.Domain(), func(i int) {
		if p := points.Get(i); math.IsNaN(squaredDistance(p, p)) {
			first.Put(i)
		}
	})
	if i := first.Take(); i < points.Len() {
		return nil, fmt.Errorf("%s: row %d of the data has a value that is missing or infinite; remove it, or choose other -columns", file, i+1)
	} else if points.Len() == 0 {
		return nil, fmt.Errorf("%s: the table has no rows", file)
	}
	return points, nil
}

func writeClusters[P point](w *par.World, file string, points *par.Array[P], centres []P) error {
	if file == "" {
		return nil
	}
	type row struct {
		Cluster  int
		Distance float64
	}
	rows := par.NewArray[row](points.Domain())
	par.For(points.Domain(), func(i int) {
		c, squared := nearest(points.Get(i), centres)
		rows.Set(i, row{c, math.Sqrt(squared)})
	})
	return parfile.WriteTable(w, file, rows)
}
