package report

import (
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/analyzer/plan"
)

func (d demo) testDetours(t *testing.T) {
	job := d.job()
	job.Rebuilt, job.Logged = 77, 88
	for k := range job.Lines {
		l := &job.Lines[k]
		l.Rebuilt, l.Logged, l.Compute[0], l.Runtime[0] = 7, 8, 9*time.Hour, 3*time.Hour
	}
	page := d.html(job)
	for _, want := range []string{"schedules</dt><dd>77<", "updates</dt><dd>88<", "schedules</dt><dd>7<", "updates</dt><dd>8<", "in its loops", "in the runtime", "rebuilt in most runs"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}

	job.Rebuilt, job.Logged = 0, 0 // as in a file from before these fields
	for k := range job.Lines {
		job.Lines[k].Rebuilt, job.Lines[k].Logged, job.Lines[k].Runtime = 0, 0, nil
	}
	if page := d.html(job); strings.Contains(page, "in the runtime") || !strings.Contains(page, "<dt>computed<") {
		t.Error("without the runtime's times, the page should show computing as a whole")
	}

	var c card
	cost := plan.Cost{Through: plan.Log, What: "Add of u", Reason: "it is so", Advice: "do this"}
	must(newMatch(d.program, job)).describeCosts(&c, []plan.Cost{cost, {Through: plan.Log, What: "Get of u", Reason: cost.Reason}})
	if len(c.Remarks) != 1 || !strings.HasSuffix(c.Remarks[0], "goes through a log: it is so. To avoid that, do this.") {
		t.Errorf("remarks: %q", c.Remarks)
	}
}
