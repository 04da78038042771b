// Dct compresses a picture as JPEG does. It takes the cosine transform of each tile with
// gonum's BLAS, rounds the coefficients, transforms them back, and prints what was lost.
//
//	commopt run -n 4 ./examples/dct -n 2048 -tile 16
package main

import (
	"errors"
	"flag"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/commopt/commopt/runtime/par"
)

var (
	size    = flag.Int("n", 512, "pixels per side, a multiple of -tile")
	side    = flag.Int("tile", 16, "pixels per side of a tile")
	quantum = flag.Float64("quantum", 8, "coefficients are rounded to multiples of this")
)

func square(n int, data []float64) blas64.General {
	return blas64.General{Rows: n, Cols: n, Stride: n, Data: data}
}

// cosines returns the orthogonal matrix of the transform.
func cosines(n int) blas64.General {
	c := make([]float64, n*n)
	for k := range n {
		for x := range n {
			c[k*n+x] = math.Sqrt(float64(min(k+1, 2))/float64(n)) * math.Cos(math.Pi*float64(k*(2*x+1))/float64(2*n))
		}
	}
	return square(n, c)
}

func brightness(i, j int) float64 { return 128 + 100*math.Sin(float64(i*i+2*j*j)/4000) }

func run(w *par.World) error {
	n, m, q := *size, *side, *quantum
	if n < 1 || m < 1 || n%m != 0 || !(q > 0) {
		return errors.New("-n, -tile and -quantum have to be positive, and -n a multiple of -tile")
	}
	picture := par.NewArray2[float64](par.Block2(w, n, n))
	par.For2(picture.Domain(), func(i, j int) { picture.Set(i, j, brightness(i, j)) })

	c, scratch, kept := cosines(m), par.NewScratch[float64](w), par.NewSum[int](w)
	par.ForTiles2(picture, m, m, func(_, _, _, _ int, tile []float64) {
		x, t := square(m, tile), square(m, scratch.Make(m*m))
		blas64.Gemm(blas.NoTrans, blas.NoTrans, 1, c, x, 0, t) // X becomes C X Cᵀ
		blas64.Gemm(blas.NoTrans, blas.Trans, 1, t, c, 0, x)
		for k, v := range tile {
			if tile[k] = q * math.Round(v/q); tile[k] != 0 {
				kept.Put(1)
			}
		}
		blas64.Gemm(blas.Trans, blas.NoTrans, 1, c, x, 0, t) // and then Cᵀ X C
		blas64.Gemm(blas.NoTrans, blas.NoTrans, 1, t, c, 0, x)
	})

	squares := par.NewSum[float64](w)
	par.For2(picture.Domain(), func(i, j int) {
		lost := picture.Get(i, j) - brightness(i, j)
		squares.Put(lost * lost)
	})
	w.Printf("kept %d of %d coefficients, with an RMS error of %.6f\n", kept.Take(), n*n, math.Sqrt(squares.Take())/float64(n))
	return nil
}

func main() {
	flag.Parse()
	par.Main(run)
}
