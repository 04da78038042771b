//go:build unix

package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

func readProfile(t *testing.T, path string) *profile.Profile {
	t.Helper()
	data, _ := os.ReadFile(path)
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestProfilesOfAllHostsAreMerged(t *testing.T) {
	t.Setenv("COMMOPT_SSH", `sh -c 'exec "$@"'`)
	cpu, memory := filepath.Join(t.TempDir(), "cpu"), filepath.Join(t.TempDir(), "memory")
	if status, _, stderr := launch(t, "-hosts localhost,a -cpuprofile "+cpu+" -memprofile "+memory, nil, "allocate"); status != 0 || stderr != "" {
		t.Fatalf("status %d, after:\n%s", status, stderr)
	}
	if kind := readProfile(t, cpu).PeriodType.Type; kind != "cpu" {
		t.Errorf("the CPU profile is of %s", kind)
	}
	var megabytes [2]int64
	for _, s := range readProfile(t, memory).Sample {
		if strings.HasSuffix(s.Location[0].Line[0].Function.Filename, "programs_test.go") {
			megabytes[s.NumLabel["rank"][0]] += s.Value[1] >> 20
		}
	}
	if megabytes != [2]int64{32, 64} {
		t.Errorf("the ranks allocated %v MiB", megabytes)
	}
}

func TestProfilesThatGoWrong(t *testing.T) {
	t.Parallel()
	for program, want := range map[string]struct {
		status  int
		said    string
		written bool
	}{
		"error":        {1, "cpu is not written", false},
		"usage":        {0, "cpu is not written", false},
		"own profile":  {1, "has started a CPU profile of its own", false},
		"stop profile": {0, "rank 0 called pprof.StopCPUProfile", true},
	} {
		path := filepath.Join(t.TempDir(), "cpu")
		status, _, stderr := launch(t, "-n 2 -cpuprofile "+path, nil, program)
		if wantOnce(t, stderr, want.said); status != want.status || exists(path) != want.written {
			t.Errorf("%s: status %d, and written is %v", program, status, exists(path))
		}
	}
}

func TestTheRuntimesFramesAreChargedToTheUser(t *testing.T) {
	at := func(names ...string) *profile.Location {
		l := new(profile.Location)
		for _, name := range names {
			l.Line = append(l.Line, profile.Line{Function: &profile.Function{Name: name}})
		}
		return l
	}
	const runtimes = "github.com/commopt/commopt/runtime/par.F"
	users, own := &profile.Sample{Location: []*profile.Location{at(runtimes), at(runtimes, "main.f"), at(runtimes)}}, &profile.Sample{Location: []*profile.Location{at(runtimes)}}
	chargeCallers(&profile.Profile{Sample: []*profile.Sample{users, own}, Location: users.Location})
	if leaf := users.Location[0].Line[0].Function.Name; leaf != "main.f" || len(users.Location) != 2 || len(own.Location) != 1 {
		t.Errorf("the stacks have %d and %d calls, and the first ends in %s", len(users.Location), len(own.Location), leaf)
	}
}
