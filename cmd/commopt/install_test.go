package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/module"

	"github.com/commopt/commopt/internal/command/release"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

func long(t *testing.T, programs ...string) {
	if os.Getenv("COMMOPT_TEST_LONG") == "" {
		t.Skip("set COMMOPT_TEST_LONG=1")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skip(err)
		}
	}
}

// A terminal runs shell commands in a folder.
type terminal struct {
	*testing.T
	dir string
	env []string
}

func (t terminal) run(line string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = t.dir, append(os.Environ(), t.env...)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	t.Logf("%5.1f s  %s", time.Since(start).Seconds(), line)
	return string(out), err
}

// expect runs a line that has to succeed, and to print something that matches.
func (t terminal) expect(line, pattern string) string {
	t.Helper()
	out, err := t.run(line)
	if err != nil || !regexp.MustCompile(pattern).MatchString(out) {
		t.Fatalf("%s: %v\n%swant %s", line, err, out, pattern)
	}
	return strings.TrimSpace(out)
}

func (t terminal) elsewhere() terminal {
	t.dir = t.TempDir()
	return t
}

// publish makes a repository and a module proxy of a checkout: v0.2.0 as it is,
// v0.1.0 without one type of the language, and v0.3.0 with another call.
func publish(t *testing.T, root string) (repository, proxy string) {
	repository, proxy = t.TempDir(), t.TempDir()
	git := terminal{t, repository, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "ROOT=" + root}}
	git.expect(`git init -q && git --work-tree="$ROOT" add -A && git checkout -q .`, "")
	for _, r := range []struct{ version, change string }{
		{"v0.1.0", "mv runtime/par/random.go .git"},
		{"v0.2.0", "mv .git/random.go runtime/par"},
		{"v0.3.0", `printf 'package par\nfunc Later() {}\n' >runtime/par/later.go`},
	} {
		git.expect(r.change+" && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm release && git tag "+r.version, "")
		if err := addVersion(proxy, module.Version{Path: release.Module, Version: r.version}, repository); err != nil {
			t.Fatal(err)
		}
	}
	return repository, proxy
}

// emptyModuleCache has the same path whenever a checkout is tested, since the
// build cache knows a package by its folder.
func emptyModuleCache(t *testing.T, root string) string {
	caches, err := os.UserCacheDir()
	if err != nil {
		return t.TempDir()
	}
	dir := filepath.Join(caches, fmt.Sprintf("commopt-test-%08x", crc32.ChecksumIEEE([]byte(root))))
	empty := func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	empty()
	t.Cleanup(empty)
	return dir
}

// Nothing here uses the network: other modules come from the caller's cache.
// Only v0.2.0 is ever compiled.
func TestInstalled(t *testing.T) {
	long(t, "sh", "git")
	root, err := scratch.Root()
	if err != nil {
		t.Fatal(err)
	}
	repository, proxy := publish(t, root)
	others := "file://" + terminal{T: t}.expect("go mod download && go env GOMODCACHE", "") + "/cache/download"
	const tool, works = release.Module + "/cmd/commopt", `heat 175 on 4 ranks`

	for source, env := range map[string][]string{
		"module": {"GOPROXY=file://" + proxy + "," + others, "GONOPROXY=none"},
		"git": {
			"GOPROXY=" + others, "GONOPROXY=" + release.Module, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + release.Module,
		},
	} {
		t.Run(source, func(t *testing.T) {
			bin := t.TempDir()
			user := terminal{t, t.TempDir(), append(env, "GOMODCACHE="+emptyModuleCache(t, root), "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"),
				"GOFLAGS=-modcacherw -buildvcs=false", "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file")}
			user.expect("go install "+tool+"@v0.2.0 && commopt version", `commopt v0.2.0, go`)
			user.expect("commopt init && cat go.mod", `require \S+ v0.2.0\n`)
			user.expect("commopt run -n 4 . -n 5 -steps 2", works)
			user.expect("commopt vet && commopt rewrite -strict", "2 of 2 blocks compiled")
			user.expect("commopt init -runtime v0.3.0 && ! commopt build", `tool +v0.2.0\n +runtime +v0.3.0\n.* newer.* par.Later.\n.*: go install `+tool+`@v0.3.0\n`)
			user.expect("commopt init -runtime v0.1.0 && ! commopt build", `older: it lacks par.Random.*\n.*: commopt init -runtime v0.2.0\n`)

			pinned := user.elsewhere()
			pinned.expect("go mod init pinned && go get -tool "+tool+"@v0.2.0 && go tool commopt init", "wrote .*main.go")
			pinned.expect("go tool commopt version", `commopt v0.2.0, .*\ntoolchain .*\nruntime v0.2.0\n`)
			pinned.expect("go tool commopt vet && go tool commopt run -n 4 . -n 5 -steps 2", works)
			if source == "module" {
				// Listing finds a package or an embedded file that is missing, without compiling the tool again.
				pinned.expect("go mod vendor && go list -deps tool && commopt run -n 4 . -n 5 -steps 2", works)
			}
		})
	}
}
