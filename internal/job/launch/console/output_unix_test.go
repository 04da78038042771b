//go:build unix

package console

import (
	"bytes"
	"strings"
	"testing"
	"time"
)

func TestAWriterThatStaysDoesNotHoldUpTheEnd(t *testing.T) {
	for pause, line := range map[time.Duration]string{0: strings.Repeat("y", 9999) + "\n", 50 * time.Millisecond: "y\n"} {
		var passed bytes.Buffer
		outlet, _ := NewOutlets(&passed, nil)
		relay, pipe, err := outlet.Relay()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = pipe.WriteString("last words\n")
		go func() {
			defer pipe.Close()
			for ; ; time.Sleep(pause) {
				if _, err := pipe.WriteString(line); err != nil {
					return
				}
			}
		}()
		if relay.Finish(); !strings.HasPrefix(passed.String(), "last words\n") {
			t.Errorf("passed on %.100q", &passed)
		}
	}
}
