// Ring passes a message from each rank to the next, to show a deadlock and its
// repair.
//
//	commopt run -n 4 ./examples/ring                      works, by luck
//	commopt run -n 4 ./examples/ring -bytes 8000000       deadlocks, and is told why
//	commopt run -n 4 -sync-sends ./examples/ring          finds the same mistake at any size
//	commopt run -n 4 ./examples/ring -bytes 8000000 -sendrecv
package main

import (
	"bytes"
	"flag"
	"fmt"

	"github.com/commopt/commopt/runtime/comm"
)

const tag = 0

func main() {
	size := flag.Uint("bytes", 100, "the size of each message")
	repaired := flag.Bool("sendrecv", false, "use Sendrecv, which is correct at any size")
	flag.Parse()

	shift := sendThenReceive
	if *repaired {
		shift = sendAndReceive
	}
	comm.Main(func(c *comm.Comm) error {
		right, left := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
		out, in := bytes.Repeat([]byte{byte(c.Rank())}, int(*size)), make([]byte, *size)
		if err := shift(c, out, right, in, left); err != nil {
			return err
		}
		if bytes.Count(in, []byte{byte(left)}) != len(in) {
			return fmt.Errorf("the message from rank %d is damaged", left)
		}
		if err := c.Barrier(); err != nil {
			return err
		}
		if c.Rank() == 0 {
			fmt.Printf("%d ranks each passed %d bytes to the next\n", c.Size(), *size)
		}
		return nil
	})
}

// sendThenReceive is wrong. A small Send is buffered and returns; a large one
// waits for a Recv that its neighbour, in a Send of its own, never reaches.
func sendThenReceive(c *comm.Comm, out []byte, right int, in []byte, left int) error {
	if err := comm.Send(c, out, right, tag); err != nil {
		return err
	}
	_, err := comm.Recv(c, in, left, tag)
	return err
}

// sendAndReceive has both halves under way at once, so it needs no buffering.
func sendAndReceive(c *comm.Comm, out []byte, right int, in []byte, left int) error {
	_, err := comm.Sendrecv(c, out, right, tag, in, left, tag)
	return err
}
