package main

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/cpu"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"commopt": main}) }

// Each script runs in a module "user" that replaces commopt with this checkout,
// and has the program in testdata/shift as ./shift.
func TestScripts(t *testing.T) {
	// Scripts have a home of their own, but share the caller's caches.
	shared := []string{"GOCACHE", "GOMODCACHE", "GOROOT", "CGO_ENABLED"}
	out, err := exec.Command("go", append([]string{"env"}, shared...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(strings.TrimSpace(string(out)), "\n")
	self, err := exec.LookPath("commopt")
	if err != nil {
		t.Fatal(err)
	}

	long := os.Getenv("COMMOPT_TEST_LONG") != ""
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"publish": publishFolder, "borrow": borrow, "inventory": inventory},
		Condition: func(name string) (bool, error) {
			if name == "long" {
				return long, nil
			} else if name == "v3" { // a binary for linux and GOAMD64=v3 runs here
				return runtime.GOOS == "linux" && cpu.X86.HasAVX2 && cpu.X86.HasFMA, nil
			} else if name != "cgo" {
				t.Errorf("unknown condition %s", name)
			}
			return values[len(values)-1] == "1", nil
		},
		Setup: func(env *testscript.Env) error {
			for i, name := range shared {
				env.Setenv(name, values[i])
			}
			env.Setenv("GOPROXY", "off")
			// Go's own optimizer is not under test, and takes half of the time.
			env.Setenv("GOFLAGS", "-buildvcs=false -ldflags=-s '-gcflags=user/...=-N -l -dwarf=false'")
			env.Setenv("GOGC", "400")
			if !long { // The scripts fill the cores, and idle threads spin. But a long one may be left to run alone.
				env.Setenv("GOMAXPROCS", "1")
			}
			env.Setenv("GOEXPERIMENT", scratch.Experiment())
			env.Setenv("COMMOPT", self)
			if err := os.CopyFS(env.WorkDir+"/shift", os.DirFS("testdata/shift")); err != nil {
				return err
			}
			return scratch.Module(env.WorkDir, "user")
		},
	})
}
