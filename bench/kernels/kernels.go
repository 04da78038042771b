package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A kernel is a row of the tables.
type kernel struct {
	name, title string
	program     string // the name of its par folder, its C file and its plain loop
	n, axes     int    // the work is in proportion to n to the power of axes
	flags       string
	steps       int           // in a trial, for a program that has the flag
	iterations  int           // in a step, for a program that has the flag
	trials      int           // in a job, which reports the fastest
	delay       time.Duration // of the link, one way; such a kernel runs over TCP only
	tables      string        // those that have the row, if not the usual ones
	inMean      bool          // it is one of the nine of the geometric mean
	target      target
	bytes       float64 // of the program's own arrays, per index
	reads       float64 // per index, by a schedule
	perRead     float64 // the schedule's bytes: 4 for the slot, and 10 for staging or 8 for a kept field

	// C may take a shortcut that the target does not reckon with.
	shortcut, shortcutFlag string
}

// A target is the most time that par may take, with its peer's as 1.
type target struct{ shm, tcp float64 }

func both(limit float64) target { return target{limit, limit} }

func (t target) over(transport string) float64 {
	if transport == "tcp" {
		return t.tcp
	}
	return t.shm
}

const usualTables = "speed jobs single memory growth"

var meanTarget = target{shm: 0.7, tcp: 0.85}

// A list counts 8 bytes for the start of each row.
var kernels = []kernel{
	{name: "heat2d", title: "heat2d, 2048²", program: "heat2d", n: 2048, axes: 2, inMean: true,
		steps: 48, trials: 3, target: both(0.7), bytes: 16},
	{name: "heat2d-small", title: "heat2d, 128²", program: "heat2d", n: 128, axes: 2, inMean: true,
		steps: 500, trials: 20, target: both(1.1), bytes: 16},
	{name: "heat3d", title: "heat3d, 160³", program: "heat3d", n: 160, axes: 3, inMean: true,
		steps: 48, trials: 3, target: both(0.8), bytes: 16},
	{name: "gather", title: "gather, 4M, new indices", program: "gather", n: 1 << 22, axes: 1, inMean: true,
		trials: 7, target: target{shm: 0.6, tcp: 0.9}, bytes: 20},
	{name: "gather-same", title: "gather, 4M, same indices", program: "gather", n: 1 << 22, axes: 1, inMean: true,
		flags: "-same", trials: 7, target: both(1.1), bytes: 20, reads: 1, perRead: 14,
		shortcut: "C keeps its buckets", shortcutFlag: "-plan"},
	{name: "histogram", title: "histogram, 4M into 1M", program: "histogram", n: 1 << 22, axes: 1, inMean: true,
		trials: 7, target: both(1.1), bytes: 4 + 8.0/4,
		shortcut: "C adds copies of all bins", shortcutFlag: "-dense"},
	{name: "nascg", title: "NAS CG, class A", program: "nascg", n: 14000, axes: 1, inMean: true,
		trials: 15, target: both(0.9), bytes: 132.4*16 + 8 + 5*8, reads: 132.4, perRead: 12},
	{name: "pagerank", title: "PageRank, 1M, 12M edges", program: "pagerank", n: 1 << 20, axes: 1, inMean: true,
		steps: 2, trials: 5, target: both(0.9), bytes: 11.5*4 + 8 + 20, reads: 11.5, perRead: 14},
	{name: "transpose", title: "transpose, 2048²", program: "transpose", n: 2048, axes: 2, inMean: true,
		trials: 10, target: both(1.1), bytes: 16},

	{name: "heat2d-large", title: "heat2d, 8192²", program: "heat2d", n: 8192, axes: 2,
		steps: 24, trials: 2, target: both(0.55), bytes: 16, tables: "speed jobs single memory"},
	{name: "wave", title: "wave, eighth order, 180³", program: "wave", n: 180, axes: 3,
		steps: 48, trials: 2, target: both(0.8), bytes: 24},
	{name: "fdtd", title: "FDTD, 2048²", program: "fdtd", n: 2048, axes: 2,
		steps: 48, trials: 2, target: both(0.8), bytes: 24,
		shortcut: "C fuses its two sweeps", shortcutFlag: "-fused"},
	{name: "heat2d-delayed", title: "heat2d, 512², 1 ms of delay", program: "heat2d", n: 512, axes: 2,
		steps: 300, trials: 3, delay: time.Millisecond, target: both(0.25), tables: "speed jobs"},
	{name: "cg27", title: "CG, 27 points, 100³ (PETSc)", program: "cg27", n: 100, axes: 3,
		iterations: 30, trials: 3, target: both(1), tables: "petsc jobs"},
}

func (k kernel) isIn(table string) bool {
	return slices.Contains(strings.Fields(cmp.Or(k.tables, usualTables)), table)
}

// peer returns the contender that k's target refers to.
func (k kernel) peer() contender {
	if k.isIn("petsc") {
		return petsc
	}
	return c
}

// scaled returns k with so many times the work, or as near as whole numbers allow.
func (k kernel) scaled(factor float64) kernel {
	k.n = int(math.Round(float64(k.n) * math.Pow(factor, 1/float64(k.axes))))
	return k
}

// enlarged leaves enough trials for one to run with its schedule made, and its way of reading chosen.
func (k kernel) enlarged() kernel {
	k.trials = min(k.trials, 6)
	return k.scaled(10)
}

func (k kernel) shrunk() kernel {
	k.title += ", shrunk"
	k.steps, k.iterations, k.trials = min(k.steps, 2), min(k.iterations, 5), min(k.trials, 3)
	return k.scaled(0.002)
}

func (k kernel) indices() float64 { return math.Pow(float64(k.n), float64(k.axes)) }

func (k kernel) arguments() []string {
	words := fmt.Sprintf("-n %d -trials %d %s", k.n, k.trials, k.flags)
	if k.steps > 0 {
		words += fmt.Sprint(" -steps ", k.steps)
	}
	if k.iterations > 0 {
		words += fmt.Sprint(" -iterations ", k.iterations)
	}
	return strings.Fields(words)
}
