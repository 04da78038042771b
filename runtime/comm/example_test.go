package comm_test

import (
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
