// Messages measures the message layer beside Open MPI, and prints Markdown tables.
//
//	go run ./bench/messages [-rounds N] [pair|crowd|topologies|costs]...
//
// The contenders of a row take turns, so that noise falls on both.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
)

var sections = []struct {
	name string
	run  func(*bench) error
}{
	{"pair", (*bench).pair},
	{"crowd", (*bench).crowd},
	{"topologies", (*bench).topologies},
	{"costs", (*bench).costs},
}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 7, "the `number` of times that each figure is measured")
	flag.Parse()
	if err := run(max(1, *rounds), flag.Args()); err != nil {
		log.Fatal("messages: ", err)
	}
}

func run(rounds int, chosen []string) error {
	var names []string
	for _, section := range sections {
		names = append(names, section.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no section %q; choose from %v", name, names)
		}
	}
	folder, err := os.MkdirTemp("", "commopt-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	b := &bench{folder: folder, rounds: rounds}
	if err := b.build(); err != nil {
		return err
	}
	for _, section := range sections {
		if len(chosen) == 0 || slices.Contains(chosen, section.name) {
			if err := section.run(b); err != nil {
				return err
			}
			fmt.Println()
		}
	}
	return nil
}
