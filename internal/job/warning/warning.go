// Package warning owns the signals by which a scheduler warns a job that its
// time is nearly up: SIGUSR1, SIGUSR2 and SIGTERM.
package warning

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// A Signal is a warning by name, since hosts may number them differently.
type Signal string

// The warnings.
const (
	User1     Signal = "SIGUSR1"
	User2     Signal = "SIGUSR2"
	Terminate Signal = "SIGTERM"
)

// Of returns the warning that s is, or "".
func Of(s os.Signal) Signal {
	for name, number := range numbers {
		if number == s {
			return name
		}
	}
	return ""
}

// Send gives s to a process, if that still runs and the platform has the signal.
func (s Signal) Send(to *os.Process) {
	if number, exists := numbers[s]; exists {
		_ = to.Signal(number)
	}
}

// Notify is signal.Notify for those of the warnings that the platform has.
func Notify(c chan<- os.Signal, warnings ...Signal) {
	for _, s := range warnings {
		if number, exists := numbers[s]; exists {
			signal.Notify(c, number)
		}
	}
}

// A Latch remembers that this process has been warned.
type Latch struct {
	caught chan os.Signal // is never read
	asked  sync.Once
}

// NewLatch catches SIGUSR1 and SIGUSR2, which a Go program would ignore.
// SIGTERM still ends the process, until the first call of IsSet.
func NewLatch() *Latch {
	l := &Latch{caught: make(chan os.Signal, 1)}
	Notify(l.caught, User1, User2)
	return l
}

// IsSet reports whether a warning has come.
func (l *Latch) IsSet() bool {
	l.asked.Do(func() { signal.Notify(l.caught, syscall.SIGTERM) })
	return len(l.caught) > 0
}

// Release stops catching.
func (l *Latch) Release() { signal.Stop(l.caught) }
