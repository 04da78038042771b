package gocmd

import (
	"fmt"
	"go/version"
	"slices"
	"strings"
)

// vectorTargets has, for each version of Go, the architectures whose simd API runtime/internal/vector knows.
var vectorTargets = map[string][]string{"go1.26": {"amd64"}, newestVectors: {"amd64", "arm64"}}

const newestVectors = "go1.27"

func (g *Go) hasVectors() bool {
	return slices.Contains(vectorTargets[version.Lang(g.Version)], g.Arch)
}

// simd returns the user's last word on the experiment, or "".
func (g *Go) simd() string {
	for _, name := range slices.Backward(g.experiments) {
		if name == "simd" || name == "nosimd" || name == "none" {
			return name
		}
	}
	return ""
}

func (g *Go) declinesVectors() bool { return g.simd() != "" && g.simd() != "simd" }

// lostVectors is for a Go that is too new, where the newest known one has vectors.
func (g *Go) lostVectors() error {
	if g.declinesVectors() || version.Compare(version.Lang(g.Version), newestVectors) <= 0 || !slices.Contains(vectorTargets[newestVectors], g.Arch) {
		return nil
	}
	return fmt.Errorf("loops get no vectors with %s, whose simd API this version of commopt does not know; "+
		"results are the same, but for speed use %s or a newer commopt", g.Version, newestVectors)
}

// DescribeVectors says whether loops get vectors.
func (g *Go) DescribeVectors() string {
	switch {
	case g.declinesVectors():
		return "no vectors with GOEXPERIMENT=" + g.simd()
	case g.hasVectors():
		return "vectors on " + g.Arch
	case slices.Contains(vectorTargets[newestVectors], g.Arch):
		return fmt.Sprintf("no vectors on %s; %s has them", g.Arch, newestVectors)
	}
	return "no vectors on " + g.Arch
}

// VectorSetting returns the variable that gives the runtime vector instructions, as NAME=value, or "" if none is needed
// or would do. It notifies of a Go that is too new to have them.
func (g *Go) VectorSetting() string {
	if err := g.lostVectors(); err != nil {
		Notify(err)
	}
	if !g.hasVectors() || g.simd() != "" {
		return ""
	}
	return "GOEXPERIMENT=" + strings.Join(append(slices.Clip(g.experiments), "simd"), ",")
}

// WithVectors returns a Go that builds the runtime with vector instructions, where the toolchain has them.
func (g *Go) WithVectors() *Go {
	with := *g
	if setting := g.VectorSetting(); setting != "" {
		with.env = append(slices.Clip(g.env), setting)
	}
	return &with
}
