package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// addVersion puts the files of dir into a module proxy that is a folder.
func addVersion(proxy string, m module.Version, dir string) error {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, m, dir); err != nil {
		return err
	}
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		mod = []byte("module " + m.Path + "\n") // as a proxy makes one up
	}
	versions := filepath.Join(proxy, m.Path, "@v")
	list, _ := os.ReadFile(filepath.Join(versions, "list")) // the first version finds none
	return scratch.Write(versions, map[string][]byte{
		m.Version + ".zip":  archive.Bytes(),
		m.Version + ".mod":  mod,
		m.Version + ".info": []byte(`{"Version":"` + m.Version + `"}`),
		"list":              append(list, m.Version+"\n"...),
	})
}

// publishFolder is the scripts' command "publish FOLDER MODULE VERSION", for the proxy in $WORK/_proxy.
func publishFolder(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(addVersion(filepath.Join(ts.Getenv("WORK"), "_proxy"), module.Version{Path: args[1], Version: args[2]}, ts.MkAbs(args[0])))
}

// borrow is the scripts' command "borrow MODULE...", which replaces modules by their folders in the present module cache.
func borrow(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("go", append([]string{"list", "-m", "-f", `replace {{.Path}} => {{printf "%q" .Dir}}`}, args...)...))
	ts.Check(os.WriteFile(ts.MkAbs("go.mod"), []byte(ts.ReadFile("go.mod")+ts.ReadFile("stdout")), 0o666))
}

// inventory is the scripts' command "inventory FILE NAME...". It lists all below the names, so that any write shows.
func inventory(ts *testscript.TestScript, _ bool, args []string) {
	var list strings.Builder
	for _, root := range args[1:] {
		ts.Check(filepath.WalkDir(ts.MkAbs(root), func(name string, entry fs.DirEntry, err error) error {
			ts.Check(err)
			info, err := entry.Info()
			ts.Check(err)
			fmt.Fprintln(&list, name, info.Mode(), info.ModTime())
			if !entry.IsDir() {
				fmt.Fprintf(&list, "\t%x\n", sha256.Sum256([]byte(ts.ReadFile(name))))
			}
			return nil
		}))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(list.String()), 0o666))
}
