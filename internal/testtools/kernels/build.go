package kernels

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/testtools/kernels/kit"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

const (
	module     = scratch.Commopt + "/internal/testtools/kernels/generated" // a path that may import kit
	kitPath    = scratch.Commopt + "/internal/testtools/kernels/kit"
	binary     = "kernels.exe" // Windows wants the suffix, and no other system minds
	perPackage = 125           // several packages compile side by side, but each instantiates the runtime's generics again
)

// Save makes dir a module whose main package compares and times the kernels.
// Its timed size is that for so many visits.
func Save(dir string, kernels []Kernel, visits int) error {
	files := map[string][]byte{}
	var imports, table string
	for i, k := range kernels {
		pkg := fmt.Sprint("batch", i/perPackage)
		if i%perPackage == 0 {
			imports += fmt.Sprintf("%q\n", module+"/"+pkg)
			files[pkg+"/prelude.go"] = []byte("package " + pkg + "\n" + prelude)
		}
		files[pkg+"/"+k.file()] = goFile(pkg, k.source)
		files[fmt.Sprintf("%s/twin%d.go", pkg, k.Seed)] = goFile(pkg, k.twin+"\n"+k.exactTwin)
		table += fmt.Sprintf("{Seed: %d, Size: %#v, Kernel: %s.Kernel%[1]d, Twin: %[3]s.Twin%[1]d", k.Seed, k.Size(visits), pkg)
		if k.exactTwin != "" {
			table += fmt.Sprintf(", ExactTwin: %s.ExactTwin%d", pkg, k.Seed)
		}
		table += "},\n"
	}
	files["main.go"] = []byte(formatted(fmt.Sprintf("package main\n\nimport (\n%s\n%q\n)\n\nfunc main() {\nkit.Main([]kit.Pair{\n%s})\n}\n", imports, kitPath, table)))
	return errors.Join(scratch.Write(dir, files), scratch.Module(dir, module))
}

func (k Kernel) file() string { return fmt.Sprintf("kernel%d.go", k.Seed) }

func goFile(pkg, functions string) []byte {
	var imports string
	if strings.Contains(functions, "math.") {
		imports = "\"math\"\n\n"
	}
	imports += fmt.Sprintf("%q\n", kitPath)
	if strings.Contains(functions, "par.") {
		imports += fmt.Sprintf("%q\n", scratch.Commopt+"/runtime/par")
	}
	return []byte(formatted(fmt.Sprintf("package %s\n\nimport (\n%s)\n\n%s", pkg, imports, functions)))
}

// A Batch is a binary that holds kernels, rewritten, and their twins.
type Batch struct {
	Blocks map[uint64]*plan.Block // by seed

	dir string
}

// Build compiles the module that Save has made in dir. The flags are for the go command.
func Build(ctx context.Context, dir string, opts optimize.Options, flags ...gocmd.Flag) (*Batch, error) {
	g, err := gocmd.New(ctx, dir, flags)
	if err != nil {
		return nil, err
	}
	g = g.WithoutFusing().WithVectors()
	p, err := optimize.NewPlan(ctx, g, []string{"./..."}, opts)
	if err != nil {
		return nil, err
	}
	b := &Batch{Blocks: map[uint64]*plan.Block{}, dir: dir}
	for _, block := range p.Blocks {
		var seed uint64
		if _, err := fmt.Sscanf(filepath.Base(block.Pos.Filename), "kernel%d.go", &seed); err == nil {
			b.Blocks[seed] = block
		}
	}
	files, err := p.Rewrite()
	if err != nil {
		return nil, err
	}
	overlay, err := files.Beside(g, filepath.Join(dir, ".commopt"))
	if err != nil {
		return nil, err
	}
	var output strings.Builder
	if err := g.With(gocmd.Flag{Name: "overlay", Value: overlay}).With(scratch.Output(binary)...).Run(ctx, &output, &output, "build", "."); err != nil {
		return nil, fmt.Errorf("%s%w", &output, err)
	}
	return b, nil
}

// Plan names a kernel's strategies and detours, and says whether it runs in vectors.
func (b *Batch) Plan(seed uint64) string {
	block := b.Blocks[seed]
	if block.Mode != plan.Compiled {
		return "batched: " + block.Reason
	}
	var words []string
	for _, arc := range block.Arcs {
		words = append(words, string(arc.Strategy))
	}
	for _, cost := range block.Costs {
		words = append(words, string(cost.Through))
	}
	if slices.ContainsFunc(block.Loops, func(n plan.Note) bool { return strings.HasPrefix(n.Text, "runs in vectors") }) {
		words = append(words, "vectors")
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), " ")
}

// Run returns the result of each job. A job that ends the process fails, and the rest go on in a new one.
func (b *Batch) Run(ctx context.Context, jobs []kit.Job) ([]kit.Result, error) {
	var results []kit.Result
	for len(results) < len(jobs) {
		input, err := json.Marshal(jobs[len(results):])
		if err != nil {
			return nil, err
		}
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, filepath.Join(b.dir, binary), "-jobs")
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
		output, err := cmd.Output()
		if _, crashed := errors.AsType[*exec.ExitError](err); err != nil && (!crashed || ctx.Err() != nil) {
			return nil, errors.Join(err, ctx.Err())
		}
		for line := range bytes.Lines(output) {
			var r kit.Result
			if err := json.Unmarshal(line, &r); err != nil {
				return nil, err
			}
			results = append(results, r)
		}
		if len(results) < len(jobs) {
			lines := slices.Collect(strings.Lines(stderr.String()))
			results = append(results, kit.Result{Failure: fmt.Sprint(err, "\n", strings.Join(lines[:min(len(lines), 20)], ""))})
		}
	}
	return results, nil
}

// Checks returns the jobs that compare a kernel's bits at small sizes.
func (k Kernel) Checks() (jobs []kit.Job) {
	for _, size := range k.SmallSizes() {
		for _, ranks := range []int{1, 2, 3, 4 + int(k.Seed%5)} {
			jobs = append(jobs, kit.Job{Seed: k.Seed, Size: size, Ranks: ranks, Rounds: 1})
		}
	}
	return jobs
}
