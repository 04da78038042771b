// Package config owns what a rank is told before it starts: the job's settings,
// and the choices that only a caller in the same process can make.
package config

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/runtime/internal/stats"
)

// A Mode says how par blocks run.
type Mode = settings.Mode

// The modes. Compiled is the default.
const (
	Compiled = settings.Compiled
	Batched  = settings.Batched
	Naive    = settings.Naive
)

// A Config is shared by the ranks of a process, and is read-only once they run.
type Config struct {
	settings.Settings

	Jitter     bool // delay and reorder messages
	JitterSeed uint64
	Hold       *Hold
	Cores      int           // that the ranks can count on, which decides how they wait
	Portable   bool          // drive TCP as on a platform without epoll
	RingsOnly  bool          // share memory as where processes may not copy each other's
	Hosts      int           // act as if the ranks were dealt round so many
	Report     *stats.Report // filled when the job ends
	Stderr     io.Writer     // takes the report of leaked messages
}

// Nearby says whether a job's ranks may read each other's shards in place.
type Nearby struct {
	Possible bool // they all share memory
	Eager    bool // small arrays are read as large ones are, so that tests reach that
	Refused  bool // this rank acts as if the system let it map nothing
}

// An Envelope names a message to a Hold.
type Envelope struct {
	Context       uint64
	From, To, Tag int
}

// A Hold keeps each message that it Selects from its receiver until another
// has been delivered, earlier or later, that Releases it.
type Hold struct {
	Selects  func(message Envelope) bool
	Releases func(held, delivered Envelope) bool
}

// FromEnvironment returns the configuration that the COMMOPT_* variables ask for.
func FromEnvironment() (*Config, error) {
	s, err := settings.FromEnvironment()
	if err != nil {
		return nil, err
	}
	c := &Config{Settings: s, Cores: min(runtime.NumCPU(), runtime.GOMAXPROCS(0)), Stderr: os.Stderr}
	if text := os.Getenv("COMMOPT_JITTER"); text != "" {
		c.Jitter = true
		if c.JitterSeed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return nil, fmt.Errorf("invalid value %q for COMMOPT_JITTER: want a seed, such as 1", text)
		}
	}
	return c, nil
}
