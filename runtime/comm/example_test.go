package comm_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/commopt/commopt/runtime/comm"
)

func ExampleAllreduce() {
	err := comm.Run(4, func(c *comm.Comm) error {
		total := []int{c.Rank() + 1}
		if err := comm.Allreduce(c, total, total, comm.Sum); err != nil {
			return err
		}
		if c.Rank() == 0 {
			fmt.Println(total[0])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 10
}

func ExampleRecvNew() {
	err := comm.Run(2, func(c *comm.Comm) error {
		if c.Rank() == 0 {
			return comm.Send(c, []byte("hello"), 1, 7)
		}
		text, st, err := comm.RecvNew[byte](c, comm.AnySource, comm.AnyTag)
		fmt.Printf("%s %+v\n", text, st)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: hello {Source:0 Tag:7 Count:5}
}

// Each rank passes its number around a ring. With Send and then Recv, long messages would deadlock.
func ExampleSendrecv() {
	err := comm.Run(3, func(c *comm.Comm) error {
		right, left := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
		in := make([]int, 1)
		_, err := comm.Sendrecv(c, []int{c.Rank()}, right, 0, in, left, 0)
		if c.Rank() == 0 {
			fmt.Println("rank 0 got", in[0])
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: rank 0 got 2
}

// A message that is too long fills the buffer, and is used up.
func ExampleRecv() {
	err := comm.Run(2, func(c *comm.Comm) error {
		if c.Rank() == 0 {
			return comm.Send(c, []int{1, 2, 3}, 1, 0)
		}
		in := make([]int, 2)
		_, err := comm.Recv(c, in, 0, 0)
		fmt.Println(in, errors.Is(err, comm.ErrTruncated))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 2] true
}

// Each Irecv gets only the elements that it may fill.
func ExampleIrecv() {
	err := comm.Run(3, func(c *comm.Comm) error {
		if c.Rank() != 0 {
			return comm.Send(c, []int{10 * c.Rank()}, 0, 0)
		}
		in := make([]int, 2)
		first, second := comm.Irecv(c, in[0:1], 1, 0), comm.Irecv(c, in[1:2], 2, 0)
		// Other work may go here.
		err := comm.WaitAll(first, second)
		fmt.Println(in)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [10 20]
}

func ExampleBcast() {
	err := comm.Run(3, func(c *comm.Comm) error {
		sizes := make([]int, 2)
		if c.Rank() == 0 {
			sizes = []int{640, 480}
		}
		err := comm.Bcast(c, sizes, 0)
		if c.Rank() == 2 {
			fmt.Println(sizes)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [640 480]
}

func ExampleGatherv() {
	err := comm.Run(2, func(c *comm.Comm) error {
		mine := []byte([]string{"comm", "opt"}[c.Rank()])
		all := make([]byte, 7)
		err := comm.Gatherv(c, mine, all, []int{4, 3}, 0)
		if c.Rank() == 0 {
			fmt.Printf("%s\n", all)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: commopt
}

// The even ranks and the odd ranks each get a communicator of their own.
func ExampleComm_Split() {
	err := comm.Run(3, func(c *comm.Comm) error {
		group, err := c.Split(c.Rank()%2, c.Rank())
		if err == nil && c.Rank() == 2 {
			fmt.Printf("rank 2 is rank %d of %d in its group\n", group.Rank(), group.Size())
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: rank 2 is rank 1 of 2 in its group
}
