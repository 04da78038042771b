package main

import (
	"os"
	"runtime/pprof"

	"github.com/commopt/commopt/runtime/comm"
)

func main() {
	f, _ := os.Create("cpu.prof")
	pprof.StartCPUProfile(f) // want `every rank calls pprof.StartCPUProfile`
	defer pprof.StopCPUProfile()
	comm.Main(func(c *comm.Comm) error { return c.Barrier() })
}
