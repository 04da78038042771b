// The ranks of a Run have one process, and so one profile.
package main

import (
	"os"
	"runtime/pprof"

	"github.com/commopt/commopt/runtime/par"
)

func main() {
	f, _ := os.Create("cpu.prof")
	pprof.StartCPUProfile(f)
	defer pprof.StopCPUProfile()
	par.Run(4, func(w *par.World) error { return nil })
}
