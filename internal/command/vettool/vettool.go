// Package vettool answers go vet, which calls its tool once for each package and for
// each dependency, the standard library included.
//
// A call leaves a vetx file, with the package's types and facts, for the calls about
// its importers. Most dependencies have no facts, and the compiler has just worked out
// their types. For those, the tool reads no source and leaves an empty file. A later
// call that needs the types takes them from the compiler's export data.
package vettool

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/commopt/commopt/analyzer/checks"
)

// Prepare takes the configuration file of a call, and returns the one to give to
// unitchecker, or "" if the call has been answered.
func Prepare(file string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var unit unitchecker.Config
	if err := json.Unmarshal(text, &unit); err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	if len(unit.PackageFile) == 0 { // no imports, or a driver that gives no export data
		return file, nil
	}
	var skipped []string
	importsFacts := false
	for path, vetx := range unit.PackageVetx {
		data, err := os.ReadFile(vetx)
		if err != nil {
			return "", err
		}
		if len(data) == 0 {
			skipped = append(skipped, path)
		}
		importsFacts = importsFacts || hasFacts(data)
	}
	imports := slices.Collect(maps.Values(unit.ImportMap))
	if unit.VetxOnly && !checks.MayHaveFacts(unit.ImportPath, moduleOf(&unit), imports, importsFacts) {
		return "", os.WriteFile(unit.VetxOutput, nil, 0o666)
	}
	return supplyTypes(file, &unit, skipped)
}

func moduleOf(unit *unitchecker.Config) *analysis.Module {
	if unit.Module != nil {
		return unit.Module
	}
	return &analysis.Module{Path: unit.ModulePath, Version: unit.ModuleVersion} // all that Go 1.26 gives
}

// supplyTypes writes a vetx file for each import that was skipped, and a configuration
// that names them. They go beside file, in a folder that the go command removes.
func supplyTypes(file string, unit *unitchecker.Config, skipped []string) (string, error) {
	fset, known := token.NewFileSet(), map[string]*types.Package{}
	for i, path := range skipped {
		pkg, err := readExports(fset, known, path, unit.PackageFile[path])
		if err != nil {
			return "", fmt.Errorf("reading the types of %s: %w", path, err)
		}
		unit.PackageVetx[path] = fmt.Sprintf("%s.%d.vetx", file, i)
		if err := writeVetx(unit.PackageVetx[path], fset, pkg); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(unit)
	if err != nil {
		return "", err
	}
	file += ".supplied.cfg"
	return file, os.WriteFile(file, text, 0o666)
}

func readExports(fset *token.FileSet, known map[string]*types.Package, path, archive string) (*types.Package, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := gcexportdata.NewReader(file) //nolint:staticcheck // go vet names archives
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, fset, known, path)
}

// A vetx file has this header, then the types, and then the facts. The format is
// unitchecker's own, so the scripts of commopt vet fail if a new x/tools changes it.
type header struct {
	Magic                  [4]byte
	TypesBytes, FactsBytes uint32
}

func hasFacts(vetx []byte) bool {
	var h header
	_, err := binary.Decode(vetx, binary.LittleEndian, &h)
	return err == nil && h.FactsBytes > 0
}

func writeVetx(name string, fset *token.FileSet, pkg *types.Package) error {
	var exported bytes.Buffer
	if err := gcexportdata.Write(&exported, fset, pkg); err != nil {
		return err
	}
	data := exported.Bytes()[1:] // without the letter that names the encoding
	start, err := binary.Append(nil, binary.LittleEndian, header{Magic: [4]byte([]byte("vetx")), TypesBytes: uint32(len(data))})
	if err != nil {
		return err
	}
	return os.WriteFile(name, append(start, data...), 0o666)
}
