package gocmd

import (
	"go/build"
	"slices"
	"strings"
	"testing"
)

func TestOutdated(t *testing.T) {
	for _, c := range []struct {
		tool, toolchain string
		want            bool
	}{
		{"go1.26.8", "go1.27.3", true},
		{"go1.26.8-X:simd", "go1.27rc1", true},
		{"go1.27.3", "devel go1.28-0123abc Mon Jan 4", true},
		{"go1.26.0", "go1.26.8", false},
		{"go1.27.3", "go1.26.8", false},
		{"unknown", "go1.27.3", false},
		{"go1.26.8", "unknown", false},
	} {
		if err := outdated(releaseOf(c.tool), releaseOf(c.toolchain)); (err != nil) != c.want {
			t.Errorf("a tool of %s under %s: got %v", c.tool, c.toolchain, err)
		}
	}
}

func TestVectorSetting(t *testing.T) {
	defer func(notify func(error)) { Notify = notify }(Notify)
	for _, c := range []struct {
		version, arch, experiments, want string
		notifies                         bool
	}{
		{"go1.26.8", "amd64", "", "GOEXPERIMENT=simd", false},
		{"go1.26.8", "arm64", "", "", false},
		{"go1.27.3", "amd64", "arenas", "GOEXPERIMENT=arenas,simd", false},
		{"go1.27.3", "arm64", "", "GOEXPERIMENT=simd", false},
		{"go1.27.3", "arm64", "simd", "", false},
		{"go1.27.3", "amd64", "nosimd", "", false},
		{"go1.28.0", "amd64", "", "", true},
		{"go1.28.0", "arm64", "simd", "", true},
		{"go1.28.0", "amd64", "simd nosimd", "", false},
		{"go1.28.0", "riscv64", "", "", false},
	} {
		notified := false
		Notify = func(error) { notified = true }
		g := &Go{Version: c.version, Arch: c.arch, experiments: strings.Fields(c.experiments)}
		if got := g.VectorSetting(); got != c.want || notified != c.notifies {
			t.Errorf("%+v: got %q, notified %v", c, got, notified)
		}
	}
}

// The runtime has one implementation of vectors for each toolchain, and the processor's own where the tool says so.
func TestRuntimeHasTheVectorsThatTheToolAsksFor(t *testing.T) {
	versions := []string{"go1.26", "go1.27", "go1.28"}
	for k, version := range versions {
		for _, arch := range []string{"amd64", "arm64", "riscv64"} {
			target := build.Context{GOOS: "linux", GOARCH: arch, Compiler: "gc", ReleaseTags: versions[:k+1], ToolTags: []string{"goexperiment.simd"}}
			pkg, err := target.ImportDir("../../../runtime/internal/vector", 0)
			if err != nil {
				t.Fatal(err)
			}
			want := (&Go{Version: version, Arch: arch}).hasVectors()
			if slices.Contains(pkg.Imports, "simd/archsimd") != want || slices.Contains(pkg.GoFiles, "portable.go") == want {
				t.Errorf("%s on %s builds %v", version, arch, pkg.GoFiles)
			}
		}
	}
}
