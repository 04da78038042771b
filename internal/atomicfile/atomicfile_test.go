//go:build unix

package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantNames(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob("*"); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, WriteBytes("file", []byte("old")))
	err := Write("file", func(out *bufio.Writer) error {
		_, _ = out.WriteString("new")
		return errors.Join(out.Flush(), os.ErrInvalid)
	})
	if !errors.Is(err, os.ErrInvalid) {
		t.Errorf("got %v", err)
	}
	wantText(t, "file", "old")
	wantNames(t, "file")
}

func TestOnlyACommitShows(t *testing.T) {
	for _, start := range []func(string) (*Draft, error){Create, CreateNamed} {
		for _, name := range []string{"a", strings.Repeat("é", 127)} {
			for want, commit := range map[string]bool{"old": false, "new": true} {
				t.Chdir(t.TempDir())
				must(t, WriteBytes(name, []byte("old")), os.Chmod(name, 0o460))
				d, err := start(name)
				must(t, err)
				if Nameless(d.Key) {
					wantNames(t, name)
				}
				other, err := Open(name, d.Key)
				must(t, err)
				_, err = other.WriteString("new")
				must(t, err, other.Close())
				wantText(t, name, "old")
				if commit {
					must(t, d.Commit())
				}
				d.Discard()
				wantText(t, name, want)
				wantNames(t, name)
				if info, err := os.Stat(name); err != nil || info.Mode() != 0o460 {
					t.Errorf("the permissions changed: %v, %v", info, err)
				}
			}
		}
	}
}

func TestKeyOfAnotherHostOpensNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	d, err := Create("a")
	must(t, err)
	defer d.Discard()
	if file, err := Open("a", d.Key+"0"); err == nil {
		t.Errorf("opened %s", file.Name())
	}
}

func TestLinksStayAndTheirTargetIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	absolute, err := filepath.Abs("second")
	must(t, err, os.MkdirAll("deep/er", 0o777), os.Symlink("deep/er", "short"),
		os.Symlink(absolute, "first"), os.Symlink("short/third", "second"), os.Symlink("../target", "deep/er/third"))
	for _, text := range []string{"made", "replaced"} {
		if !Same("first", "deep/target") || !Same("short/../target", "first") || Same("first", "target") {
			t.Errorf("Same is wrong before the target is %s", text)
		}
		must(t, Check("first"), WriteBytes("first", []byte(text)))
		wantText(t, "deep/target", text)
	}
	wantNames(t, "deep", "first", "second", "short")
}

func TestErrorsNameTheFileAndTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("absent/file", "astray"), os.Symlink("circle", "circle"))
	for path, want := range map[string]string{
		"absent/file": "its folder does not exist",
		"absent/":     "its folder does not exist",
		"astray":      "it links to absent/file, whose folder does not exist",
		"circle":      "too many levels of symbolic links",
		"":            "no such file or directory",
	} {
		for _, err := range []error{Check(path), WriteBytes(path, nil)} {
			if fmt.Sprint(err) != "cannot write "+path+": "+want || errors.Is(err, fs.ErrNotExist) == (path == "circle") {
				t.Errorf("%q: got %v, want %s", path, err, want)
			}
		}
	}
	if Check(".") == nil || WriteBytes(".", nil) == nil {
		t.Error("a folder was taken for a file")
	}
	wantNames(t, "astray", "circle")
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o666), Check("pipe"))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err, WriteBytes("pipe", []byte("text")))
	defer reader.Close()
	if got, err := io.ReadAll(reader); string(got) != "text" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRedirectedOutputLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	must(t, err)
	defer log.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = log
	fmt.Print("before ")
	must(t, WriteBytes(fmt.Sprint("/dev/fd/", log.Fd()), []byte("file")))
	fmt.Print(" after")
	wantText(t, "log", "before file after")
}

func TestRemoveDraftsTakesOnlyThoseOfThePath(t *testing.T) {
	t.Chdir(t.TempDir())
	killed, err := CreateNamed("a")
	must(t, err, WriteBytes("a.partial", nil))
	other, err := CreateNamed("a.b")
	must(t, err)
	RemoveDrafts("a")
	if err := killed.Commit(); err != ErrRemoved {
		t.Errorf("got %v", err)
	}
	must(t, other.Commit())
	wantNames(t, "a.b", "a.partial")
}
