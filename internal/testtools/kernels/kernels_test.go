package kernels

import (
	"os"
	"testing"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/testtools/kernels/kit"
)

func TestKernelsHaveTheBitsOfTheirTwins(t *testing.T) {
	count := 16
	if os.Getenv("COMMOPT_TEST_LONG") != "" {
		count = 300
	}
	var (
		kernels []Kernel
		jobs    []kit.Job
	)
	for seed := range uint64(count) {
		k := Generate(seed + 1)
		kernels, jobs = append(kernels, k), append(jobs, k.Checks()...)
	}
	dir := t.TempDir()
	if err := Save(dir, kernels, 0); err != nil {
		t.Fatal(err)
	}
	verify := func(pass string, f *loop.Func) {
		if err := loop.Verify(f); err != nil {
			t.Errorf("after %s: %v\n%v", pass, err, f)
		}
	}
	// Go's own optimizer is not under test, and takes half of the time.
	batch, err := Build(t.Context(), dir, optimize.Options{AfterPass: verify}, gocmd.Flag{Name: "gcflags", Value: "./...=-N -l -dwarf=false"})
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kernels {
		if b := batch.Blocks[k.Seed]; b.Mode != plan.Compiled {
			t.Errorf("kernel %d is not compiled: %s", k.Seed, b.Reason)
		}
	}
	results, err := batch.Run(t.Context(), jobs)
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range results {
		if r.Failure != "" {
			t.Errorf("%v: %s\nto see it: go run ./bench/random -seed %d -kernels 1 -print", jobs[i], r.Failure, jobs[i].Seed)
		}
	}
}
