package main

import (
	"encoding/xml"
	"math"
	"slices"
	"testing"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// invented returns three rounds of a kernel in which par takes 0.5, 2 and 0.8 of C's time.
func invented() *bench {
	k := kernel{title: "a < b", n: 1e6, axes: 1, steps: 10, trials: 10, target: target{shm: 0.5, tcp: 0.9}, bytes: 200}
	return &bench{Rig: &rig.Rig{Rounds: 3}, kernels: []kernel{k}, transports: []string{"tcp"}, samples: map[entry]*sample{
		{k, par, "tcp", false}: {table.Series{1, 6, 8}, table.Series{100, 200, 100}, table.Series{1, 2, 3}},
		{k, c, "tcp", false}:   {table.Series{2, 3, 10}, table.Series{90, 90, 90}, table.Series{2, 2, 2}},
		{k, par, "tcp", true}:  {table.Series{90}, table.Series{950}, nil},
		{k, c, "tcp", true}:    {table.Series{36}, table.Series{900}, nil},
	}}
}

func Example_tables() {
	b := invented()
	b.speed(b.kernels)
	b.jobs(b.kernels)
	b.memory(b.kernels)
	b.growth(b.kernels)
	// Output:
	// | two ranks | transport | par, ms | tuned C with MPI, ms | ratio (range) | target |  | against C with another algorithm |
	// | --- | --- | --- | --- | --- | --- | --- | --- |
	// | a < b | tcp | 6 | 3 | 0.80 (0.50-2.00) | 0.9 | met |  |
	// | a whole job on two ranks | transport | steps | par, s | tuned C with MPI, s | ratio (range) | par beyond its steps, s | C beyond its steps, s |
	// | --- | --- | --- | --- | --- | --- | --- | --- |
	// | a < b | tcp | 100 | 2 | 2 | 1.00 (0.50-1.50) | 1.4 | 1.7 |
	// | a rank's peak memory, MB | its share of the data | C with MPI | par | 1.3 × share + 64 | a schedule may add |  |
	// | --- | --- | --- | --- | --- | --- | --- |
	// | a < b | 100 | 90 | 200 | 194 | 0 | **missed** |
	// | ten times the size, over tcp | work | C's time | par's time |  | C's memory | par's memory | par's peak, MB | 1.3 × share + 64 |  |
	// | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
	// | a < b | 10.0× | 12.0× | 15.0× | **missed** | 10.0× | 9.5× | 950 | 1364 | met |
}

func TestChart(t *testing.T) {
	var svg struct {
		Texts []string `xml:"text"`
	}
	b := invented()
	if err := xml.Unmarshal(b.chart(b.kernels), &svg); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(svg.Texts, "a < b") || !slices.Contains(svg.Texts, "0.80") {
		t.Errorf("the kernel or its median is not among %q", svg.Texts)
	}
}

func TestMeanIsOfAllNineAndNoOthers(t *testing.T) {
	b := &bench{kernels: kernels, samples: map[entry]*sample{}}
	for _, k := range kernels {
		ours := table.Series{1, 3}
		if k.name == "gather" || !k.inMean {
			ours[0] = 512
		}
		b.samples[entry{k, par, "shm", false}] = &sample{milliseconds: ours}
		b.samples[entry{k, c, "shm", false}] = &sample{milliseconds: table.Series{1, 1}}
	}
	near := func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }
	if got := b.mean("shm"); !slices.EqualFunc(got, []float64{2, 3}, near) {
		t.Errorf("the means are %v, want 2 and 3", []float64(got))
	}
	if got := b.mean("tcp"); got != nil {
		t.Errorf("with nothing measured, the mean is %v", got)
	}
	if b.kernels = kernels[1:]; b.mean("shm") != nil {
		t.Error("eight kernels have a mean")
	}
}

func TestDelayReachesBothContenders(t *testing.T) {
	b := &bench{Rig: new(rig.Rig), kernels: kernels, transports: rig.Transports}
	k := kernels[slices.IndexFunc(kernels, func(k kernel) bool { return k.delay > 0 })]
	entries := pair(b, k)
	if want := []entry{{k, par, "tcp", false}, {k, c, "tcp", false}}; !slices.Equal(entries, want) {
		t.Fatalf("%v would run, want %v", entries, want)
	}
	ours, theirs := b.command(entries[0]), b.command(entries[1])
	if !slices.Contains(ours, "slowlink") || !slices.Contains(ours, "1ms") || !slices.Contains(theirs, "heat2d-c-1000") {
		t.Errorf("the commands are %q and %q", ours, theirs)
	}
	if b.transports = []string{"shm"}; slices.Contains(b.rows("speed"), k) {
		t.Error("it has a row without TCP")
	}
}

func TestGoRunsWithoutMPI(t *testing.T) {
	b := &bench{kernels: kernels, transports: rig.Transports, samples: map[entry]*sample{}}
	var running []contender
	for _, e := range slices.Concat(b.entries(reports)...) {
		running = append(running, e.contender)
	}
	slices.Sort(running)
	if got, want := slices.Compact(running), []contender{par, parAlone, plain}; !slices.Equal(got, want) {
		t.Errorf("%v would run, want %v", got, want)
	}
}
