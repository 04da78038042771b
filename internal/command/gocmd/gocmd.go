// Package gocmd owns what commopt knows about the go command: its flags, its
// overlay files, and how to run it as the user would have.
package gocmd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Go is the go command, in one folder and with the user's flags.
type Go struct {
	Dir     string  // absolute
	OS      string  // the target's GOOS
	Arch    string  // the target's GOARCH
	Overlay Overlay // the user's own

	Version     string // such as go1.26.8
	Workspace   string // the go.work file in use, or ""
	ModFile     string // the current module's go.mod, or what -modfile puts in its place
	ModuleCache string
	BuildCache  string

	flags       []Flag
	envFlags    []Flag // from GOFLAGS, which the go command applies first
	fuses       bool
	experiments []string
	reported    string   // by go env
	env         []string // on top of this process's
}

// New asks the go command about its environment.
func New(ctx context.Context, dir string, flags []Flag) (*Go, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	g := &Go{Dir: dir, flags: slices.Clone(flags)}
	out, err := g.output(ctx, "env", "-json", "GOOS", "GOARCH", "GOAMD64", "GOFLAGS", "GOVERSION", "GOEXPERIMENT", "GOWORK", "GOMOD", "GOMODCACHE", "GOCACHE", "CGO_CPPFLAGS")
	if err != nil {
		return nil, err
	}
	var env struct{ GOOS, GOARCH, GOAMD64, GOFLAGS, GOVERSION, GOEXPERIMENT, GOWORK, GOMOD, GOMODCACHE, GOCACHE, CGO_CPPFLAGS string }
	if err := json.Unmarshal(out, &env); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	g.reported = string(out)
	g.OS, g.Arch, g.fuses, g.envFlags = env.GOOS, env.GOARCH, mayFuse(env.GOARCH, env.GOAMD64), parseGOFLAGS(env.GOFLAGS)
	g.Version, g.experiments = releaseOf(env.GOVERSION), strings.FieldsFunc(env.GOEXPERIMENT, func(r rune) bool { return r == ',' })
	g.ModFile, g.ModuleCache, g.BuildCache = resolve(dir, cmp.Or(g.value("modfile"), env.GOMOD)), env.GOMODCACHE, env.GOCACHE
	if env.GOWORK != "off" {
		g.Workspace = env.GOWORK
	}
	if err := g.Outdated(); err != nil {
		Notify(err)
	}
	if err := g.chooseMPI(ctx, env.CGO_CPPFLAGS); err != nil {
		return nil, err
	}
	if file := g.value("overlay"); file != "" {
		if g.Overlay, err = readOverlay(dir, file); err != nil {
			return nil, err
		}
	}
	return g, nil
}

var quotedField = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// quotedFields splits a variable's value as the go command does.
func quotedFields(text string) (words []string) {
	for _, m := range quotedField.FindAllStringSubmatch(text, -1) {
		words = append(words, m[1]+m[2]+m[3])
	}
	return words
}

func parseGOFLAGS(text string) (flags []Flag) {
	for _, word := range quotedFields(text) {
		if isFlag(word) {
			f, _ := splitFlag(word)
			flags = append(flags, f)
		}
	}
	return flags
}

// value returns the setting of a flag that counts, which is the last.
func (g *Go) value(name string) (value string) {
	for _, f := range slices.Concat(g.envFlags, g.flags) {
		if strings.TrimPrefix(f.Name, "test.") == name {
			value = f.Value
		}
	}
	return value
}

// Covers reports whether the flags turn coverage on.
func (g *Go) Covers() bool {
	on, _ := strconv.ParseBool(g.value("cover"))
	return on || g.value("covermode")+g.value("coverpkg")+g.value("coverprofile") != ""
}

// TrimsPaths reports whether the flags keep this machine's folders out of a binary.
func (g *Go) TrimsPaths() bool {
	on, _ := strconv.ParseBool(g.value("trimpath"))
	return on
}

// ReadOnlySwitches returns the flags that keep the go command from fitting go.mod to rewritten code,
// which may import what the source reaches only indirectly. Loading has made the changes that the source needs.
func (g *Go) ReadOnlySwitches() []Flag {
	if g.value("mod") != "mod" {
		return nil
	}
	return []Flag{{"mod", "readonly"}}
}

// With returns a Go whose flags end with more, which therefore win.
func (g *Go) With(more ...Flag) *Go {
	with := *g
	with.flags = slices.Concat(g.flags, more)
	return &with
}

// List runs go list, with those of the user's flags that bear on it.
func (g *Go) List(ctx context.Context, args ...string) ([]byte, error) {
	return g.output(ctx, slices.Concat([]string{"list"}, g.listFlags(), args)...)
}

func (g *Go) listFlags() (words []string) {
	for _, f := range g.flags {
		if buildFlags[f.Name].loading {
			words = append(words, f.String())
		}
	}
	// With a default.pgo, go list would give each dependency again for that main package, under another name.
	if profile := g.value("pgo"); profile == "" || profile == "auto" {
		words = append(words, "-pgo=off")
	}
	return words
}

// Settings describes the toolchain, the folder, and the variables and flags that bear on loading.
func (g *Go) Settings() string {
	return fmt.Sprintf("%q %q %q %q %v", g.Dir, g.reported, g.env, g.listFlags(), g.Covers())
}

// Uncached reports whether the flags rule out an earlier build's results: -a asks for
// new ones, and the program that -toolexec names may make any types of the same source.
func (g *Go) Uncached() bool {
	on, _ := strconv.ParseBool(g.value("a"))
	return on || g.value("toolexec") != ""
}

// Run runs a verb such as build with all of the user's flags. If the go
// command fails, it has said why, and the error is an *exec.ExitError.
func (g *Go) Run(ctx context.Context, stdout, stderr io.Writer, verb string, args ...string) error {
	words := []string{verb}
	for _, f := range g.flags {
		words = append(words, f.String())
	}
	cmd := g.command(ctx, append(words, args...))
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return cmd.Run()
}

// Diagnostics is an error in the go command's or the compiler's own words.
type Diagnostics string

func (d Diagnostics) Error() string { return string(d) }

func (g *Go) output(ctx context.Context, args ...string) ([]byte, error) {
	cmd := g.command(ctx, args)
	if os.Getenv("GOGC") == "" {
		// Listing compiles the standard library and the runtime. The user's code and tests, which may need the memory, keep the default.
		cmd.Env = append(cmd.Env, "GOGC=200")
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, Diagnostics(bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

func (g *Go) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := Command(ctx, g.Dir, args...)
	cmd.Env = append(cmd.Environ(), g.env...)
	return cmd
}

// Command prepares the go command with exactly these arguments. When ctx ends
// it is interrupted rather than killed, so that it stops its own children.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.WaitDelay = 5 * time.Second
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			return cmd.Process.Kill() // Windows has no interrupt to send
		}
		return nil
	}
	return cmd
}
