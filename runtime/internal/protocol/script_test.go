package protocol

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite what the scripts expect")

// A setting is the job that a script or a program runs in.
type setting struct {
	ranks int
	limits
	chooser chooser
}

func newSetting() setting { return setting{3, New[int, int](0, 1).limits, byPlace} }

// set takes a line such as "ranks 2", "fan-out 1" or "open-fences 2", and reports false for any other.
func (s *setting) set(line string) bool {
	switch name, value, _ := strings.Cut(line, " "); name {
	case "ranks":
		s.ranks = number(value)
	case "fan-out":
		s.fanOut = number(value)
	case "open-fences":
		s.openFences = uint64(number(value))
	default:
		return false
	}
	return true
}

func isRemark(line string) bool { return line == "" || line[0] == '#' }

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func eachFile(t *testing.T, folder string, test func(t *testing.T, path string)) {
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	if len(paths) == 0 {
		t.Fatal("no files in", folder)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { test(t, path) })
	}
}

// TestScripts plays the scripts in testdata. After its setting, a script has these lines,
// each followed by what must then happen, indented:
//
//	0,2: COMMAND; COMMAND  the bodies of ranks 0 and 2, or of all, run until they must wait
//	deliver 0>1 reply b    the oldest message that starts so arrives, and its rank runs on
//	drain                  all messages arrive, oldest first
//
// Unless a rank has failed, nothing may be left at the end.
func TestScripts(t *testing.T) {
	eachFile(t, "scripts", func(t *testing.T, path string) {
		p, want := &player{t: t, setting: newSetting()}, read(t, path)
		for line := range strings.Lines(want) {
			if line[0] == '\t' {
				continue
			}
			p.transcript.WriteString(line)
			if line = strings.TrimSpace(line); !isRemark(line) && !p.set(line) {
				p.play(line)
			}
		}
		for _, r := range p.all {
			if left := r.unfinished(); !p.failed && (left != "" || len(p.network) > 0) {
				t.Errorf("at the end: %s; in flight: %v", left, p.network)
			}
		}
		if got := p.transcript.String(); *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if got != want {
			t.Errorf("the script went otherwise (-update accepts this):\n%s", got)
		}
	})
}

type player struct {
	t *testing.T
	setting
	all        []*rank
	network    []message
	transcript strings.Builder
	failed     bool
}

func (p *player) play(line string) {
	for k := len(p.all); k < p.ranks; k++ {
		p.all = append(p.all, newRank(k, p.setting, nil))
		p.t.Cleanup(p.all[k].stop)
	}
	if start, ok := strings.CutPrefix(line, "deliver "); ok {
		p.deliver(start)
	} else if who, commands, ok := strings.Cut(line, ": "); ok {
		for k, r := range p.all {
			if who == "all" || slices.Contains(strings.Split(who, ","), fmt.Sprint(k)) {
				r.program = append(r.program, strings.Split(commands, "; ")...)
				p.runOn(r)
			}
		}
	} else if line == "drain" {
		for len(p.network) > 0 {
			p.deliver("")
		}
	} else {
		p.t.Fatalf("unknown line %q", line)
	}
}

func (p *player) deliver(start string) {
	k := slices.IndexFunc(p.network, func(m message) bool { return strings.HasPrefix(m.String(), start) })
	if k < 0 {
		p.t.Fatalf("no %q among %v", start, p.network)
	}
	m := p.network[k]
	if slices.ContainsFunc(p.network[:k], func(older message) bool { return older.lane() == m.lane() }) {
		p.t.Fatalf("%v cannot pass those before it in %v", m, p.network)
	}
	p.network = slices.Delete(p.network, k, k+1)
	p.all[m.to].deliver(m)
	p.runOn(p.all[m.to])
}

func (p *player) runOn(r *rank) {
	before := r.pauses
	for r.canAdvance() {
		r.advance()
	}
	if r.pauses != before && r.waiting.why != idle {
		r.logf("waits for %s", r.waiting.why)
	}
	e := r.take()
	p.network, p.failed = append(p.network, e.sent...), p.failed || e.fault != ""
	for _, line := range e.log {
		fmt.Fprintf(&p.transcript, "\t%s\n", line)
	}
}
