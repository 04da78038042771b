package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func onEveryPlatform(t *testing.T, check func(t *testing.T, system, arch string)) {
	long(t, "sh")
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			t.Run(system+"-"+arch, func(t *testing.T) { check(t, system, arch) })
		}
	}
}

func TestEveryPlatformBuilds(t *testing.T) {
	onEveryPlatform(t, func(t *testing.T, system, arch string) {
		build := "go build"
		if system != runtime.GOOS || arch != runtime.GOARCH {
			// The standard library has to be compiled too, and nothing will run.
			build = "GOOS=" + system + " GOARCH=" + arch + " CGO_ENABLED=0 go build -gcflags='all=-N -l -dwarf=false' -ldflags=-w"
		}
		terminal{T: t, dir: "../.."}.expect(build+" ./cmd/... ./runtime/...", "^$")
	})
}

// This takes seconds where building takes minutes, and finds all but the linker's errors.
func TestEveryPlatformTypeChecks(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	onEveryPlatform(t, func(t *testing.T, system, arch string) {
		ours, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo,
			Dir:  root,
			Env:  append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
			ParseFile: func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
				file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
				if err == nil && !strings.HasPrefix(name, root+string(filepath.Separator)) {
					dropBodies(file)
				}
				return file, err
			},
		}, "./...")
		if err != nil || len(ours) == 0 {
			t.Fatalf("loaded %d packages: %v", len(ours), err)
		}
		for _, pkg := range ours {
			for _, err := range pkg.Errors {
				t.Error(err)
			}
		}
	})
}

func dropBodies(file *ast.File) {
	for _, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}
