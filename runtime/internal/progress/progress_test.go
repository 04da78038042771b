package progress

import (
	"strings"
	"testing"
	"time"
)

func TestMeter(t *testing.T) {
	var out strings.Builder
	var now time.Time
	quick := newMeter("quick", &out, func() time.Time { return now })
	quick.Show("reading", 1, 2)
	quick.Finish(nil)

	m := newMeter("data/a\x1bb", &out, func() time.Time { return now })
	now = now.Add(patience)
	m.Show("reading", 1, 4)
	m.Show("reading", 2, 4)
	now = now.Add(interval)
	m.Show("reading", 7e6, 0)
	m.Finish(nil)
	const name = `"a\x1bb": `
	if want := name + "reading, 25%\n" + overwrite + name + "reading, 7 MB\n" + overwrite + name + "done in 1.2 s\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
