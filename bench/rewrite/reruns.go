package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

func (b bench) reruns() error {
	fmt.Println(legend + "\n\n| program | edit | commopt | time | go | time | ratio |\n| --- | --- | --- | ---: | --- | ---: | ---: |")
	if err := b.rerunExample(); err != nil {
		return err
	}
	return b.rerunLarge()
}

// rerunExample works on a copy of the README's example. Its test is empty and its graph tiny, so that building is what counts.
func (b bench) rerunExample() error {
	dir := filepath.Join(b.temp, "pagerank")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(b.root, "examples", "pagerank"))); err != nil {
		return err
	}
	tests, _ := filepath.Glob(filepath.Join(dir, "*_test.go")) // the pattern is valid
	for _, name := range tests {
		os.Remove(name)
	}
	test := map[string][]byte{"main_test.go": []byte("package main\n\nimport \"testing\"\n\nfunc TestNothing(*testing.T) {}\n")}
	if err := errors.Join(scratch.Write(dir, test), scratch.Module(dir, "pagerank")); err != nil {
		return err
	}
	goBuild, run := []string{"go", "build", "-o", "plain.exe", "."}, []string{b.commopt, "run", "-n", "1", ".", "-n", "100"}
	for _, pair := range [][2][]string{
		{goBuild, {b.commopt, "build", "-o", "rewritten.exe", "."}},
		{goBuild, run},
		{{"go", "run", ".", "-n", "100"}, run},
		{{"go", "test", "."}, {b.commopt, "test", "."}},
	} {
		if err := b.compare("pagerank", dir, pair[0], pair[1], "main.go"); err != nil {
			return err
		}
	}
	return nil
}

// rerunLarge works on a small main package over one with many blocks.
func (b bench) rerunLarge() error {
	const blocks = 500
	dir := filepath.Join(b.temp, "large")
	main := map[string][]byte{"app/main.go": []byte("package main\n\nimport \"many\"\n\nfunc main() { println(many.Step0) }\n")}
	if err := errors.Join(shapes[0].generate(dir, blocks), scratch.Write(dir, main)); err != nil {
		return err
	}
	return b.compare(fmt.Sprint(blocks, " blocks"), dir,
		[]string{"go", "build", "-o", "plain.exe", "./app"}, []string{b.commopt, "build", "-o", "rewritten.exe", "./app"}, "app/main.go", "part0.go")
}

// compare prints a row for no change, and one for an edit of each file.
func (b bench) compare(program, dir string, plain, rewritten []string, files ...string) error {
	if err := b.warm(dir, plain, rewritten); err != nil {
		return err
	}
	for _, file := range append([]string{""}, files...) {
		edit := unchanged
		if file != "" {
			edit = func() error { return addCode(filepath.Join(dir, file)) }
		}
		c, err := b.best(dir, edit, plain, rewritten)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s | %v | %s | %v | %s |\n", program, cmp.Or(file, "none"), rewritten[1], c[1], plain[1], c[0], c[1].over(c[0]))
	}
	return nil
}

// addCode makes an edit after which go has to link again, as it need not after that of a comment.
func addCode(name string) error {
	source, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return os.WriteFile(name, fmt.Appendf(source, "\nfunc init() { println(\"%d\") }\n", time.Now().UnixNano()), 0o666)
}
