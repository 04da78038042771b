package gocmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// An Overlay maps the absolute name of a source file to the file that the go
// command reads in its place, or to "" if it is to be taken as absent.
type Overlay map[string]string

type overlayFile struct{ Replace Overlay }

func resolve(dir, name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func readOverlay(dir, file string) (Overlay, error) {
	data, err := os.ReadFile(resolve(dir, file))
	if err != nil {
		return nil, fmt.Errorf("-overlay: %w", err)
	}
	var parsed overlayFile
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, fmt.Errorf("-overlay: %s: %w", file, err)
	}
	overlay := Overlay{}
	for from, to := range parsed.Replace {
		overlay[filepath.Clean(resolve(dir, from))] = resolve(dir, to)
	}
	return overlay, nil
}

// ReadFile reads a source file as the go command would.
func (o Overlay) ReadFile(name string) ([]byte, error) {
	if actual, ok := o[name]; ok {
		name = actual
	}
	return os.ReadFile(name)
}

// JSON returns o in the form that -overlay takes.
func (o Overlay) JSON() []byte {
	data, _ := json.MarshalIndent(overlayFile{o}, "", "\t") // strings cannot fail
	return append(data, '\n')
}

// WriteFile saves o for -overlay.
func (o Overlay) WriteFile(name string) error { return os.WriteFile(name, o.JSON(), 0o666) }
