package console

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// In a script, a step is a voice's letter and what it writes; "." closes it. Other steps let time pass, or type a line.
func TestUnfinishedLines(t *testing.T) {
	full := strings.Repeat("x", bufferUnit)
	for _, test := range []struct {
		name   string
		kind   kind
		script string
		want   string
	}{
		{"quick pieces", terminal, "a1|b2\n|a3\n", "2\n13\n"},
		{"a prompt", pipe, "an? |moment", "n? "},
		{"lines wait for a prompt", pipe, "an? |moment|b1\n|b2|moment|a5\n|b3\n", "n? 5\n1\n23\n"},
		{"but not for ever", pipe, "an? |moment|b1\n|long|a5|moment|a6\n", "n? \n1\nn? 56\n"},
		{"nor past its writer", pipe, "an? |moment|b1\n|a.", "n? \n1\n"},
		{"a full buffer is no prompt", pipe, "a" + full + "|moment|b1\n|long|a\n", "1\n" + full + "\n"},
		{"a file gets none", regularFile, "an? |moment|b1\n|long|a5\n", "1\nn? 5\n"},
		{"a prompt makes way", terminal, "an? |moment|b1\n|a5\n", "n? \n1\nn? 5\n"},
		{"and is not repeated for nothing", terminal, "an? |moment|b1\n|long|a.", "n? \n1\n"},
		{"an answer ends it", terminal, "an? |moment|typed|b1\n|agot 5\n", "n? 1\ngot 5\n"},
		{"dots", terminal, "a1|moment|b2|moment|a1|moment|b2|moment|a\n|b\n", "1\n22\n11\n22\n"},
		{"progress", regularFile, "a1%\r|moment|a2%\r|moment|b1\n", "1%\r2%\r\n1\n"},
		{"stale progress stays away", terminal, "a1%\r|moment|b1\n|a2%\r|moment", "1%\r\r\x1b[K1\n\r2%\r"},
		{"progress is erased", terminal, "a\r1%|moment|a\r2%|moment|b1\n|a.", "\r1%\r2%\r\x1b[K1\n\r2%"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var got bytes.Buffer
			output, errors := NewOutlets(&got, &got)
			output.screen.kind = test.kind
			voices := map[byte]*voice{'a': {outlet: output}, 'b': {outlet: errors}}
			for step := range strings.SplitSeq(test.script, "|") {
				switch {
				case step == "moment":
					time.Sleep(2 * moment)
				case step == "long":
					time.Sleep(2 * longestHold)
				case step == "typed":
					output.answered()
				case step[1:] == ".":
					_ = voices[step[0]].Close()
				default:
					_, _ = voices[step[0]].Write([]byte(step[1:]))
				}
			}
			output.mu.Lock()
			defer output.mu.Unlock()
			if got.String() != test.want {
				t.Errorf("%s: got %.80q, want %.80q", test.name, &got, test.want)
			}
		})
	}
}
