// Package settings owns a job's run-time settings: their defaults, their flags
// and their COMMOPT_* variables. The launcher and the ranks share it, so a
// flag and its variable cannot drift apart.
package settings

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// MaxRanks is the size of the largest job.
const MaxRanks = 1 << 20

// Settings are the same on every rank of a job.
type Settings struct {
	Ranks           int
	Mode            Mode
	Transport       Transport
	Topology        Topology
	Weights         string // a stats file that shapes the tree
	MaxChannels     int    // per rank, under the dynamic topology
	Eager           int    // bytes
	Unexpected      int    // bytes per rank
	SyncSends       bool
	NoDeadlockCheck bool
	NoMemoryCheck   bool
	Timeout         time.Duration
	Grace           time.Duration // after the launcher has had SIGTERM
	StatsFile       string
	TraceFile       string
	Disabled        string // the optimizations that the binary was built without, for -stats to note
	Network
	NetworkTimeout time.Duration
}

// Defaults returns the settings of a job that sets no flag and no variable.
func Defaults() Settings {
	return Settings{
		Ranks:       runtime.GOMAXPROCS(0),
		Transport:   Auto,
		Topology:    Static,
		MaxChannels: 64,
		Eager:       64 << 10,
		Unexpected:  64 << 20,

		Grace:          30 * time.Second,
		NetworkTimeout: 30 * time.Second,
	}
}

// AddFlags defines a flag for every setting, with its present value as the default.
func (s *Settings) AddFlags(flags *flag.FlagSet) {
	flags.IntVar(&s.Ranks, "n", s.Ranks, "the number of `ranks`")
	flags.Var(&s.Mode, "mode", "how par blocks run: `compiled|batched|naive`")
	flags.Var(&s.Transport, "transport", "what carries messages: `auto|tcp|shm|mpi`")
	flags.Var(&s.Topology, "topology", "which channels are opened, and when: `static|oneway|dynamic|tree`")
	flags.StringVar(&s.Weights, "weights", s.Weights, "shape the tree by the traffic in this -stats `file`")
	flags.IntVar(&s.MaxChannels, "max-channels", s.MaxChannels, "close a rank's idle dynamic channels past this `number`")
	flags.Var((*byteCount)(&s.Eager), "eager", "the largest Send, in `bytes`, that does not wait for its receive")
	flags.Var((*byteCount)(&s.Unexpected), "unexpected", "the `bytes` that a rank may hold in messages not yet received")
	flags.BoolVar(&s.SyncSends, "sync-sends", s.SyncSends, "make every Send wait for its receive, as Ssend does")
	flags.BoolVar(&s.NoDeadlockCheck, "no-deadlock-check", s.NoDeadlockCheck, "never end the job as a deadlock")
	flags.BoolVar(&s.NoMemoryCheck, "no-memory-check", s.NoMemoryCheck, "never refuse an array for lack of memory")
	flags.DurationVar(&s.Timeout, "timeout", s.Timeout, "end the job when a rank is silent, or keeps others waiting, for this `duration`")
	flags.DurationVar(&s.Grace, "grace", s.Grace, "after SIGTERM, give the ranks this `duration` to save their work and return")
	flags.StringVar(&s.StatsFile, "stats", s.StatsFile, "write the job's counts and times to this `file`, as JSON, for commopt report")
	flags.StringVar(&s.TraceFile, "trace", s.TraceFile, "write the job's timeline to this `file`, for Perfetto")
	flags.DurationVar(&s.NetworkTimeout, "network-timeout", s.NetworkTimeout, "end the job when a host has been out of reach for this `duration`")
	s.addFlags(flags)
}

// FromEnvironment returns the defaults, overridden by the COMMOPT_* variables
// that are set and not empty.
func FromEnvironment() (Settings, error) {
	s := Defaults()
	var errs []error
	s.visit(func(variable string, value flag.Value) {
		text := os.Getenv(variable)
		if text == "" {
			return
		}
		previous := s
		if err := value.Set(text); err != nil {
			s = previous
			errs = append(errs, fmt.Errorf("invalid value %q for %s: %w", text, variable, err))
		}
	})
	return s, errors.Join(errs...)
}

// Environment returns the NAME=value pairs from which FromEnvironment rebuilds s.
func (s Settings) Environment() []string {
	var pairs []string
	s.visit(func(variable string, value flag.Value) {
		pairs = append(pairs, variable+"="+value.String())
	})
	return pairs
}

func (s *Settings) visit(each func(variable string, value flag.Value)) {
	var flags flag.FlagSet
	s.AddFlags(&flags)
	flags.VisitAll(func(f *flag.Flag) {
		each(Variable(f.Name), f.Value)
	})
}

// Variable returns the name of a flag's variable.
func Variable(flag string) string {
	return "COMMOPT_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Check reports the first setting that no job can run with.
func (s Settings) Check() error {
	switch {
	case s.Ranks < 1 || s.Ranks > MaxRanks:
		return fmt.Errorf("a job has 1 to %d ranks, not %d", MaxRanks, s.Ranks)
	case s.Eager < 0:
		return fmt.Errorf("the eager limit is negative: %d", s.Eager)
	case s.Unexpected < 0:
		return fmt.Errorf("the bound on unexpected messages is negative: %d", s.Unexpected)
	case s.MaxChannels < 1:
		return fmt.Errorf("-max-channels must be at least 1, not %d", s.MaxChannels)
	case s.Timeout < 0:
		return fmt.Errorf("-timeout is negative: %v", s.Timeout)
	case s.Grace < 0:
		return fmt.Errorf("-grace is negative: %v", s.Grace)
	case s.NetworkTimeout < time.Second:
		return fmt.Errorf("-network-timeout must be at least 1s, not %v", s.NetworkTimeout)
	case s.Weights != "" && s.Topology != Tree:
		return fmt.Errorf("-weights needs -topology tree, not %s", s.Topology)
	}
	if err := s.Transport.Set(string(s.Transport)); err != nil {
		return fmt.Errorf("unknown transport %q: %w", s.Transport, err)
	}
	if err := s.Topology.Set(string(s.Topology)); err != nil {
		return fmt.Errorf("unknown topology %q: %w", s.Topology, err)
	}
	return nil
}
