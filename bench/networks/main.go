// Networks measures what TLS and strangers cost between two hosts, which are
// network namespaces and take root, and what commopt adds to the MPI beneath it.
//
//	go run ./bench/networks [-rounds N] [tls|strangers|mpi]...
package main

import (
	"flag"
	"fmt"
	"slices"
	"strconv"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

type section struct {
	name string
	run  func(*rig.Rig) error
}

var sections = []section{{"tls", measureTLS}, {"strangers", measureStrangers}, {"mpi", measureMPI}}

func main() { rig.Main("networks", 7, run) }

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("section", sections, func(s section) string { return s.name }, flag.Args())
	if err != nil {
		return err
	}
	if err := r.BuildGo("./bench/messages/probe"); err != nil {
		return err
	}
	for _, section := range chosen {
		if err := section.run(r); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// A row is one use of the probe of bench/messages.
type row struct {
	title     string
	arguments []string
	figure    func(step float64, o rig.Outcome) float64
}

func latency(title string, bytes int) row {
	return row{title + " one way, µs", []string{"pingpong", strconv.Itoa(bytes), "200"}, func(step float64, _ rig.Outcome) float64 { return step / 2 }}
}

const mebibyte = 1 << 20

var rows = []row{
	latency("8 bytes", 8),
	latency("4 KiB", 4096),
	{"1 MiB, GB/s", []string{"pingpong", strconv.Itoa(mebibyte), "10"}, func(step float64, _ rig.Outcome) float64 { return 2 * mebibyte / step / 1e3 }},
}

// compare runs two probes in turns, and prints their medians and the first's over the second's.
func (w row) compare(r *rig.Rig, title string, probes ...rig.Command) error {
	var series [2]table.Series
	for round := range r.Rounds {
		for _, i := range rig.Turns(round, []int{0, 1}) {
			var step float64
			o, err := r.Measure(slices.Concat(probes[i], w.arguments), "%g", &step)
			if err != nil {
				return err
			}
			series[i] = append(series[i], w.figure(step, o))
		}
	}
	table.Row(title, series[0], series[1], series[0].Over(series[1]).Spread())
	return nil
}
