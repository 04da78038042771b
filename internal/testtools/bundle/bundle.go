// Package bundle builds several main packages of this checkout as one binary, since
// linking a small program takes about as long as compiling it. The binary gets a hard
// link for each program, and runs the one whose name it was started by.
//
// With COMMOPT_TEST_IN_PROCESS=4, a program runs four ranks as goroutines. They send the
// same messages as processes do, at a small part of the cost when ranks outnumber cores.
package bundle

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/testtools/reference"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// Options say what to build.
type Options struct {
	Folders []string   // slash-separated, from the top of the checkout
	Files   save.Files // stand in for the sources

	Reference   bool // build against the reference
	Vectors     bool
	Unoptimized bool // for programs that do little work
}

// Binary returns the name that Build gives to the program of a folder.
func Binary(dir, folder string) string { return filepath.Join(dir, nameOf(folder)) }

func nameOf(folder string) string { return strings.ReplaceAll(folder, "/", "-") + ".exe" }

// mainFolder exists only in the overlay.
const mainFolder = "internal/testtools/bundle/all"

// Build puts the programs into dir.
func Build(ctx context.Context, dir string, opts Options) error {
	root, err := scratch.Root()
	if err != nil {
		return err
	}
	files, err := sources(root, opts)
	if err != nil {
		return err
	}
	all := filepath.Join(dir, "all.exe")
	flags, compiler := scratch.Output(all), "-dwarf=false"
	if opts.Unoptimized {
		compiler += " -N -l"
	}
	for _, folder := range opts.Folders {
		flags = append(flags, gocmd.Flag{Name: "gcflags", Value: "./" + folder + "=" + compiler})
	}
	g, err := gocmd.New(ctx, root, flags)
	if err != nil {
		return err
	}
	file, err := files.Beside(g, filepath.Join(dir, "source"))
	if err != nil {
		return err
	}
	overlay := gocmd.Flag{Name: "overlay", Value: file}
	if opts.Vectors {
		g = g.WithVectors()
	}
	if opts.Reference {
		err = reference.Build(ctx, gocmd.Args{Dir: root, Flags: append(flags, overlay), Packages: []string{"./" + mainFolder}})
	} else {
		err = g.WithoutFusing().With(overlay).Run(ctx, os.Stderr, os.Stderr, "build", "./"+mainFolder)
	}
	if err != nil {
		return err
	}
	for _, folder := range opts.Folders {
		if err := os.Link(all, Binary(dir, folder)); err != nil {
			return err
		}
	}
	return nil
}

var (
	packageClause = regexp.MustCompile(`(?m)^package main\b`)
	callOfMain    = regexp.MustCompile(`\bpar\.Main\(`)
)

// sources turns each program into a library, with its lines in their places, and adds a main package.
func sources(root string, opts Options) (save.Files, error) {
	files := save.Files{}
	maps.Copy(files, opts.Files)
	var imports, table string
	for i, folder := range opts.Folders {
		dir := filepath.Join(root, filepath.FromSlash(folder))
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if filepath.Ext(name) != ".go" {
				continue
			}
			if files[name] == nil {
				if files[name], err = os.ReadFile(name); err != nil {
					return nil, err
				}
			}
			files[name] = callOfMain.ReplaceAll(packageClause.ReplaceAll(files[name], []byte("package program")), []byte("bundledMain("))
		}
		files[filepath.Join(dir, "0.go")] = []byte(addition) // so named to be initialized first
		imports += fmt.Sprintf("\tp%d %q\n", i, path.Join(scratch.Commopt, folder))
		table += fmt.Sprintf("\t%q: p%d.Bundled,\n", nameOf(folder), i)
	}
	files[filepath.Join(root, mainFolder, "main.go")] = fmt.Appendf(nil, mainFile, imports, table)
	return files, nil
}

const addition = `package program

import (
	"flag"
	"log"
	"os"
	"strconv"

	"github.com/commopt/commopt/runtime/par"
)

// All programs are initialized, so each needs its own set of flags.
var bundledFlags = func() *flag.FlagSet {
	flag.CommandLine = flag.NewFlagSet(os.Args[0], flag.ExitOnError)
	return flag.CommandLine
}()

func Bundled() {
	flag.CommandLine = bundledFlags
	main()
}

func bundledMain(body func(w *par.World) error) {
	ranks, err := strconv.Atoi(os.Getenv("COMMOPT_TEST_IN_PROCESS"))
	if err != nil {
		par.Main(body)
	} else if err := par.Run(ranks, body); err != nil {
		log.Fatal(err)
	}
}
`

const mainFile = `package main

import (
	"os"
	"path/filepath"

%s)

var programs = map[string]func(){
%s}

func main() { programs[filepath.Base(os.Args[0])]() }
`
