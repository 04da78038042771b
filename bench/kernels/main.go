// Kernels times natural par programs beside tuned C with Open MPI, PETSc and plain
// Go, and prints Markdown tables.
//
//	go run ./bench/kernels [-tables LIST] [-transports LIST] [-rounds N] [-trials N] [-quick] [-chart FILE] [KERNEL...]
//
// The tables are speed, petsc, jobs, single, memory and growth. A kernel's contenders
// take turns, so that noise falls on all, and each checks its own result. The
// folders beside this file hold them: a par program for each kernel, which
// commopt run can start alone, the C in peer, and the sequential Go in plain.
//
// # The contenders
//
// Without gcc and Open MPI only the Go columns are filled, and without pkg-config and PETSc
// its column is empty. -quick takes tiny sizes, and only shows that everything runs.
//
// The par programs have no tiles, buckets or buffers. The C works on the same data, may fuse
// multiplies and adds, reuses its buffers and sends 32-bit offsets. Its arrays lie in huge
// pages, each at another offset so that they do not collide in the caches, and mpirun binds
// each rank to a core.
//
//	kernel       a step                                    C's way
//	heat2d, 3d   a 5-point or 7-point Jacobi sweep         computes the interior while the halos travel
//	gather       b[i] = a[idx[i]], at random indices       buckets by owner, then two Alltoallvs
//	histogram    counts keys into a quarter as many bins   buckets by owner, then one Alltoallv
//	nascg        an outer iteration of NAS CG, class A     an Allgather for each product; fused sums
//	pagerank     the power method, with skewed in-degrees  an Allgather for each step
//	transpose    b[i][j] = a[j][i]                         tiles; turns its own block while the others travel
//	wave         leapfrog in 3-D, of eighth order          as heat3d, in bands of rows that stay in the cache
//	fdtd         Maxwell's equations on a 2-D Yee grid     two sweeps, each while its halo travels
//	cg27         conjugate gradients, 27 points, 100³      PETSc's KSPCG and PCJACOBI, on an AIJ matrix
//
// The last column of speed changes C's algorithm, and has no target: gather-same keeps its
// buckets, histogram counts into a private copy of all bins, and fdtd makes one sweep for both
// fields. The plain Go spares its bounds checks, and tiles its transpose.
//
// PETSc is used as it is installed, but glibc's malloc is told to give it huge pages. It uses
// the natural norm, which costs no further reduction. Its entries take 12 bytes and par's 16.
//
// In heat2d-delayed, par's bytes go through the relay of bench/patterns, which shares the cores.
// C's receiver only waits until 1 ms after the time of sending. That favours C, which pays for
// no relay, and whose start-up and barriers are not delayed.
//
// # The times
//
// A job runs several trials, and reports the fastest. A trial starts at a barrier, and lasts
// as long as its slowest rank. A trial of a time loop has 48 steps, but 24 at 8192², 300 with
// the delay and 500 at 128²; one of cg27 has 30 iterations. A time loop starts from a mode
// whose exact course is known, and checks every cell against it at the end.
//
// The table jobs also gives the time beyond the steps: the job's, less what its steps would
// take if all were as fast as the best. The table memory lets a kernel exceed its limit by
// the size of its schedule, and growth does not.
//
// On Linux a job is repeated if other programs held the cores just before or after it, and
// -patience says how long to wait for a quiet machine in all. A missed target is no error.
// To profile a kernel:
//
//	go run ./cmd/commopt run -n 2 ./bench/kernels/gather -cpuprofile cpu.out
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
