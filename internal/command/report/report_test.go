package report

import (
	"errors"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
	"github.com/commopt/commopt/internal/job/launch"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestDemo runs testdata/demo once on three ranks, for all its subtests.
func TestDemo(t *testing.T) {
	dir := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "demo")
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata/demo")), scratch.Module(dir, "demo")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("GOFLAGS", "-buildvcs=false -ldflags=-s '-gcflags=demo/...=-N -l -dwarf=false'")
	binary, cleanup, err := optimize.Executable(t.Context(), nil, []string{"."}, 0, os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	defer cleanup()
	opts := launch.Options{Settings: settings.Defaults()}
	opts.Ranks, opts.StatsFile = 3, "stats.json"
	if status, err := launch.Run(t.Context(), opts, binary, nil, nil, io.Discard, os.Stderr); status != 0 || err != nil {
		t.Fatal(status, err)
	}
	d := demo{dir, must(loadProgram(t.Context(), must(profile.Read("stats.json")), Options{}))}

	t.Run("arcs", d.testArcs)
	t.Run("calls", d.testCalls)
	t.Run("order", d.testOrder)
	t.Run("detours", d.testDetours)
	t.Run("text", d.testText)
	t.Run("browser", d.testInBrowser)
	t.Run("stale", d.testStale)
	t.Run("moved", d.testMoved)
	t.Run("odd", d.testOddStatistics)
}

type demo struct {
	dir     string
	program *program
}

func (d demo) job() *profile.Job { return must(profile.Read(filepath.Join(d.dir, "stats.json"))) }

func (d demo) html(job *profile.Job) string {
	var text strings.Builder
	must(0, must(newPage(d.program, job)).Write(&text))
	return text.String()
}

func (d demo) cardAt(job *profile.Job, line int) *card {
	cards := must(newPage(d.program, job)).view.Cards
	return cards[slices.IndexFunc(cards, func(c *card) bool { return c.at.line == line })]
}

func textOf(lines ...codeLine) string {
	var text strings.Builder
	for _, line := range lines {
		for _, p := range line {
			text.WriteString(p.Text)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func (d demo) testArcs(t *testing.T) {
	c := d.cardAt(d.job(), 17)
	if len(c.Arcs) != 1 || c.Arcs[0].Strategy != plan.Push || c.Arcs[0].Messages != 3 || c.Messages != 3 || c.Runs() != 1 {
		t.Fatalf("the shift has %d messages in %d runs, and arcs %+v", c.Messages, c.Runs(), c.Arcs)
	}
	var labelled []string
	for _, r := range c.Listing.Rows {
		for _, n := range r.Notes {
			labelled = append(labelled, strings.TrimSpace(textOf(r.Text))+" | "+n.Text[:6])
		}
	}
	want := []string{"par.For(d, func(i int) { a.Set(i, i*i) }) | source", "arc 1 sends a here | 3 mess", "return a.Get((i + 1) % n) | sink 1"}
	if !slices.Equal(labelled, want) {
		t.Errorf("labelled rows:\n%q\nwant\n%q", labelled, want)
	}
	if code := textOf(c.Generated...); !strings.Contains(code, "Runs ahead") || !strings.Contains(code, "rt.Push(") ||
		strings.Contains(code, "//line") || strings.Contains(code, "counts") {
		t.Errorf("generated code:\n%s", code)
	}
	if hint := d.cardAt(d.job(), 29).Hint; !strings.Contains(hint, "Without an arc: 6 messages") || c.Hint != "" {
		t.Errorf("hints: %q for the cyclic array, %q for the shift", hint, c.Hint)
	}
	if c := d.cardAt(d.job(), 32); c.What != "block in main" || c.Generated == nil {
		t.Errorf("the ForEach is shown as %q, with the code\n%s", c.What, textOf(c.Generated...))
	}
	if c := d.cardAt(d.job(), 26); c.Generated != nil || len(c.Remarks) != 1 || !strings.Contains(c.Remarks[0], "descend") {
		t.Errorf("the batched block has remarks %q", c.Remarks)
	}
}

func (d demo) testCalls(t *testing.T) {
	c := d.cardAt(d.job(), 35)
	if c.What != "Wavefront2 block in main" || len(c.Arcs) != 1 || c.Arcs[0].Messages == 0 {
		t.Fatalf("the wavefront is shown as %q, with arcs %+v", c.What, c.Arcs)
	}
	if caption := textOf(c.Arcs[0].caption); !strings.Contains(caption, "sends h to the next rank, a strip at a time") {
		t.Errorf("its arc has the caption %q", caption)
	}
	if code := textOf(c.Generated...); !strings.HasPrefix(code, "func(x *rt.Exec") {
		t.Errorf("its generated code:\n%s", code)
	}
	if c := d.cardAt(d.job(), 38); c.What != "ForLines2 block in main" || !strings.Contains(c.Hint, "cuts the lines") {
		t.Errorf("the lines are shown as %q, with the hint %q", c.What, c.Hint)
	}
}

func (d demo) testOrder(t *testing.T) {
	for k := range d.job().Lines {
		job := d.job()
		job.Lines[k].Wait[1] += time.Hour
		page := d.html(job)
		first := regexp.MustCompile(`main\.go:\d+`).FindString(page[strings.Index(page, "<body>"):])
		if want := d.cardAt(job, job.Lines[k].Line).Position; first != want {
			t.Errorf("%s comes first, though %s waits for an hour", first, want)
		}
	}
}

const hostile = `"><script>alert(1)</script>`

func (d demo) hostileJob() *profile.Job {
	job := d.job()
	line := profile.NewLine(profile.Place{File: "/x/" + hostile, Line: 1, Call: hostile}, job.Ranks)
	line.Causes[hostile] = 1
	secret := filepath.Join(filepath.Dir(d.dir), "secret.go")
	must(0, os.WriteFile(secret, []byte("package password"), 0o666))
	job.Lines = append(job.Lines, *line, *profile.NewLine(profile.Place{File: secret, Line: 1, Call: "Take"}, job.Ranks))
	return job
}

func (d demo) testText(t *testing.T) {
	page := d.html(d.hostileJob())
	for _, unwanted := range []string{"<script", "<img", `<b id="planted"`, "password", "ZgotmplZ", d.dir, "http:", "https:", "url("} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page holds %q", unwanted)
		}
	}
	text := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, ""))
	for line := range strings.SplitSeq(string(must(os.ReadFile("main.go"))), "\n") {
		if !strings.Contains(text, line) {
			t.Errorf("the page lacks %q", line)
		}
	}
}

func (d demo) testStale(t *testing.T) {
	for want, change := range map[string]func(*profile.Job){
		"main.go has changed":      func(j *profile.Job) { j.Sources[0].Digest = "0" },
		"grid/grid.go has changed": func(j *profile.Job) { j.Ended = j.Ended.Add(-time.Hour) },
		"For at main.go:16":        func(j *profile.Job) { j.Lines[0].Line = 16 },
		"for at main.go:15":        func(j *profile.Job) { j.Lines[0].Call = "for" },
		"main.go:900":              func(j *profile.Job) { j.Lines[len(j.Lines)-1].Line = 900 },
		"arc 99 in demo":           func(j *profile.Job) { j.Arcs[0].Tag = 99 },
	} {
		job := d.job()
		change(job)
		if _, err := newPage(d.program, job); !errors.As(err, new(Mismatch)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mismatch with %q", err, want)
		}
	}
	other := d.job()
	other.Build.Package = "other"
	if _, err := newPage(d.program, other); err == nil || !strings.Contains(err.Error(), "a run of other") {
		t.Errorf("for another program's statistics: %v", err)
	}
	job := d.job()
	if doubts := must(newPage(d.program, job)).Doubts; doubts != nil {
		t.Errorf("doubts about a fresh run: %q", doubts)
	}
	job.Sources[0].Edited = true
	if doubts := must(newPage(d.program, job)).Doubts; len(doubts) != 1 {
		t.Errorf("doubts about a file that is newer than the binary: %q", doubts)
	}
}

func (d demo) testMoved(t *testing.T) {
	for _, folder := range []string{"/ci/work/checkout", "demo"} { // the second as under -trimpath
		job := d.job()
		job.Sources[0].File = folder + "/main.go"
		for k := range job.Lines {
			job.Lines[k].File = folder + "/main.go"
		}
		if d.html(job) != d.html(d.job()) {
			t.Errorf("a run in %s gives another page", folder)
		}
	}
}

// testOddStatistics changes one value of the file at a time. What is accepted has to make a sound page.
func (d demo) testOddStatistics(t *testing.T) {
	text, name := string(must(os.ReadFile("stats.json"))), filepath.Join(t.TempDir(), "odd.json")
	odd := []string{"0", "1", "-1", "70", "3000000000000000000", "9223372036854775807", "null", `""`, `"For"`}
	every, tried, pages := 41, 0, 0
	if os.Getenv("COMMOPT_TEST_LONG") != "" {
		every = 1
	}
	for _, at := range regexp.MustCompile(`[:,\[]\s*(\d+)\b|:\s*("[^"]*")`).FindAllStringSubmatchIndex(text, -1) {
		for _, value := range odd {
			if tried++; tried%every != 0 {
				continue
			}
			start := max(at[2], at[4])
			must(0, os.WriteFile(name, []byte(text[:start]+value+text[at[1]:]), 0o666))
			job, err := profile.Read(name)
			if err != nil {
				continue
			}
			if _, err := newPage(d.program, job); err != nil {
				continue
			}
			pages++
			page := d.html(job)
			for _, nonsense := range []string{"NaN", "Inf%", "+Inf", "-Inf", "ZgotmplZ", "%!"} {
				if k := strings.Index(page, nonsense); k >= 0 {
					t.Errorf("with %s after %q, the page has %q", value, text[max(start-30, 0):start], page[max(k-60, 0):k+len(nonsense)])
				}
			}
		}
	}
	if pages == 0 {
		t.Errorf("none of %d files made a page", tried/every)
	}
}

func TestHighlightKeepsText(t *testing.T) {
	const text = "package p\n\n/* a\n b */ var s = `x\n\ty` + \"é\" // end\nfunc f() { return 'a' + 1.5i }\n\"open\n"
	if got := textOf(highlight("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))...); got != text {
		t.Errorf("got %q", got)
	}
	if got := textOf(highlight("// a\u202eb\x1b")...); got != "// a\ufffdb\ufffd\n" {
		t.Errorf("got %q", got)
	}
}

func TestChartsOfManyRanks(t *testing.T) {
	const ranks = 130
	job := &profile.Job{Report: traffic.Report{Ranks: ranks, Pairs: []traffic.Pair{
		{From: 0, To: 129, Messages: 1, Bytes: 600}, {From: 2, To: 129, Messages: 2, Bytes: 600}, {From: 5, To: 3, Messages: 1},
	}}}
	m := newMatrix(job)
	if want := "ranks 0–2 to rank 129: 1.20 kB in 3 messages"; len(m.Rows) != 44 || m.Rows[0][43].Title != want || m.Rows[0][43].Heat != heats || m.Rows[1][1].Heat != 1 {
		t.Errorf("%d rows, with %+v and %+v", len(m.Rows), m.Rows[0][43], m.Rows[1][1])
	}
	compute := slices.Repeat([]time.Duration{100}, ranks)
	compute[7] = 230
	if b := newBalance(compute, make([]time.Duration, ranks)); b.Busiest != 7 || b.Columns[2].Compute != 1 || b.Imbalance < 2.277 || b.Imbalance > 2.278 {
		t.Errorf("got %+v", b)
	}
}

func TestUnits(t *testing.T) {
	got := []string{size(999), size(999_600), size(12_345_678), nanoseconds(99_960).String(), nanoseconds(4e12).String(), count(1234567), share(0.001).String()}
	if want := []string{"999 B", "1.00 MB", "12.3 MB", "100 µs", "4000 s", "1,234,567", "<1%"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
