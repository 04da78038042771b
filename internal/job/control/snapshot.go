package control

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/job/control/settings"
)

// The errors that the reports wrap.
var (
	ErrDeadlock = errors.New("deadlock")
	ErrTimeout  = errors.New("timeout")
)

// linesPerRank bounds the report of a rank that has many goroutines.
const linesPerRank = 8

// A snapshot is what every rank of a stalled job is doing, each slice by rank.
type snapshot struct {
	settings settings.Settings
	finished []bool
	waits    [][]Wait // the oldest first
	blocked  [][]string
}

func (s *snapshot) deadlock() error {
	return fmt.Errorf("%w: no rank can proceed\n%s", ErrDeadlock, s.explain())
}

// warning describes what looks like a deadlock, but for doubt.
func (s *snapshot) warning(doubt string) string {
	return fmt.Sprintf("commopt: this may be a deadlock: all ranks wait, and no message has moved for %v\n%s\n"+
		"the job goes on, since a wait could still be ended by %s\n", warningPulses*PulseInterval, s.explain(), doubt)
}

func (s *snapshot) explain() string {
	lines := s.states()
	cycle := s.cycle()
	if cycle != nil {
		names := make([]string, len(cycle))
		for i, rank := range cycle {
			names[i] = "rank " + strconv.Itoa(rank)
		}
		lines = append(lines, "the cycle: "+strings.Join(names, " -> "))
	}
	lines = append(lines, s.advice(cycle)...)
	return strings.Join(lines, "\n")
}

// timeout returns nil if the overdue waits ended before they were described.
func (s *snapshot) timeout() error {
	var overdue []int
	for rank, waits := range s.waits {
		if len(waits) > 0 && waits[0].Age >= s.settings.Timeout {
			overdue = append(overdue, rank)
		}
	}
	if overdue == nil {
		return nil
	}
	headline := listRanks(overdue) + " waited"
	if culprits := s.culprits(overdue); culprits != nil {
		headline = fmt.Sprintf("%s kept %s waiting", listRanks(culprits), listRanks(overdue))
	}
	return fmt.Errorf("%w: %s for %v\n%s", ErrTimeout, headline, s.settings.Timeout, strings.Join(s.states(), "\n"))
}

// culprits follows waits to the ranks that do not wait themselves. A wait that
// names no peer could be for any rank that is still running.
func (s *snapshot) culprits(waiting []int) []int {
	reached := make([]bool, len(s.waits))
	anyone := false
	for pending := slices.Clone(waiting); len(pending) > 0; pending = pending[1:] {
		for _, w := range s.waits[pending[0]] {
			anyone = anyone || w.Peers == nil
			for _, peer := range w.Peers {
				if !reached[peer] {
					reached[peer] = true
					pending = append(pending, peer)
				}
			}
		}
	}
	var culprits []int
	for rank, waits := range s.waits {
		if len(waits) == 0 && (reached[rank] || anyone && !s.finished[rank]) {
			culprits = append(culprits, rank)
		}
	}
	return culprits
}

// states gives each rank's state. Neighbours in the same state share lines.
func (s *snapshot) states() []string {
	var lines []string
	for first := 0; first < len(s.waits); {
		state := s.state(first)
		group := []int{first}
		for first++; first < len(s.waits) && slices.Equal(s.state(first), state); first++ {
			group = append(group, first)
		}
		const fewRanks = 16
		for _, line := range state {
			if len(group) > fewRanks {
				lines = append(lines, "  "+listRanks(group)+": "+line)
				continue
			}
			for _, rank := range group {
				lines = append(lines, fmt.Sprintf("  rank %d: %s", rank, line))
			}
		}
	}
	return lines
}

func (s *snapshot) state(rank int) []string {
	var lines []string
	if s.finished[rank] {
		lines = append(lines, "finished: its body has returned")
	}
	for _, w := range s.waits[rank] {
		if w.Position == "" {
			lines = append(lines, w.Detail)
		} else {
			lines = append(lines, fmt.Sprintf("%s at %s: %s", w.Call, w.Position, w.Detail))
		}
	}
	lines = append(lines, s.blocked[rank]...)
	if more := len(lines) - linesPerRank; more > 0 {
		lines = append(lines[:linesPerRank], fmt.Sprintf("and %d more goroutines", more))
	}
	if lines == nil {
		return []string{"running"}
	}
	return lines
}

// cycle returns ranks that each wait for the next, with the first repeated at
// the end, or nil.
func (s *snapshot) cycle() []int {
	cleared := make([]bool, len(s.waits))
	var path []int
	var search func(rank int) []int
	search = func(rank int) []int {
		if cleared[rank] {
			return nil
		}
		if start := slices.Index(path, rank); start >= 0 {
			return append(path[start:], rank)
		}
		path = append(path, rank)
		for _, w := range s.waits[rank] {
			for _, peer := range w.Peers {
				if cycle := search(peer); cycle != nil {
					return cycle
				}
			}
		}
		path, cleared[rank] = path[:len(path)-1], true
		return nil
	}
	for rank := range s.waits {
		if cycle := search(rank); cycle != nil {
			return cycle
		}
	}
	return nil
}

// advice names the likely mistakes, each once.
func (s *snapshot) advice(cycle []int) []string {
	var abandoned, rendezvous, collectives, firstCollective string
	for rank, waits := range s.waits {
		for _, w := range waits {
			if len(w.Peers) == 1 && s.finished[w.Peers[0]] && abandoned == "" {
				abandoned = fmt.Sprintf("rank %d waits for rank %d, which has finished", rank, w.Peers[0])
			} else if w.Rendezvous != "" && rendezvous == "" && (cycle == nil || slices.Contains(cycle, rank)) && !s.allFinished(w.Peers) {
				rendezvous = fmt.Sprintf("rank %d's send is a rendezvous, which waits for its receive: %s (the eager limit is %d bytes).\n"+
					"Do not rely on buffering: use Sendrecv, or post an Irecv before the Send", rank, w.Rendezvous, s.settings.Eager)
			}
			if w.Collective && firstCollective == "" {
				firstCollective = w.Call
				collectives = "every rank of a communicator must make the same collective calls in the same order, with the same root"
			} else if w.Collective && w.Call != firstCollective && !strings.HasPrefix(collectives, "ranks") {
				collectives = fmt.Sprintf("ranks are in different collectives, %s and %s: %s", firstCollective, w.Call, collectives)
			}
		}
	}
	return slices.DeleteFunc([]string{abandoned, rendezvous, collectives}, func(line string) bool { return line == "" })
}

func (s *snapshot) allFinished(ranks []int) bool {
	return !slices.ContainsFunc(ranks, func(rank int) bool { return !s.finished[rank] })
}

// listRanks writes ascending ranks as "rank 2" or "ranks 0-3, 7".
func listRanks(ranks []int) string {
	if len(ranks) == 1 {
		return "rank " + strconv.Itoa(ranks[0])
	}
	var runs []string
	for len(ranks) > 0 {
		length := 1
		for length < len(ranks) && ranks[length] == ranks[0]+length {
			length++
		}
		run := strconv.Itoa(ranks[0])
		if length > 2 {
			run += "-" + strconv.Itoa(ranks[length-1])
		} else {
			length = 1
		}
		runs, ranks = append(runs, run), ranks[length:]
	}
	return "ranks " + strings.Join(runs, ", ")
}
