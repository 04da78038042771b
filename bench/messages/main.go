// Messages measures the message layer beside Open MPI, and prints Markdown tables.
//
//	go run ./bench/messages [-rounds N] [pair|crowd|topologies|costs]...
//
// The contenders of a row take turns, so that noise falls on both.
//
// A run checks its payload, and gives the fastest of 20 batches. The C is built with mpicc -O3,
// and uses ob1 with tcp or vader; without Open MPI its columns stay empty. On loopback commopt
// selects the congestion control reno, and Open MPI keeps the machine's default.
//
// In costs, the allocations are those of the whole process, heartbeats included. The share of
// a core is that of eight ranks that wait for five seconds, with the launcher's time charged to them.
package main

import (
	"flag"
	"fmt"

	"github.com/commopt/commopt/bench/internal/rig"
)

type section struct {
	name string
	run  func(*bench) error
}

var sections = []section{
	{"pair", (*bench).pair},
	{"crowd", (*bench).crowd},
	{"topologies", (*bench).topologies},
	{"costs", (*bench).costs},
}

func main() { rig.Main("messages", 7, run) }

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("section", sections, func(s section) string { return s.name }, flag.Args())
	if err != nil {
		return err
	}
	b := &bench{r, r.FindMPI()}
	if err := b.build(); err != nil {
		return err
	}
	for _, section := range chosen {
		if err := section.run(b); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}
