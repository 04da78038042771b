// Package goroutines owns the question "can anything in this process still end one
// of a rank's waits?". It answers from a dump of the goroutines (activity.go),
// and from a search for what runs code without one (latent.go).
//
// A goroutine belongs to a rank if it carries the rank's profiler label, which
// go statements inherit, or if its creator belongs to it. The label survives
// the creator's exit; the creator survives a program that sets its own labels.
//
// A dump stops the process briefly, so a stalled rank takes them at growing intervals. It sets
// GODEBUG=tracebacklabels=1 for that moment. The label is named commopt.
package goroutines

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/callsite"
)

// A Family is a rank's body and all the goroutines that descend from it.
type Family struct {
	label   string
	founder string // the body's goroutine
}

var families atomic.Uint64

// Found makes the calling goroutine the first of a new family.
func Found(rank int) *Family {
	f := &Family{label: fmt.Sprintf("rank%d.%d", rank, families.Add(1))}
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("commopt", f.label)))
	f.founder = ID()
	return f
}

// ID returns that of the calling goroutine. It takes some microseconds.
func ID() string {
	var header [32]byte
	return strings.Fields(string(header[:runtime.Stack(header[:], false)]))[1]
}

// A Snapshot is the state of every goroutine at one moment.
type Snapshot struct {
	byID      map[string]*goroutine
	byLabel   map[string][]*goroutine
	byCreator map[string][]*goroutine

	// Of the goroutines that may go on by themselves: the first, and the first
	// that is outside every job and not waiting for one.
	live, outsider *goroutine

	latent string // what may yet run code in a new goroutine
}

type goroutine struct {
	id, state, label   string
	creator, startedBy string // a goroutine, and the function that it was in
	stack              string
}

// Take stops the world for as long as it takes to print every stack.
func Take() *Snapshot { return parse(dump()) }

var dumping sync.Mutex

// dump turns on labels in stack dumps for its duration. The runtime rereads
// GODEBUG whenever it is set.
func dump() string {
	dumping.Lock()
	defer dumping.Unlock()
	previous, wasSet := os.LookupEnv("GODEBUG")
	_ = os.Setenv("GODEBUG", strings.TrimPrefix(previous+",tracebacklabels=1", ","))
	defer func() {
		if _ = os.Setenv("GODEBUG", previous); !wasSet {
			_ = os.Unsetenv("GODEBUG")
		}
	}()
	for size := 2048 * (runtime.NumGoroutine() + 16); ; size *= 4 {
		text := make([]byte, size)
		if length := runtime.Stack(text, true); length < size {
			return string(text[:length])
		}
	}
}

var (
	headerPattern = regexp.MustCompile(`^goroutine (\d+) [^\[]*\[(.*?)(?:,| labels:|\])`)
	labelPattern  = regexp.MustCompile(`commopt"?: "?(rank\d+\.\d+)`)
)

func parse(dump string) *Snapshot {
	s := &Snapshot{
		byID:      make(map[string]*goroutine),
		byLabel:   make(map[string][]*goroutine),
		byCreator: make(map[string][]*goroutine),
	}
	var all []*goroutine
	for text := range strings.SplitSeq(dump, "\n\n") {
		header, body, _ := strings.Cut(text, "\n")
		fields := headerPattern.FindStringSubmatch(header)
		if fields == nil {
			continue
		}
		g := &goroutine{id: fields[1], state: fields[2]}
		if label := labelPattern.FindStringSubmatch(header); label != nil {
			g.label = label[1]
		}
		var origin string
		g.stack, origin, _ = strings.Cut(body, "\ncreated by ")
		origin, _, _ = strings.Cut(origin, "\n")
		g.startedBy, g.creator, _ = strings.Cut(origin, " in goroutine ")
		s.byID[g.id] = g
		s.byLabel[g.label] = append(s.byLabel[g.label], g)
		s.byCreator[g.creator] = append(s.byCreator[g.creator], g)
		all = append(all, g)
	}
	s.findLive(all)
	return s
}

// frames parses pairs of lines such as "pkg.f(0x1)" and "\t/src/f.go:7 +0x2a".
func (g *goroutine) frames() callsite.Stack {
	var stack callsite.Stack
	var function string
	for line := range strings.Lines(g.stack) {
		if position, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t"); ok {
			position, _, _ = strings.Cut(position, " +0x")
			stack = append(stack, callsite.Frame{Function: function, Position: position})
		} else {
			function = line[:max(0, strings.LastIndexByte(line, '('))]
		}
	}
	return stack.WithInlined()
}
