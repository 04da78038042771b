// Patterns shows what each optimization buys: it builds the same programs with more
// and more of them, and prints their messages, bytes and times as Markdown tables.
//
//	go run ./bench/patterns [-rounds N] [TABLE...]
//
// The tables are levels, alone, hiding and gain. Jobs have two ranks, which use shared
// memory, or TCP: on loopback, or through slowlink, which stands for a network.
//
// The levels are -mode naive; coalesced, which is -disable hoist,push,schedule; plus hoisting,
// which is -disable push,schedule; and the default, but for deep. Counts are the difference
// between the statistics of a longer job and a shorter one, so that set-up and the check
// cancel. In alone they are those of a whole job, over its steps.
//
// The relay shares the cores with the ranks, so hiding compares it with the same relay at no
// delay. A row has a verdict if a step lasts at least one and a half round trips. The share
// hidden is a small difference of two noisy times, so use many rounds. The relay takes any binary:
//
//	go run ./cmd/commopt run -n 2 -transport tcp ./bench/patterns/slowlink -delay 5ms ./binary arguments
package main

import (
	"flag"
	"fmt"

	"github.com/commopt/commopt/bench/internal/rig"
)

type report struct {
	name  string
	print func(*rig.Rig) error
}

var reports = []report{{"levels", printLevels}, {"alone", printSingles}, {"hiding", printHiding}, {"gain", printGain}}

func main() { rig.Main("patterns", 3, run) }

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("table", reports, func(t report) string { return t.name }, flag.Args())
	if err != nil {
		return err
	}
	if err := build(r); err != nil {
		return err
	}
	fmt.Println(r.Setting())
	for _, t := range chosen {
		fmt.Println()
		if err := t.print(r); err != nil {
			return err
		}
	}
	return nil
}
