package goroutines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/callsite"
)

// Activity says what a family's goroutines are doing, and what else could end their waits.
func (s *Snapshot) Activity(f *Family) control.Activity {
	var activity control.Activity
	doubted := s.outsider
	for _, g := range s.members(f) {
		if g.state == "coroutine" || g.isParked() || g.isPlumbing() {
			continue
		}
		switch blocked := g.needsAnother() || g.receives(); {
		case blocked:
			activity.Blocked = append(activity.Blocked, g.String())
		case g.id == f.founder, g.state != "sleep" && g.state != "IO wait":
			return control.Activity{Working: true}
		}
		if !g.needsAnother() {
			doubted = g
		} else if doubted == nil {
			doubted = s.live // anyone may hold its lock
		}
	}
	slices.Sort(activity.Blocked)
	if activity.Doubt = s.latent; doubted != nil {
		activity.Doubt = "a goroutine in " + doubted.String()
	}
	return activity
}

func (s *Snapshot) members(f *Family) []*goroutine {
	var members []*goroutine
	seen := make(map[*goroutine]bool)
	admit := func(goroutines ...*goroutine) {
		for _, g := range goroutines {
			if g != nil && !seen[g] {
				seen[g] = true
				members = append(members, g)
			}
		}
	}
	admit(s.byID[f.founder])
	admit(s.byCreator[f.founder]...)
	admit(s.byLabel[f.label]...)
	for i := 0; i < len(members); i++ {
		admit(s.byCreator[members[i].id]...)
	}
	return members
}

// findLive sets live and outsider. A goroutine that started a job's goroutine,
// and now waits on a channel, is taken to wait for the job, as a test's does.
func (s *Snapshot) findLive(all []*goroutine) {
	starters := make(map[*goroutine]bool)
	for _, g := range all {
		if strings.Contains(g.stack, jobPackage) {
			for g = s.byID[g.creator]; g != nil && !starters[g]; g = s.byID[g.creator] {
				starters[g] = true
			}
		}
	}
	for _, g := range all {
		if g.state == "coroutine" || g.needsAnother() || g.isParked() || g.isPlumbing() {
			continue
		}
		if s.live == nil {
			s.live = g
		}
		if g.label == "" && (!starters[g] || !g.receives()) {
			s.outsider = g
			return
		}
	}
}

const jobPackage = callsite.Library + "internal/job."

// isParked reports whether g waits for messages, which pulses account for.
func (g *goroutine) isParked() bool {
	return g.state == "chan receive" && strings.Contains(g.stack, callsite.Library+"internal/node.(*Node).park(")
}

// needsAnother reports whether only another goroutine can end g's wait.
func (g *goroutine) needsAnother() bool {
	return hasPrefix(g.state, "sync.", "chan send", "chan receive (nil chan)", "select (no cases)")
}

// receives reports whether g waits on channels, which a timer or a signal may feed.
func (g *goroutine) receives() bool { return hasPrefix(g.state, "chan receive", "select") }

// isPlumbing reports whether g runs none of the program's code: it serves a
// job, passes on signals, writes a profile, or waits for tests.
func (g *goroutine) isPlumbing() bool {
	if strings.Contains(g.stack, jobPackage) {
		return !strings.Contains(g.stack, jobPackage+"(*rank).runBody(")
	}
	if g.receives() && strings.HasPrefix(g.stack, "testing.") {
		return true
	}
	for _, frame := range slices.Backward(g.frames()) {
		if !strings.HasPrefix(frame.Function, "sync.") { // as under WaitGroup.Go
			return isPlumbing(frame)
		}
	}
	return false
}

var module = strings.TrimSuffix(callsite.Library, "runtime/")

// isPlumbing is for the outermost function of a goroutine or a timer.
func isPlumbing(f callsite.Frame) bool {
	return !strings.Contains(f.Position, "_test.go:") && hasPrefix(f.Function,
		callsite.Library+"internal/", module+"internal/",
		"os/signal.loop", "runtime/pprof.profileWriter", "runtime/trace.", "testing.(*M).")
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func (g *goroutine) String() string {
	if position, _ := g.frames().Entry(); position != "" {
		return fmt.Sprintf("%s at %s", g.state, position)
	}
	return g.state
}
