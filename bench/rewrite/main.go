// Rewrite measures what commopt adds to the go command, and prints a table for each part.
//
//	go run ./bench/rewrite [-runs N] [-parts reruns,scale,cold] [-shapes files,file,function] [BLOCKS...]
//
//	reruns  build, run and test beside the go command's: with no change, and after an edit of one file
//	scale   rewrite beside go vet, on a generated package at several sizes: in many files, one file or one function
//	cold    the README's first command on an empty build cache; it takes minutes, and runs only if named
//
// The commands of a row take turns. Times are the best of the runs, and those of
// the processor count the whole process tree, so they mean something on a busy machine too.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// A bench is what the parts share.
type bench struct {
	root    string // of the checkout
	temp    string
	commopt string
	runs    int
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "runs of each command")
	parts := flag.String("parts", "reruns,scale", "what to measure, of reruns, scale and cold")
	shapes := flag.String("shapes", "files,file,function", "where the blocks of scale lie")
	flag.Parse()
	sizes := flag.Args()
	if len(sizes) == 0 {
		sizes = []string{"500", "5000"}
	}
	if err := run(strings.Split(*parts, ","), strings.Split(*shapes, ","), sizes, max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

func run(parts, shapes, sizes []string, runs int) (err error) {
	b := bench{runs: runs}
	if b.root, err = scratch.Root(); err != nil {
		return err
	}
	if b.temp, err = os.MkdirTemp("", "bench-rewrite-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.temp)
	b.commopt = filepath.Join(b.temp, "commopt.exe")
	if _, err := timed(b.root, nil, "go", "build", "-o", b.commopt, "./cmd/commopt"); err != nil {
		return err
	}
	for _, part := range parts {
		switch part {
		case "reruns":
			err = b.reruns()
		case "scale":
			err = b.scale(shapes, sizes)
		case "cold":
			err = b.cold()
		default:
			err = fmt.Errorf("there is no part %q", part)
		}
		if err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// A cost is in seconds.
type cost struct{ cpu, wall float64 }

func (c cost) String() string { return fmt.Sprintf("%.2f s (%.2f)", c.cpu, c.wall) }

func (c cost) over(base cost) string {
	return fmt.Sprintf("%.2f (%.2f)", c.cpu/base.cpu, c.wall/base.wall)
}

const legend = "Processor time, with elapsed time in brackets."

// best runs commands in turn, each after a call of before.
func (b bench) best(dir string, before func() error, commands ...[]string) ([]cost, error) {
	costs := make([]cost, len(commands))
	for run := range b.runs {
		for i, words := range commands {
			if err := before(); err != nil {
				return nil, err
			}
			c, err := timed(dir, nil, words...)
			if err != nil {
				return nil, err
			}
			if run > 0 {
				c = cost{min(c.cpu, costs[i].cpu), min(c.wall, costs[i].wall)}
			}
			costs[i] = c
		}
	}
	return costs, nil
}

// warm fills the caches.
func (b bench) warm(dir string, commands ...[]string) error {
	b.runs = 1
	_, err := b.best(dir, unchanged, commands...)
	return err
}

func unchanged() error { return nil }

func timed(dir string, env []string, words ...string) (cost, error) {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	return cost{(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), time.Since(start).Seconds()}, nil
}
