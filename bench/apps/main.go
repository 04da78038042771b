// Apps times whole applications, written as a new user would write them, beside their
// twins in plain Go. Each has a folder, with its twin in plain.
//
//	go run ./bench/apps [-rounds N] [NAME...]
//
// A time is that of the main loop, with its first step. One rank and two have to print the
// same, and the twin the same to nine digits, since its sums are not exact.
//
//	mg         NAS MG, class W: 27-point stencils on a periodic grid
//	matmul     a matrix product, as an inner product for each element
//	euler      examples/euler: finite volumes in 2-D, with structs for cells and a limiter
//	fem        assembly on tetrahedra with shuffled nodes, and conjugate gradients
//	hpcg       conjugate gradients with Gauss-Seidel in eight colours
//	ft         NAS FT, class S: each thread transforms a line in place
//	sw         Smith-Waterman, a block for each anti-diagonal
//	align      examples/align: the same as a wavefront, with its traceback
//	wordcount  examples/wordcount: a hash table, beside a Go map
//	nasft      examples/nasft: NAS FT over lines; gonum's FFT takes about two thirds of the time
//	groupby    groups the rows of a file by hashing, and sorts the groups
package main

import (
	"flag"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// An app prints its result, and on standard error the seconds that its main loop took.
type app struct {
	name, args string
	targets    [2]float64 // of its time over the twin's, on 1 and 2 ranks; 0 for none
}

var apps = []app{
	{"mg", "-size 128", [2]float64{0.25, 0.15}},
	{"matmul", "-size 600", [2]float64{0.2, 0.12}},
	{"euler", "-time -n 256 -steps 30", [2]float64{1, 0.6}},
	{"fem", "", [2]float64{1, 0.65}},
	{"hpcg", "-size 40", [2]float64{1.2, 0.8}},
	{"ft", "-steps 6", [2]float64{2, 1.5}},
	{"nasft", "-time -class A", [2]float64{0, 0.75}},
	{"sw", "-size 2000", [2]float64{3, 0}},
	{"align", "-time -n 10000", [2]float64{0, 0.7}},
	{"groupby", "", [2]float64{}},
	{"wordcount", "-time -n 20000000", [2]float64{0, 0.75}},
}

// examples are the apps that have only their twin here.
var examples = []string{"align", "euler", "nasft", "wordcount"}

func main() { rig.Main("apps", 5, run) }

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("application", apps, func(a app) string { return a.name }, flag.Args())
	if err != nil {
		return err
	}
	if err := r.BuildGo(); err != nil {
		return err
	}
	fmt.Printf("%s\n\n", r.Setting())
	table.Header("application", "twin, ms", "over twin, 1 rank", "target", "2 ranks", "target")
	for _, a := range chosen {
		seconds, err := a.measure(r)
		if err != nil {
			return fmt.Errorf("%s: %w", a.name, err)
		}
		row := []any{"`" + strings.TrimSpace(a.name+" "+a.args) + "`", 1e3 * seconds[0].Median()}
		for i, target := range a.targets {
			ratios, verdict := seconds[i+1].Over(seconds[0]), ""
			if target > 0 {
				verdict = fmt.Sprintf("%g, %s", target, table.Verdict(ratios.Median() <= target))
			}
			row = append(row, ratios.Spread(), verdict)
		}
		table.Row(row...)
	}
	return nil
}

// measure returns the times of the twin, and of the application on 1 and 2 ranks.
func (a app) measure(r *rig.Rig) (seconds [3]table.Series, _ error) {
	// The twin has no blocks, but is built the same way, so that neither fuses multiplies and adds.
	folder := "./bench/apps/" + a.name
	twin := folder + "/plain"
	if slices.Contains(examples, a.name) {
		folder = "./examples/" + a.name
	}
	if err := r.BuildPar(a.name, folder, twin); err != nil {
		return seconds, err
	}
	args := strings.Fields(a.args)
	job := slices.Concat([]string{r.Path(a.name, a.name)}, args)
	commands := []rig.Command{slices.Concat([]string{r.Path(a.name, "plain")}, args), r.Launch(1, "auto", job...), r.Launch(2, "auto", job...)}
	for round := range r.Rounds {
		var outputs [3]string
		for _, i := range rig.Turns(round, []int{0, 1, 2}) {
			o, err := r.Measure(commands[i], "")
			if err != nil {
				return seconds, err
			}
			var took float64
			_, rest, _ := strings.Cut(o.Log, "seconds ")
			if _, err := fmt.Sscan(rest, &took); err != nil {
				return seconds, fmt.Errorf("there is no time in %q", o.Log)
			}
			outputs[i], seconds[i] = o.Output, append(seconds[i], took)
		}
		if outputs[1] != outputs[2] || !agree(outputs[0], outputs[1]) {
			return seconds, fmt.Errorf("the twin prints\n%sone rank\n%sand two\n%s", outputs[0], outputs[1], outputs[2])
		}
	}
	return seconds, nil
}

var number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)

// agree reports whether two outputs differ by no more than a twin's inexact sums can explain.
func agree(a, b string) bool {
	near := func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return math.Abs(x-y) <= 1e-9*math.Abs(x)
	}
	return a != "" && slices.Equal(number.Split(a, -1), number.Split(b, -1)) &&
		slices.EqualFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), near)
}
