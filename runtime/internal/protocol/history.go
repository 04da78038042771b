package protocol

import (
	"errors"
	"fmt"
	"strings"
)

// A History is a rank's latest steps, oldest first. A rank that notices a
// disagreement sends its own to the peer, which then has both and can report it.
type History []pastStep

type pastStep struct {
	Stamp
	what string
}

const stepFormat = "%d %d %q\n"

// String returns h as it travels.
func (h History) String() string {
	var text strings.Builder
	for _, s := range h {
		fmt.Fprintf(&text, stepFormat, s.Seq, s.Print, s.what)
	}
	return text.String()
}

// Disagreement names the first step at which h, which is rank's, differs from
// the String of a peer's history.
func (h History) Disagreement(rank, peer int, history string) error {
	mine, theirs, agreed := "its start", "its start", false
	if len(h) > 0 {
		mine = h[len(h)-1].what
	}
	for line := range strings.Lines(history) {
		var at Stamp
		if _, err := fmt.Sscanf(line, stepFormat, &at.Seq, &at.Print, &theirs); err != nil || len(h) == 0 {
			continue
		}
		if k := at.Seq - h[0].Seq; k < uint64(len(h)) {
			if h[k].Stamp != at {
				mine = h[k].what
				break
			}
			agreed = true
		}
		agreed = agreed || at.Seq == 1
	}
	text := fmt.Sprintf("the ranks disagree: rank %d is at %s, where rank %d is at %s", rank, mine, peer, theirs)
	if !agreed && len(h) > 0 && h[0].Seq > 1 {
		text += fmt.Sprintf(" (they may have parted earlier: only %d steps are remembered)", Remembered)
	} else if mine == theirs {
		text = fmt.Sprintf("the ranks disagree: ranks %d and %d have different values in %s", peer, rank, mine)
	}
	return errors.New(text + "\nevery rank must make the same collective calls with the same arguments, " +
		"and numbers captured into an index must be the same on every rank")
}
