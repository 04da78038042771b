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
	"time"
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
	patience := flag.Duration("patience", time.Minute, "how long, in all, to wait for other programs to leave the cores")
	flag.Parse()
	if err := run(&bench{rounds: max(1, *rounds), patience: *patience}, flag.Args()); err != nil {
		log.Fatal("messages: ", err)
	}
}

func run(b *bench, chosen []string) error {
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
	b.folder = folder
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
