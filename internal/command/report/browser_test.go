package report

import (
	"context"
	_ "embed"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

//go:embed testdata/layout.js
var layoutCheck string

// testInBrowser has Chromium lay the page out. The page forbids scripts, so the
// copy loses that rule: any that the source planted would run too.
func (d demo) testInBrowser(t *testing.T) {
	if os.Getenv("COMMOPT_TEST_LONG") == "" {
		t.Skip("set COMMOPT_TEST_LONG=1 to start Chromium")
	}
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not installed")
	}
	dir := t.TempDir()
	page := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(d.html(d.hostileJob()), "")
	must(0, os.WriteFile(filepath.Join(dir, "page.html"), []byte(page+"<script>"+layoutCheck+"</script>"), 0o666))

	for _, window := range []string{"1300,900", "500,900"} {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		dom, err := exec.CommandContext(ctx, chromium, "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
			"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+filepath.Join(dir, "profile"),
			"--window-size="+window, "--dump-dom", "file://"+filepath.Join(dir, "page.html")).Output()
		cancel()
		verdict := regexp.MustCompile(`data-verdict="([^"]*)"`).FindSubmatch(dom)
		if err != nil || verdict == nil {
			t.Fatalf("no verdict from Chromium: %v", err)
		}
		if got := html.UnescapeString(string(verdict[1])); got != "4 arcs" {
			t.Errorf("in a window of %s: %s", window, got)
		}
	}
}
