package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
)

// scale changes the package before every command, so that neither tool can answer from a cache.
func (b bench) scale(names, sizes []string) error {
	dir := filepath.Join(b.temp, "many")
	vet, rewrite := []string{"go", "vet", "."}, []string{b.commopt, "rewrite", "-strict", "."}
	if err := errors.Join(shapes[0].generate(dir, blocksPerUnit), b.warm(dir, vet, rewrite)); err != nil {
		return err
	}
	fmt.Println(legend + "\n\n| blocks | in | go vet | commopt rewrite | ratio | to the first size |\n| ---: | --- | ---: | ---: | ---: | ---: |")
	for _, name := range names {
		k := slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })
		if k < 0 {
			return fmt.Errorf("there is no shape %q", name)
		}
		var first cost
		for i, size := range sizes {
			blocks, err := strconv.Atoi(size)
			if err != nil || blocks <= 0 || blocks%blocksPerUnit != 0 {
				return fmt.Errorf("%q is not a positive multiple of %d", size, blocksPerUnit)
			}
			c, err := b.best(dir, func() error { return shapes[k].generate(dir, blocks) }, vet, rewrite)
			if err != nil {
				return err
			}
			if i == 0 {
				first = c[1]
			}
			fmt.Printf("| %d | %s | %v | %v | %s | %s |\n", blocks, name, c[0], c[1], c[1].over(c[0]), c[1].over(first))
		}
	}
	return nil
}
