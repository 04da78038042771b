package progress

import (
	"strings"
	"testing"
	"time"
)

func TestMeter(t *testing.T) {
	var out strings.Builder
	var now time.Time
	l := line{out: &out, now: func() time.Time { return now }}
	quick := newMeter("quick", l)
	quick.Show("reading", 1, 2)
	quick.Finish(nil)

	m := newMeter("data/a\x1bb", l)
	now = now.Add(patience)
	m.Show("reading", 1, 4)
	m.Show("reading", 2, 4)
	now = now.Add(interval)
	m.Show("reading", 7e6, 0)
	m.Finish(nil)
	const name = `"a\x1bb": `
	if want := name + "reading, 25%\x1b[K\r" + name + "reading, 7 MB\x1b[K\r" + name + "done in 1.2 s\x1b[K\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestBar(t *testing.T) {
	var out strings.Builder
	var now time.Time
	b := &Bar{line: line{out: &out, now: func() time.Time { return now }}}
	for _, step := range []struct {
		after       time.Duration
		done, total int
		want        string
	}{
		{0, 0, 0, ""},
		{0, 40, 100, ""},
		{patience / 2, 45, 100, ""},
		{patience, 50, 100, "a b [==========          ] 50% 50/100, 8s left\x1b[K\r"},
		{interval / 2, 51, 100, ""},
		{0, 100, 100, "\x1b[K\r"},
		{time.Hour, 0, 100, ""},
		{patience, 0, 100, "a b [                    ] 0% 0/100\x1b[K\r"},
		{time.Hour, 1, 5, "\x1b[K\r"},
		{time.Hour, -1, 5, ""},
	} {
		out.Reset()
		now = now.Add(step.after)
		if b.Show("a\nb", step.done, step.total); out.String() != step.want {
			t.Errorf("%d of %d: got %q, want %q", step.done, step.total, &out, step.want)
		}
	}
}
