package progress

import (
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"
)

const barWidth = 20

// A Bar reports on one loop at a time. The nil Bar shows nothing.
type Bar struct {
	mu sync.Mutex // any goroutine may print, and so erase
	line
	first, done, total int // a resumed loop does not start at 0
}

// NewBar returns a bar on standard error, or nil if nobody is watching that.
func NewBar() *Bar {
	if l, watched := watchedLine(); watched {
		return &Bar{line: l}
	}
	return nil
}

// Show says how far a loop has got. Another total, or less done, means another loop.
func (b *Bar) Show(label string, done, total int) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if total != b.total || done < b.done {
		b.erase()
		b.begin()
		b.first, b.total = done, total
	}
	if b.done = done; done >= total || done < 0 {
		b.erase()
	} else if spent, due := b.due(); due {
		b.draw(b.text(label, spent))
	}
}

func (b *Bar) text(label string, spent time.Duration) string {
	share := float64(b.done) / float64(b.total)
	label = strings.Join(strings.FieldsFunc(label, unicode.IsControl), " ")
	text := fmt.Sprintf("%.24s [%-*s] %d%% %d/%d", label, barWidth, strings.Repeat("=", int(share*barWidth)), int(100*share), b.done, b.total)
	if b.done > b.first {
		const aYear = 365 * 24 * 3600 // so that a Duration holds it
		left := min(spent.Seconds()*float64(b.total-b.done)/float64(b.done-b.first), aYear)
		text += fmt.Sprintf(", %v left", time.Duration(left+1)*time.Second)
	}
	return fmt.Sprintf("%.79s", text)
}

// Erase makes room for other output. The next Show may draw the bar again.
func (b *Bar) Erase() {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.erase()
	}
}
