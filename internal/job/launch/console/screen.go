package console

import (
	"bytes"
	"io"
	"os"
	"time"

	"github.com/commopt/commopt/internal/job/tty"
)

// longestHold is how long lines wait in a pipe for the end of a prompt.
const longestHold = 5 * time.Second

type kind int

const (
	pipe kind = iota
	terminal
	regularFile
)

// A screen is where one outlet leads, or both. Their lock guards it.
type screen struct {
	kind     kind
	open     *voice // who wrote last, if that did not end a line
	progress bool   // that line has a carriage return

	held      []heldText
	heldBytes int
	overdue   *time.Timer // while there is some
}

type heldText struct {
	from *voice
	text []byte
}

func newScreen(w io.Writer) *screen {
	switch info := infoOf(w); {
	case tty.Is(w):
		return &screen{kind: terminal}
	case info != nil && info.Mode().IsRegular():
		return &screen{kind: regularFile}
	}
	return &screen{kind: pipe}
}

// promptBefore reports whether another voice than v is in the middle of a line that is not progress.
func (s *screen) promptBefore(v *voice) bool {
	return s.open != nil && s.open != v && s.open.shown > 0 && !s.progress
}

// put writes now, on a line of v's own.
func (s *screen) put(v *voice, text []byte) {
	if len(text) == 0 {
		return
	}
	if s.open != v {
		s.makeWay()
		s.progress = false
	}
	v.outlet.write(text)
	last := text[bytes.LastIndexByte(text, '\n')+1:]
	s.progress = s.progress && len(last) == len(text) || bytes.IndexByte(last, '\r') >= 0
	if s.open = v; len(last) == 0 {
		s.open = nil
	}
}

func (s *screen) makeWay() {
	v := s.open
	switch {
	case v == nil:
		return
	case s.kind == terminal && s.progress && v.shown > 0 && os.Getenv("TERM") != "dumb":
		v.outlet.write([]byte("\r\x1b[K"))
		v.owes = true
	default:
		v.outlet.write([]byte("\n"))
	}
	v.shown, s.open = 0, nil
}

// hold keeps text until release.
func (s *screen) hold(v *voice, text []byte) {
	s.held, s.heldBytes = append(s.held, heldText{v, bytes.Clone(text)}), s.heldBytes+len(text)
	if s.heldBytes >= longestLine {
		s.release()
	} else if s.overdue == nil {
		var timer *time.Timer
		timer = time.AfterFunc(longestHold, func() {
			v.outlet.mu.Lock()
			defer v.outlet.mu.Unlock()
			if s.overdue == timer {
				s.release()
			}
		})
		s.overdue = timer
	}
}

func (s *screen) release() {
	for _, h := range s.held {
		s.put(h.from, h.text)
	}
	if s.overdue != nil {
		s.overdue.Stop()
	}
	s.held, s.heldBytes, s.overdue = nil, 0, nil
}
