package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

var late string

func init() { late = fmt.Sprint(os.Getpid()) }

func heapTo(name string) {
	f, _ := os.Create(name)
	pprof.WriteHeapProfile(f)
}

func main() {
	heapTo(fmt.Sprintf("heap.%d", os.Getpid()))
	heapTo("heap." + strconv.Itoa(os.Getpid()))
	heapTo("heap." + os.Getenv("SLURM_PROCID"))
	heapTo(time.Now().Format(time.RFC3339Nano))
	heapTo(late)
	dir, _ := os.MkdirTemp("", "")
	heapTo(filepath.Join(dir, "heap"))
	temporary, _ := os.CreateTemp("", "heap")
	pprof.WriteHeapProfile(temporary)
	if os.Getenv("COMMOPT_RANK") == "0" {
		heapTo("heap")
	}
	var rank int
	var root bool
	par.Main(func(w *par.World) error {
		rank = w.Rank()
		heapTo(fmt.Sprint("heap.", w.Rank()))
		heapTo(filepath.Join([]string{"out", strconv.Itoa(rank)}...))
		chosen := "others"
		if w.Rank() == 0 {
			heapTo("heap")
			chosen, root = "first", true
		}
		heapTo(chosen)
		if w.Size() == 1 {
			heapTo("heap")
		}
		if w.Rank() != 1 {
			return nil
		}
		heapTo("heap")
		return nil
	})
	heapTo(fmt.Sprint("heap.", rank))
	if rank == 0 {
		heapTo("heap")
	}
	if root {
		heapTo("heap")
	}
	os.Chdir(dir)
	heapTo("heap")
}
