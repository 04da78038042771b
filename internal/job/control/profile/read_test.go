package profile

import (
	"strings"
	"testing"
)

const sample = `{
"format": 1, "ranks": 2, "messages": 3, "bytes": 30, "mode": "compiled",
"pairs": [{"from": 0, "to": 1, "messages": 3, "bytes": 30}],
"arcs": [{"package": "p", "tag": 1, "messages": 2, "bytes": 20, "waitNs": 5}],
"times": [{"totalNs": 90, "waitNs": 5}, {"totalNs": 80, "waitNs": 0}],
"lines": [{"file": "/p/a.go", "line": 7, "call": "For", "compiled": 1, "messages": 1, "bytes": 10, "computeNs": [6, 7], "waitNs": [5, 0]}],
"sources": []
}`

func TestParse(t *testing.T) {
	job, err := parse([]byte("\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")))
	if err != nil || job.Arcs[0].Wait != 5 || job.Arcs[0].Bytes != 20 || job.Lines[0].Compute[1] != 7 {
		t.Fatalf("got %+v, %v", job, err)
	}
	for _, c := range [][3]string{
		{sample, " \n", "empty"},
		{sample, "[1]", "holds a JSON array"},
		{sample, `{"name": "x"}`, `no "ranks"`},
		{sample, `{"displayTimeUnit":"ns","traceEvents":[]}`, "this is a trace"},
		{sample, "\xff\xfe{\x00}\x00", "UTF-16"},
		{sample, "\x1f\x8b\x08\x00", "compressed"},
		{sample, sample + sample, "line 8: not the JSON"},
		{"\"sources\": []\n}", "", "line 7: the file is cut short"},
		{`"format": 1,`, "", "run the program again"},
		{`"format": 1, "ranks": 2, "messages": 3`, `"format": 2, "ranks": 2, "messages": []`, "format 2"},
		{`"tag": 1`, `"tag": "1"`, `line 4: "tag" cannot be a JSON string`},
		{`"ranks": 2`, `"ranks": 2000000000`, "cannot have 2000000000 ranks"},
		{`"ranks": 2`, `"ranks": 3`, "2 ranks of 3"},
		{`"sources": []`, `"sources": null`, "lacks"},
		{`"compiled",`, `"fast",`, `"fast"`},
		{`"to": 1`, `"to": 2`, "to rank 2"},
		{`"messages": 3`, `"messages": 4`, "do not add up"},
		{`"messages": 2`, `"messages": -2`, "arc 1"},
		{`"totalNs": 90`, `"totalNs": 4`, "rank 0 cannot have waited"},
		{"[6, 7]", "[6]", "a time for each rank"},
		{"[6, 7]", "[6, -7]", "impossible time"},
		{"[6, 7]", `[6, 7], "runtimeNs": [1]`, "a time for each rank"},
		{"[6, 7]", `[6, 7], "runtimeNs": [1, 8]`, "does not fit its computing"},
		{"[6, 7]", `[6, 7], "logged": -1`, "counts that do not fit"},
	} {
		if _, err := parse([]byte(strings.Replace(sample, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %q", c[1], err, c[2])
		}
	}
}

// FuzzParse checks what a page relies on.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, text []byte) {
		job, err := parse(text)
		if err != nil {
			return
		}
		for _, p := range job.Pairs {
			_, _ = job.Times[p.From], job.Times[p.To]
		}
		for _, l := range job.Lines {
			if len(l.Wait) != job.Ranks || len(l.Compute) != job.Ranks {
				t.Errorf("accepted %+v", l)
			}
		}
	})
}
