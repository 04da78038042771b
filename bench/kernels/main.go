// Kernels times natural par programs beside tuned C with Open MPI, PETSc and plain
// Go, and prints Markdown tables.
//
//	go run ./bench/kernels [-tables LIST] [-transports LIST] [-rounds N] [-trials N] [-quick] [-chart FILE] [KERNEL...]
//
// The tables are speed, petsc, jobs, single, memory and growth. A kernel's contenders
// take turns, so that noise falls on all, and each checks its own result. The
// folders beside this file hold them: a par program for each kernel, which
// commopt run can start alone, the C in peer, and the sequential Go in plain.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/commopt/commopt/bench/internal/rig"
)

var (
	tableNames     = flag.String("tables", "", "print only this `list` of speed, petsc, jobs, single, memory and growth")
	transportNames = flag.String("transports", "", "use only this `list` of tcp and shm")
	chartFile      = flag.String("chart", "", "draw the speed table in this SVG `file`")
	trials         = flag.Uint("trials", 0, "the `number` of trials in a job, in place of the kernel's own")
	quick          = flag.Bool("quick", false, "shrink the kernels to see that all runs; the figures then mean nothing")
)

func main() { rig.Main("kernels", 3, run) }

func run(r *rig.Rig) error {
	chosen, errKernels := rig.Choose("kernel", kernels, func(k kernel) string { return k.name }, flag.Args())
	tables, errTables := rig.Choose("table", reports, func(t report) string { return t.name }, rig.List(*tableNames))
	transports, errTransports := rig.Choose("transport", rig.Transports, func(t string) string { return t }, rig.List(*transportNames))
	if err := errors.Join(errKernels, errTables, errTransports); err != nil {
		return err
	}
	for i := range chosen {
		chosen[i].trials = cmp.Or(int(*trials), chosen[i].trials)
		if *quick {
			chosen[i] = chosen[i].shrunk()
		}
	}
	b := &bench{Rig: r, kernels: chosen, transports: transports, hasMPI: r.FindMPI(), samples: map[entry]*sample{}}
	tables = slices.DeleteFunc(tables, func(t report) bool { return len(b.rows(t.name)) == 0 })
	if len(tables) == 0 {
		return errors.New("none of these tables has a row for these kernels and transports")
	}
	prints := func(name string) bool {
		return slices.ContainsFunc(tables, func(t report) bool { return t.name == name })
	}
	if b.hasMPI && len(b.rows("petsc")) > 0 && (prints("petsc") || prints("jobs")) {
		b.petscFlags = r.FindPETSc()
	}
	if *chartFile != "" && (!b.hasMPI || !prints("speed")) {
		return errors.New("-chart needs Open MPI and the speed table")
	}

	entries := b.entries(tables)
	if err := b.build(slices.Concat(entries...)); err != nil {
		return err
	}
	for i, k := range chosen {
		log.Printf("measuring %s (%d of %d)", k.name, i+1, len(chosen))
		if err := b.measure(entries[i]); err != nil {
			return err
		}
	}
	fmt.Println(r.Setting())
	for _, t := range tables {
		fmt.Println()
		t.print(b, b.rows(t.name))
	}
	if *chartFile == "" {
		return nil
	}
	return os.WriteFile(*chartFile, b.chart(b.rows("speed")), 0o666)
}
