package release

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"sync"
)

// Identity returns a string that differs between any two builds of the running program, as their versions need not.
var Identity = sync.OnceValues(func() (string, error) {
	if runtime.GOOS == "linux" {
		return identify("/proc/self/exe") // still this program, if another was installed meanwhile
	}
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	return identify(name)
})

// buildID matches what the go command derives from a link's inputs and output, and not what -buildid may put in its place.
var buildID = regexp.MustCompile(`[\w-]{20}(/[\w-]{20}){3}`)

// identify prefers the build ID, since to hash the whole tool takes a good part of a cached build.
func identify(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if id := buildID.Find(buildNote(file)); id != nil {
		return string(id), nil
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

var quotedID = regexp.MustCompile(`Go build ID: "[^"]*"`)

// buildNote returns the part of a binary that holds its build ID, or nil.
func buildNote(file io.ReaderAt) []byte {
	binary, err := elf.NewFile(file)
	if err != nil { // other formats have it at the start of their text
		head := make([]byte, 32<<10)
		n, _ := file.ReadAt(head, 0)
		return quotedID.Find(head[:n])
	}
	if section := binary.Section(".note.go.buildid"); section != nil {
		note, _ := section.Data()
		return note
	}
	return nil
}
