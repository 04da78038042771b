package optimize

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowStepsAreNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		n := narrator{&terminal, moment}
		for step, lasts := range map[string]time.Duration{"quick": moment / 2, "slow": 10 * moment} {
			end := n.begin(step)
			time.Sleep(lasts)
			end()
		}
		time.Sleep(10 * moment)
		if got := terminal.String(); got != "commopt: slow ...\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestLogsGetNoNarration(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if narratorOn(file).terminal != nil || narratorOn(new(strings.Builder)).terminal != nil {
		t.Error("a file or a buffer is taken for a terminal")
	}
}
