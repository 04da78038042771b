package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"runtime"

	"golang.org/x/tools/go/packages"

	_ "github.com/commopt/commopt" // for release.Source
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/release"
)

var versionCommand = &command{
	name:    "version",
	summary: "print the versions of the tool and of this module's runtime",
	help: `
Version prints the tool's version, and the go command's with whether it gives
loops vectors. In a module that uses commopt it prints the runtime's too, and
fails if the tool and the runtime do not fit.

	commopt version
`,
	setup: func(flags *flag.FlagSet) action {
		return func(ctx context.Context, words []string) error {
			if _, err := parseOwn(flags, words, 0); err != nil {
				return err
			}
			fmt.Printf("commopt %v, %s %s/%s\n", release.Tool(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			if g, err := gocmd.New(ctx, "", nil); err == nil { // the tool has a version without a go command too
				fmt.Printf("toolchain %s, %s\n", g.Version, g.DescribeVectors())
			}
			r, ok := runtimeHere(ctx)
			if !ok {
				return nil
			}
			fmt.Println("runtime", r.Origin)
			return r.Fits()
		}
	},
}

func runtimeHere(ctx context.Context) (r release.Runtime, ok bool) {
	cmd := gocmd.Command(ctx, "", "list", "-find", "-json=Dir,Module", release.Module+"/runtime/par")
	cmd.Env = append(cmd.Environ(), "GOPROXY=off") // asking for a version fetches nothing
	out, err := cmd.Output()
	var par struct {
		Dir    string
		Module *packages.Module
	}
	if err != nil || json.Unmarshal(out, &par) != nil {
		return r, false
	}
	return release.RuntimeAt(par.Dir, par.Module), true
}
