package console

import (
	"bytes"
	"time"
)

const (
	// longestLine bounds what is held back for want of a newline.
	longestLine = 64 << 20

	// moment is how long a line has to end in, before it is shown as far as it goes.
	moment = 50 * time.Millisecond

	// A buffer that has filled up is written in multiples of this, and its end is no prompt.
	bufferUnit = 4096
)

// A voice is one of an outlet's writers.
type voice struct {
	outlet *Outlet
	line   []byte // that has yet to end
	shown  int    // bytes of it, in the screen's open line
	owes   bool   // some of it is nowhere on the screen
	seen   bool   // it has been shown, here or further up
	bulk   bool   // the last write was of a full buffer
	due    bool   // a call of show is to come
}

func (v *voice) Write(p []byte) (int, error) {
	v.outlet.mu.Lock()
	defer v.outlet.mu.Unlock()
	whole := bytes.LastIndexByte(p, '\n') + 1
	if v.line = append(v.line, p[:whole]...); whole > 0 {
		v.pass()
	}
	if whole < len(p) {
		v.line, v.owes, v.bulk = append(v.line, p[whole:]...), true, len(p)%bufferUnit == 0
		if len(v.line) >= longestLine {
			v.pass()
		} else {
			v.showAfter(moment)
		}
	}
	return len(p), nil
}

func (v *voice) Close() error {
	v.outlet.mu.Lock()
	defer v.outlet.mu.Unlock()
	if v.owes || v.shown > 0 {
		v.skipErased()
		v.pass()
	}
	return nil
}

// pass is done with the text so far.
func (v *voice) pass() {
	s, text := v.outlet.screen, v.line[v.shown:]
	v.line, v.shown, v.owes, v.seen = v.line[:0], 0, false, false
	if s.kind != terminal && s.promptBefore(v) {
		s.hold(v, text)
	} else {
		s.put(v, text)
		s.release()
	}
}

func (v *voice) showAfter(delay time.Duration) {
	if !v.due {
		v.due = true
		time.AfterFunc(delay, v.show)
	}
}

// show passes on a line that has not ended.
func (v *voice) show() {
	v.outlet.mu.Lock()
	defer v.outlet.mu.Unlock()
	s, progress := v.outlet.screen, bytes.IndexByte(v.line, '\r') >= 0
	switch v.due = false; {
	case !v.owes, v.bulk && s.kind != terminal, s.kind == regularFile && !progress:
	case s.promptBefore(v) && (s.kind != terminal || v.seen), v.seen && v.shown == 0 && s.kind != terminal && !progress:
		v.showAfter(10 * moment) // lines that grow by dots would push each other down for ever
	default:
		v.skipErased()
		s.put(v, v.line[v.shown:])
		v.dropOverwritten()
		v.shown, v.owes, v.seen = len(v.line), false, true
		if progress {
			s.release()
		}
	}
}

// dropOverwritten forgets what a carriage return has ended, if more has followed.
func (v *voice) dropOverwritten() {
	v.line = v.line[max(0, bytes.LastIndexByte(v.line[:len(v.line)-1], '\r')):]
}

// skipErased keeps progress that has made way on a terminal from flashing up again.
func (v *voice) skipErased() {
	if v.seen && v.shown == 0 && v.outlet.screen.kind == terminal {
		v.dropOverwritten()
	}
}
