// Mixed uses both commopt and MPI. Its arguments are the steps that it takes,
// and those between "(" and ")" are the body of Main.
package main

// #cgo LDFLAGS: -ldl
// #include <dlfcn.h>
// #include "solver.h"
//
// static void load(char *path) { solver = *(struct solver *)dlsym(dlopen(path, RTLD_NOW), "solver"); }
// static void call_start(void) { solver.start(); }
// static void call_stop(void) { solver.stop(); }
// static int call_is_started(void) { return solver.is_started(); }
// static int call_sum(int value) { return solver.sum(value); }
import "C"

import (
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/commopt/commopt/runtime/comm"
)

var (
	rank, ranks int
	started     bool // by borrow
)

var steps = map[string]func(c *comm.Comm){
	"library":  func(*comm.Comm) { C.load(C.CString(os.Getenv("SOLVER"))) },
	"init":     func(*comm.Comm) { C.call_start() },
	"finalize": func(*comm.Comm) { C.call_stop() },

	// These two are what libraries such as PETSc do.
	"borrow": func(*comm.Comm) {
		if started = C.call_is_started() == 0; started {
			C.call_start()
		}
	},
	"return": func(*comm.Comm) {
		if started {
			C.call_stop()
		}
	},

	"sum": func(*comm.Comm) { sum() },
	"both": func(c *comm.Comm) {
		exchanged := make(chan struct{})
		go func() {
			defer close(exchanged)
			for range 20 {
				exchange(c, 5000)
			}
		}()
		for range 20 {
			sum()
		}
		<-exchanged
	},
	"fault": func(*comm.Comm) {
		defer func() { _ = recover() }()
		log.Fatal(*(*int)(nil))
	},

	// The lengths lie around those of a slot and of a frame.
	"lengths": func(c *comm.Comm) {
		for _, length := range []int{0, 1, 256<<10 - 1, 256 << 10, 256<<10 + 1, 1 << 20, 1<<20 + 1, 2<<20 + 256<<10 + 7} {
			exchange(c, length)
		}
	},
	"crowd": func(c *comm.Comm) { exchange(c, 2<<20+1) },
}

func sum() {
	if got, want := int(C.call_sum(C.int(rank+1))), ranks*(ranks+1)/2; got != want {
		log.Fatalf("MPI's sum is %d, not %d", got, want)
	}
}

// exchange has every rank send to every other at once.
func exchange(c *comm.Comm, length int) {
	message := func(from, to int) []byte {
		data := make([]byte, length)
		for i := range data {
			data[i] = byte(i%251 + 16*from + to)
		}
		return data
	}
	var out []byte
	for to := range ranks {
		out = append(out, message(rank, to)...)
	}
	in := make([]byte, len(out))
	if err := comm.Alltoall(c, out, in); err != nil {
		log.Fatal(err)
	}
	for from := range ranks {
		if !slices.Equal(in[from*length:][:length], message(from, rank)) {
			log.Fatalf("the %d bytes from rank %d to rank %d are wrong", length, from, rank)
		}
	}
}

func take(names []string, c *comm.Comm) {
	for _, name := range names {
		steps[name](c)
	}
}

func main() {
	begin, end := slices.Index(os.Args, "("), slices.Index(os.Args, ")")
	take(os.Args[1:begin], nil)
	comm.Main(func(c *comm.Comm) error {
		rank, ranks = c.Rank(), c.Size()
		take(os.Args[begin+1:end], c)
		return nil
	})
	if take(os.Args[end+1:], nil); rank == 0 {
		fmt.Println("done on", ranks, "ranks")
	}
}
