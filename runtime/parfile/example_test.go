package parfile_test

import (
	"bytes"
	"log"
	"os"
	"path/filepath"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

// onFile runs body on two ranks, with a file that holds some text.
func onFile(text string, body func(w *par.World, path string) error) {
	folder, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		log.Panic(err)
	}
	if err := par.Run(2, func(w *par.World) error { return body(w, path) }); err != nil {
		log.Panic(err)
	}
}

func ExampleReadGraph() {
	onFile("km,town,neighbour\n41,Bath,Wells\n19,Bath,Bristol\n", func(w *par.World, path string) error {
		g, err := parfile.ReadGraph(w, path, par.Block, parfile.WithEndpoints("town", "neighbour"), parfile.WithWeight("km"))
		if err != nil {
			return err
		}
		for _, e := range g.Edges.Row(0) {
			w.Printf("%s to %s: %v\n", g.Name(0), g.Name(e.To), e.Weight)
		}
		return nil
	})
	// Output:
	// Bath to Bristol: 19
	// Bath to Wells: 41
}

func ExampleReadTable() {
	type planet struct {
		Name  [16]byte
		Mass  float64 `parfile:"mass (kg)"`
		Moons int
	}
	onFile("name,found,moons,mass (kg)\nMars,,2,6.4e23\nPluto,1930,5,NA\n", func(w *par.World, path string) error {
		planets, err := parfile.ReadTable[planet](w, path, par.Block)
		if err != nil {
			return err
		}
		for _, p := range planets.Gather() {
			w.Printf("%s %v %d\n", bytes.TrimRight(p.Name[:], "\x00"), p.Mass, p.Moons)
		}
		return nil
	})
	// Output:
	// Mars 6.4e+23 2
	// Pluto NaN 5
}

func ExampleWriteTable() {
	type row struct{ N, Square int }
	onFile("", func(w *par.World, path string) error {
		rows := par.NewArray[row](par.Block(w, 3))
		par.For(rows.Domain(), func(i int) { rows.Set(i, row{i, i * i}) })
		if err := parfile.WriteTable(w, path, rows); err != nil {
			return err
		}
		written, err := os.ReadFile(path)
		w.Printf("%s", written)
		return err
	})
	// Output:
	// N,Square
	// 0,0
	// 1,1
	// 2,4
}

func ExampleReadMatrix() {
	onFile("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 -1\n", func(w *par.World, path string) error {
		a, err := parfile.ReadMatrix[float64](w, path, par.Block)
		if err != nil {
			return err
		}
		w.Printf("%v %v\n", a.Rows.Row(0), a.Rows.Row(1))
		return nil
	})
	// Output: [{0 4} {1 -1}] [{0 -1}]
}

// The file's numbers are converted if they fit the type that is asked for.
func ExampleReadNPY() {
	onFile("", func(w *par.World, path string) error {
		squares := par.NewArray[int32](par.Block(w, 4))
		par.For(squares.Domain(), func(i int) { squares.Set(i, int32(i*i)) })
		if err := parfile.WriteNPY(w, path, squares); err != nil {
			return err
		}
		floats, err := parfile.ReadNPY[float64](w, path, par.Cyclic)
		if err != nil {
			return err
		}
		w.Printf("%.1f\n", floats.Gather())
		return nil
	})
	// Output: [0.0 1.0 4.0 9.0]
}

// A layout of your own learns the file's shape. This one keeps each row on one rank.
func ExampleReadNPY2() {
	wholeRows := func(w *par.World, rows, columns int) par.Domain2 {
		w.Printf("%d rows of %d\n", rows, columns)
		return par.Product(par.Block(w, rows), par.Cuts(w, columns))
	}
	onFile("", func(w *par.World, path string) error {
		saved := par.NewArray2[int](par.Block2(w, 4, 3))
		par.For2(saved.Domain(), func(i, j int) { saved.Set(i, j, 10*i+j) })
		if err := parfile.WriteNPY2(w, path, saved); err != nil {
			return err
		}
		samples, err := parfile.ReadNPY2[int](w, path, wholeRows)
		if err != nil {
			return err
		}
		w.Printf("%d\n", samples.Get(3, 2))
		return nil
	})
	// Output:
	// 4 rows of 3
	// 32
}

// A program can choose a table's columns when it runs.
func ExampleNumericColumns() {
	onFile("species,length,width\nsetosa,5.1,3.5\nvirginica,6.3,3.3\n", func(w *par.World, path string) error {
		columns, err := parfile.NumericColumns(w, path)
		if err != nil {
			return err
		}
		points, err := parfile.ReadTable[[2]float64](w, path, par.Block, parfile.WithColumns(columns...))
		if err != nil {
			return err
		}
		w.Printf("%v %v\n", columns, points.Gather())
		return nil
	})
	// Output: [length width] [[5.1 3.5] [6.3 3.3]]
}
