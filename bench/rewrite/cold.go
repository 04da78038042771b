package main

import (
	"fmt"
	"path/filepath"
)

// cold takes the README's first command in its two halves, since commopt has a say only in the second.
func (b bench) cold() error {
	env := []string{"GOCACHE=" + filepath.Join(b.temp, "empty"), "GOEXPERIMENT=simd"}
	tool, err := timed(b.root, env, "go", "run", "./cmd/commopt", "help")
	if err != nil {
		return err
	}
	rest, err := timed(b.root, env, "go", "run", "./cmd/commopt", "run", "-n", "4", "./examples/pagerank")
	if err != nil {
		return err
	}
	both := cost{tool.cpu + rest.cpu, tool.wall + rest.wall}
	fmt.Println(legend + "\n\n| go builds the tool | the tool builds and runs the example | both | to the first |\n| ---: | ---: | ---: | ---: |")
	fmt.Printf("| %v | %v | %v | %s |\n", tool, rest, both, both.over(tool))
	return nil
}
