// Package starter makes a folder into a module that uses commopt.
package starter

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/release"
)

//go:embed template/main.go
var program []byte

// Options say what to make. All may be empty.
type Options struct {
	Dir     string
	Module  string
	Runtime string // a version, or the folder of a checkout
}

// A Result says what Init did.
type Result struct {
	Module  string
	Runtime release.Origin // zero if the module keeps the one it had
	Changed []string       // the files written
}

// files are all that Init may write.
var files = []string{"go.mod", "go.sum", "main.go"}

// Init makes sure that there is a module, that it requires the runtime, and that
// it has a program. After an error the folder is as it was.
func Init(ctx context.Context, opts Options) (result Result, err error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return result, err
	}
	before, err := snapshotOf(dir)
	if err != nil {
		return result, err
	}
	var required bool
	if result.Module, required, err = inspect(dir, before.contents["go.mod"], opts.Module); err != nil {
		return result, err
	}
	if !required || opts.Runtime != "" {
		if result.Runtime, err = chooseRuntime(opts.Runtime); err != nil {
			return result, err
		}
	}
	if err := fill(ctx, dir, result, before); err != nil {
		return result, errors.Join(err, before.restore())
	}
	result.Changed = before.changed()
	return result, nil
}

var notInPaths = regexp.MustCompile(`[^\w.-]+`)

// inspect returns the module's path, and whether it has the runtime already.
func inspect(dir string, goMod []byte, asked string) (path string, required bool, err error) {
	if goMod == nil {
		if path = asked; path == "" {
			// Without the prefix, a folder named "sort" would clash with the standard library.
			path = "example.com/" + strings.Trim(notInPaths.ReplaceAllString(filepath.Base(dir), "-"), ".-")
			if module.CheckPath(path) != nil {
				path = "example.com/program"
			}
		}
		err = module.CheckImportPath(path)
	} else {
		var mod *modfile.File
		if mod, err = modfile.ParseLax("go.mod", goMod, nil); err != nil {
			return "", false, err
		}
		if path = modfile.ModulePath(goMod); asked != "" && asked != path {
			err = fmt.Errorf("go.mod is here already, for the module %s; leave out %s to add commopt to it", path, asked)
		}
		required = requires(mod, release.Module)
	}
	if path == release.Module {
		err = errors.New("that is commopt's own module; name another folder with -C")
	}
	return path, required, err
}

func chooseRuntime(asked string) (release.Origin, error) {
	switch tool := release.Tool(); {
	case semver.IsValid(asked) && module.CanonicalVersion(asked) == asked:
		return release.Origin{Version: asked}, nil
	case asked != "" && release.IsCheckout(asked):
		dir, err := filepath.Abs(asked)
		return release.Origin{Dir: dir}, err
	case asked != "":
		return tool, fmt.Errorf("-runtime %s is neither a version such as v1.2.3 nor a checkout of commopt", asked)
	case tool.Dir != "":
		return release.Origin{Dir: tool.Dir}, nil
	case tool.Version == "" || semver.Build(tool.Version) != "":
		return tool, errors.New("this tool is no release, and its checkout cannot be found; name a version or a checkout with -runtime")
	default:
		return tool, nil
	}
}

func fill(ctx context.Context, dir string, r Result, before *snapshot) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var commands [][]string
	if before.contents["go.mod"] == nil {
		commands = append(commands, []string{"mod", "init", r.Module})
	}
	switch {
	case r.Runtime.Dir != "":
		commands = append(commands, []string{"mod", "edit", "-require", release.Module + "@v0.0.0", "-replace", release.Module + "=" + r.Runtime.Dir})
		// With the checkout's sums, modules in the cache need no network.
		if sums, err := os.ReadFile(filepath.Join(r.Runtime.Dir, "go.sum")); err == nil && before.contents["go.sum"] == nil {
			if err := atomicfile.WriteBytes(filepath.Join(dir, "go.sum"), sums); err != nil {
				return err
			}
		}
	case r.Runtime.Version != "":
		commands = append(commands, []string{"mod", "edit", "-require", release.Module + "@" + r.Runtime.Version, "-dropreplace", release.Module})
	}
	for _, args := range commands {
		if _, err := goCommand(ctx, dir, args...); err != nil {
			return err
		}
	}
	if hasGoFiles(dir) {
		return requireDependencies(ctx, dir)
	}
	if err := atomicfile.WriteBytes(filepath.Join(dir, "main.go"), program); err != nil {
		return err
	}
	_, err := goCommand(ctx, dir, "mod", "tidy")
	return err
}

// requireDependencies lists what the runtime imports in go.mod. Tidying would
// drop the runtime itself, if nothing imports it yet.
func requireDependencies(ctx context.Context, dir string) error {
	out, err := goCommand(ctx, dir, "list", "-deps", "-mod=mod", "-f={{with .Module}}{{.Path}}@{{.Version}}{{end}}",
		release.Module+"/runtime/rt", release.Module+"/runtime/parfile")
	if err != nil {
		return err
	}
	name := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	mod, err := modfile.Parse(name, text, nil)
	if err != nil {
		return err
	}
	for dependency := range strings.FieldsSeq(out) {
		if path, version, _ := strings.Cut(dependency, "@"); !requires(mod, path) {
			mod.AddNewRequire(path, version, true)
		}
	}
	return atomicfile.WriteBytes(name, modfile.Format(mod.Syntax))
}

func requires(mod *modfile.File, path string) bool {
	return slices.ContainsFunc(mod.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
}

// goCommand works on the module alone, and for Linux, where the runtime imports the most.
func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := gocmd.Command(ctx, dir, args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "GOWORK=off", "GOOS=linux"), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("nothing was changed, since go %s failed: %v\n%s", strings.Join(args[:2], " "), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// hasGoFiles looks through the module that dir is the top of.
func hasGoFiles(dir string) (found bool) {
	if _, err := os.Lstat(filepath.Join(dir, "main.go")); err == nil { // in any letter case, where the system ignores it
		return true
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if found = err == nil && strings.HasSuffix(name, ".go"); found {
			return fs.SkipAll
		}
		if err == nil && entry.IsDir() && name != "." {
			if _, err := os.Stat(filepath.Join(dir, name, "go.mod")); err == nil || strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
		}
		return nil
	})
	return found
}
