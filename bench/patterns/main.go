// Patterns shows what each optimization buys: it builds the same programs with more
// and more of them, and prints their messages, bytes and times as Markdown tables.
//
//	go run ./bench/patterns [-rounds N] [TABLE...]
//
// The tables are levels, alone, hiding and gain. Jobs have two ranks, which use shared
// memory, or TCP: on loopback, or through slowlink, which stands for a network.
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
