//go:build !mpi

package job

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// callerOfMPI returns a file of this process's code that initializes MPI, or ""
// if there is none. A program may be linked with MPI and never use it.
func callerOfMPI() string {
	maps, _ := os.ReadFile("/proc/self/maps")
	if !strings.Contains(string(maps), "/"+mpiLibraries) {
		return ""
	}
	for line := range strings.Lines(string(maps)) {
		fields, path, isFile := strings.Cut(strings.TrimSpace(line), "/")
		path = "/" + path
		if isFile && strings.Contains(fields, " r-x") && !strings.HasPrefix(filepath.Base(path), mpiLibraries) && importsInit(path) {
			return path
		}
	}
	return ""
}

// mpiLibraries is how the names of an MPI's own files begin.
const mpiLibraries = "libmpi"

func importsInit(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.ImportedSymbols()
	return slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool {
		name := strings.TrimSuffix(strings.TrimRight(strings.ToLower(s.Name), "_"), "_f08") // as Fortran spells it
		return name == "mpi_init" || name == "mpi_init_thread"
	})
}
