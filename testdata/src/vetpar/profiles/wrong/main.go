package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"runtime/trace"

	"github.com/commopt/commopt/runtime/par"
)

var name = flag.String("cpuprofile", "", "")

func create(name string) *os.File {
	f, err := os.Create(name)
	if err != nil {
		log.Fatal(err)
	}
	return f
}

func main() {
	flag.Parse()
	if *name != "" {
		f, err := os.Create(*name)
		if err != nil {
			log.Fatal(err)
		}
		if err := pprof.StartCPUProfile(f); err != nil { // want `every rank calls pprof.StartCPUProfile on the one file that is created at main.go:29.*-cpuprofile`
			log.Fatal(err)
		}
		defer pprof.StopCPUProfile()
	}
	trace.Start(bufio.NewWriter(create(filepath.Join("out", "trace")))) // want `every rank calls trace.Start`
	par.Main(func(w *par.World) error {
		f, err := os.OpenFile(fmt.Sprintf("heap%d.prof", w.Size()), os.O_CREATE|os.O_WRONLY, 0o666)
		if err != nil {
			return err
		}
		return pprof.WriteHeapProfile(f) // want `-memprofile`
	})
	defer func() {
		pprof.Lookup("block").WriteTo(create("block.prof"), 0) // want `each other: put the rank`
	}()
}
