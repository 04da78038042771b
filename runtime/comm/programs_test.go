package comm_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/commopt/commopt/runtime/comm"
)

// programs are what the test binary can be, as a rank, by its first argument.
// internal/testtools/interconnect runs them across hosts and over MPI.
var programs = map[string]func(c *comm.Comm) error{
	asRank: conformToAll,
	"greet": func(c *comm.Comm) error {
		greeting := bytes.Repeat([]byte("for the eyes of ranks only "), 10)
		got := make([]byte, len(greeting))
		get(comm.Sendrecv(c, greeting, (c.Rank()+1)%c.Size(), 0, got, (c.Rank()+c.Size()-1)%c.Size(), 0))
		if equal(got, greeting); c.Rank() == 0 {
			fmt.Println("greetings from", c.Size(), "ranks")
		}
		return nil
	},
	"fail":  inRank2(func() error { return errors.New("out of luck") }),
	"crash": inRank2(func() error { return *(*error)(nil) }),
	"exit":  inRank2(func() error { os.Exit(3); return nil }),
	"die":   inRank2(func() error { return get(os.FindProcess(os.Getpid())).Kill() }),
	"sleep": inRank2(func() error { time.Sleep(time.Hour); return nil }),
	"flood": func(c *comm.Comm) error {
		for data := make([]byte, 1<<20); ; time.Sleep(20 * time.Millisecond) {
			must(comm.Bcast(c, data, 0))
		}
	},
	"deadlock": func(c *comm.Comm) error {
		await(c, (c.Rank()+1)%c.Size())
		return nil
	},
}

// inRank2 has the other ranks wait for rank 2, once all have met.
func inRank2(fault func() error) func(c *comm.Comm) error {
	return func(c *comm.Comm) error {
		if must(c.Barrier()); c.Rank() == 2 {
			return fault()
		}
		_, err := comm.Recv[byte](c, nil, 2, 0)
		return err
	}
}
