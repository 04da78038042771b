//go:build unix

package gocmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestChoosingMPI(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"mpicc", "othercc"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\necho $LOADED_MPI\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", folder)
	choose := func(cc, mpicc string, flags ...Flag) (*Go, error) {
		t.Setenv("CC", cc)
		t.Setenv("MPICC", mpicc)
		g := &Go{flags: flags, envFlags: []Flag{{"tags", "site"}}}
		return g, g.chooseMPI(t.Context(), "-DUSERS")
	}
	for _, c := range []struct {
		cc, mpicc        string
		flags            []Flag
		wantTags, wantCC string
	}{
		{"", "", nil, "site", ""},
		{"clang", "", []Flag{MPI}, "site,mpi", "mpicc"},
		{"", "othercc -cc=icx", []Flag{{"tags", "a b"}, MPI}, "a,b,mpi", "othercc -cc=icx"},
		{"", "", []Flag{{"tags", "mpi"}}, "mpi", "mpicc"},
		{"cc", "", []Flag{{"tags", "mpi"}}, "mpi", ""},
	} {
		g, err := choose(c.cc, c.mpicc, c.flags...)
		var cc string
		for _, setting := range g.env {
			if value, ok := strings.CutPrefix(setting, "CC="); ok {
				cc = value
			}
		}
		if err != nil || g.value("tags") != c.wantTags || g.value("mpi") != "" || cc != c.wantCC {
			t.Errorf("%+v: got %+v, %v", c, g, err)
		}
	}

	before, _ := choose("", "", MPI)
	t.Setenv("LOADED_MPI", "another")
	if after, _ := choose("", "", MPI); slices.Equal(before.env, after.env) || !strings.Contains(strings.Join(after.env, " "), "-DUSERS") {
		t.Errorf("the build cache gets %q for one MPI and %q for another", before.env, after.env)
	}
	if _, err := choose("", "absent", MPI); err == nil || !strings.Contains(err.Error(), "set MPICC") {
		t.Errorf("got %v", err)
	}
}
