package library

import (
	"go/version"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/save"
)

// directiveFolder matches up to the name of a directive's file, which is the first that ends in .go.
var directiveFolder = regexp.MustCompile(`(?m)^//line (.*?)[/\\]([^/\\\n]*\.go[:[])`)

// trimDirectives does the work of -trimpath, which shortens only the names in the folder that is being compiled.
func trimDirectives(files save.Files, planned []*packages.Package, toolchain string) {
	root := ""
	if version.Compare(toolchain, "go1.27") >= 0 {
		root = "/" // or its compiler would put the overlay's folder in front
	}
	trimmed := make(map[string]string)
	for _, pkg := range planned {
		path := pkg.PkgPath
		if m := pkg.Module; m != nil && m.Version != "" {
			path = m.Path + "@" + m.Version + strings.TrimPrefix(path, m.Path)
		}
		if trimmed[pkg.Dir] == "" || !strings.HasSuffix(pkg.Name, "_test") && !strings.HasSuffix(path, ".test") {
			trimmed[pkg.Dir] = root + path
		}
	}
	for name, text := range files {
		files[name] = directiveFolder.ReplaceAllFunc(text, func(directive []byte) []byte {
			parts := directiveFolder.FindStringSubmatch(string(directive))
			if dir := parts[1]; trimmed[dir] != "" && dir != filepath.Dir(name) {
				return []byte("//line " + trimmed[dir] + "/" + parts[2])
			}
			return directive
		})
	}
}
