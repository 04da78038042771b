//go:build linux

package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

func TestDelve(t *testing.T) {
	long(t, "dlv")
	source, err := os.ReadFile("testdata/debugged/main.go")
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(source), "// stop here")
	line := strings.Count(before, "\n") + 1

	// A stop of a second is longer than the timeout, and than it takes to find a deadlock.
	user := terminal{t, t.TempDir(), []string{"TERM=dumb", "XDG_CONFIG_HOME=" + t.TempDir(), "COMMOPT_TIMEOUT=200ms"}}
	if err := scratch.Module(user.dir, "user"); err != nil {
		t.Fatal(err)
	}
	if err := scratch.Write(user.dir, map[string][]byte{"main.go": source}); err != nil {
		t.Fatal(err)
	}
	stop := fmt.Sprintf(`echo 'break main.go:%d if i == 3 && j == 4'; echo continue; echo args; echo locals;`, line)
	const (
		look     = `echo 'element u[i, j+1]'; echo 'element rows[i]'; echo 'element u[0, 0]';`
		pause    = `for k in $(seq 600); do grep -qs 'a = 80' log && break; sleep 0.1; done; sleep 1;`
		finish   = `echo continue; echo quit;`
		inView   = `(?s)i = 3\nj = 4\n.*scale = 100\n.*a = 80\n`
		finished = `v is 8000\n.*exited with status 0`
	)

	user.expect("{ "+stop+look+finish+" } | commopt debug . argument", inView+`.*\) 35\n.*\[7 9\]\n.*\) 0\n.*`+finished)
	out := user.expect("{ "+stop+look+pause+finish+" } | commopt debug -n 4 -rank 3 . argument 2>&1 | tee log", inView+`.*\) 35\n.*\[7 9\]\n.*it is on rank 0\n.*`+finished)
	if strings.Contains(out, "commopt:") || strings.Contains(out, "failed") {
		t.Errorf("something has failed:\n%s", out)
	}

	// The selected frame counts, as it does for print.
	user.expect("{ "+stop+"echo step; echo up; echo 'element u[i, j+1]'; echo 'element u[i, j][0]'; echo quit; } | commopt debug . argument", `(?s)Frame 1.*\) 35\n.*usage: element`)

	// In a rewritten binary too, the breakpoint is in this block, and not in the code for the one before it.
	user.expect("commopt build -gcflags='-N -l' -o built . && { "+stop+finish+" } | commopt debug ./built argument", inView+".*"+finished)

	out = user.expect("{ "+stop+" echo quit; } | commopt debug -n 4 -rank 3 . argument", inView)
	processes := regexp.MustCompile(`is process (\d+)`).FindAllStringSubmatch(out, -1)
	if len(processes) != 4 {
		t.Fatalf("not all ranks have started:\n%s", out)
	}
	for _, process := range processes {
		if _, err := os.Stat("/proc/" + process[1]); err == nil {
			t.Errorf("process %s has outlived the session", process[1])
		}
	}

	// An editor does what dlv connect does.
	user.expect(`commopt debug -n 4 -rank 3 -listen unix:socket . argument & until [ -S socket ] || ! kill -0 $!; do sleep 0.1; done; { `+
		stop+finish+` } | dlv connect --allow-non-terminal-interactive unix:socket; wait $!`, inView+".*"+finished)
}
