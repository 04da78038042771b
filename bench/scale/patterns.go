package main

import (
	"math"
	"strconv"
	"strings"

	"github.com/commopt/commopt/bench/internal/rig"
)

// share is the number of elements that a rank owns, on any number of ranks.
const share = 256

// A pattern is a compiled kernel whose size follows the number of ranks.
type pattern struct {
	name, title string
	command     string
	axes        int
	growth      growth
}

// A growth says how a rank's traffic has to grow with the number of ranks.
type growth int

const (
	constant    growth = iota
	logarithmic        // a round for each doubling
	allToAll           // a rank talks to as many others as it has elements
)

var patterns = []pattern{
	{"heat2d", "5-point stencil", "heat2d", 2, constant},
	{"heat3d", "7-point stencil", "heat3d", 3, constant},
	{"transpose", "transpose", "probe transpose", 2, constant},
	{"reduce", "a sum and a maximum", "probe reduce", 1, logarithmic},
	{"broadcast", "broadcast", "probe broadcast", 1, constant},
	{"gather-same", "gather nearby, same indices", "probe gather -same -reach 512", 1, constant},
	{"gather-near", "gather nearby", "probe gather -reach 512", 1, constant},
	{"histogram-near", "histogram nearby", "probe histogram -reach 512", 1, constant},
	{"gather", "gather from anywhere", "probe gather", 1, allToAll},
	{"histogram", "histogram to anywhere", "probe histogram", 1, allToAll},
}

func build(r *rig.Rig) error {
	if err := r.BuildGo(); err != nil {
		return err
	}
	return r.BuildPar("par", "./bench/patterns/probe", "./bench/kernels/heat2d", "./bench/kernels/heat3d")
}

// on returns the command that runs p on ranks in one process.
func (p pattern) on(r *rig.Rig, ranks int) rig.Command {
	words := strings.Fields(p.command)
	n := int(math.Round(math.Pow(share*float64(ranks), 1/float64(p.axes))))
	command := rig.Command{r.Path("par", words[0])}
	return append(append(command, words[1:]...), "-ranks", strconv.Itoa(ranks), "-n", strconv.Itoa(n))
}

// busiest returns the most that any rank sends, or receives, in a step.
func (p pattern) busiest(r *rig.Rig, ranks int) (most rig.Load, err error) {
	sent, received, err := r.StepLoads(p.on(r, ranks))
	for _, load := range append(sent, received...) {
		most.Messages, most.Bytes = max(most.Messages, load.Messages), max(most.Bytes, load.Bytes)
	}
	return most, err
}
