// Package progress owns the line that a long transfer or loop shows on a terminal.
package progress

import (
	"io"
	"os"
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
)

const (
	patience = time.Second
	interval = 200 * time.Millisecond

	// clearRest removes what is left of a longer line.
	clearRest = "\x1b[K"
)

// A line is redrawn in place. It must be short, since one that wraps cannot be.
type line struct {
	out         io.Writer
	now         func() time.Time
	start, next time.Time
	shown       bool
}

// watchedLine returns one on standard error, and whether anybody is watching that.
func watchedLine() (_ line, watched bool) {
	return line{out: os.Stderr, now: time.Now}, settings.ShowsProgress(os.Stderr)
}

func (l *line) begin() {
	l.start = l.now()
	l.next = l.start.Add(patience)
}

// due reports whether it is time to draw, and how long the work has taken.
func (l *line) due() (spent time.Duration, due bool) {
	now := l.now()
	if due = !now.Before(l.next); due {
		l.next = now.Add(interval)
	}
	return now.Sub(l.start), due
}

func (l *line) draw(text string) {
	l.shown = true
	_, _ = io.WriteString(l.out, text+clearRest+"\r")
}

func (l *line) erase() {
	if l.shown {
		l.draw("")
		l.shown = false
	}
}
