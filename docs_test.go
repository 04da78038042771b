package commopt

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	fence    = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	code     = regexp.MustCompile("`[^`\n]*`")
	link     = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	linked   = regexp.MustCompile(`\[([^]]*)\]\([^)]*\)`)
	notInID  = regexp.MustCompile(`[^\pL\pN _-]`)
	citation = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
)

// readAll returns the files of the project that have one of some extensions.
func readAll(t *testing.T, extensions ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (name == "bin" || name == ".git" || entry.Name() == ".commopt") {
			return fs.SkipDir
		}
		for _, extension := range extensions {
			if err == nil && entry.Type().IsRegular() && path.Ext(name) == extension {
				var text []byte
				text, err = os.ReadFile(name)
				files[name] = string(text)
			}
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("read %d files: %v", len(files), err)
	}
	return files
}

// hasAnchor reports whether a page has a heading that GitHub gives that id.
func hasAnchor(page, id string) bool {
	for _, m := range heading.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		title := strings.ToLower(linked.ReplaceAllString(m[1], "$1"))
		if strings.ReplaceAll(notInID.ReplaceAllString(title, ""), " ", "-") == id {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, reached := readAll(t, ".md"), map[string]bool{"README.md": true}
	check := func(from, file, id string) {
		if _, err := os.Stat(file); err != nil {
			t.Errorf("%s refers to %s, which does not exist", from, file)
		} else if id != "" && !hasAnchor(pages[file], id) {
			t.Errorf("%s refers to #%s, which is no heading of %s", from, id, file)
		}
	}
	for name, page := range pages {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(fence.ReplaceAllString(page, ""), "code"), -1) {
			switch file, id, _ := strings.Cut(m[1], "#"); {
			case strings.Contains(file, "://"):
			case file == "":
				check(name, name, id)
			default:
				file = path.Join(path.Dir(name), file)
				reached[file] = true
				check(name, file, id)
			}
		}
	}
	for name := range pages {
		if strings.HasPrefix(name, "docs/") && !reached[name] {
			t.Errorf("no page links to %s", name)
		}
	}
	for name, text := range readAll(t, ".go", ".md", ".txt", ".txtar", ".yml", "") {
		for _, cited := range citation.FindAllString(text, -1) {
			file, id, _ := strings.Cut(cited, "#")
			check(name, file, id)
		}
	}
}
