package parfile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

// inScratchFolder runs a program on two ranks, and prints what matches a pattern in the file that it writes.
func inScratchFolder(name, pattern string, program func(w *par.World, path string) error) {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, name)
	if err := par.Run(2, func(w *par.World) error { return program(w, path) }); err != nil {
		fmt.Println(err)
	}
	contents, _ := os.ReadFile(path)
	for _, match := range regexp.MustCompile(pattern).FindAll(contents, -1) {
		fmt.Printf("%s\n", match)
	}
}

func ExampleWriteVTI() {
	type cell struct {
		Density  float64
		Velocity [2]float64
	}
	inScratchFolder("flow.vti", `WholeExtent.*"|Name=.*Components="."`, func(w *par.World, path string) error {
		cells := par.NewArray2[cell](par.Block2(w, 40, 10))
		cells.Fill(cell{1.2, [2]float64{3, 0}})
		return parfile.WriteVTI(w, path, parfile.Grid{Spacing: [3]float64{0.1, 0.1}}, parfile.CellData("", cells))
	})
	// Output:
	// WholeExtent="0 40 0 10 0 0" Origin="0 0 0" Spacing="0.1 0.1 0.1"
	// Name="Density" NumberOfComponents="1"
	// Name="Velocity" NumberOfComponents="3"
}

func ExampleWriteVTU() {
	type node struct {
		Pos  [2]float64 `parfile:"position"`
		Heat float64
	}
	inScratchFolder("strip.vtu", `NumberOfPoints.*"|Scalars="\w+"`, func(w *par.World, path string) error {
		nodes, triangles := par.NewArray[node](par.Block(w, 10)), par.NewArray[[3]int](par.Block(w, 8))
		par.For(nodes.Domain(), func(i int) { nodes.Set(i, node{[2]float64{float64(i / 2), float64(i % 2)}, float64(i)}) })
		par.For(triangles.Domain(), func(i int) { triangles.Set(i, [3]int{i, i + 1, i + 2}) })
		return parfile.WriteVTU(w, path, parfile.Points(nodes, "position"), parfile.Cells(parfile.Polygons, triangles), parfile.PointData("", nodes))
	})
	// Output:
	// NumberOfPoints="10" NumberOfCells="8"
	// Scalars="Heat"
}

func ExampleAppendPVD() {
	inScratchFolder("run.pvd", `timestep.*"`, func(w *par.World, path string) error {
		u := par.NewArray[float64](par.Block(w, 100))
		for _, step := range []int{0, 1, 2, 1, 2} { // as if the run had gone back to a checkpoint
			frame := filepath.Join(filepath.Dir(path), fmt.Sprintf("u-%d.vti", step))
			if err := parfile.WriteVTI(w, frame, parfile.Grid{}, parfile.PointData("u", u)); err != nil {
				return err
			}
			if err := parfile.AppendPVD(w, path, 0.5*float64(step), frame); err != nil {
				return err
			}
		}
		return nil
	})
	// Output:
	// timestep="0" part="0" file="u-0.vti"
	// timestep="0.5" part="0" file="u-1.vti"
	// timestep="1" part="0" file="u-2.vti"
}

func ExampleWriteNPY_records() {
	type body struct {
		Pos  [3]float64
		Mass float32 `parfile:"m"`
	}
	inScratchFolder("bodies.npy", `\[.*\]`, func(w *par.World, path string) error {
		return parfile.WriteNPY(w, path, par.NewArray[body](par.Block(w, 1000)))
	})
	// Output: [('Pos', '<f8', (3,)), ('m', '<f4')]
}
