package gocmd

import "slices"

// noFusing stops the compiler from turning x*y + z into one instruction. Where
// it does that depends on the shape of the code, so rewriting would change bits.
const noFusing = "-d=fmahash=qn"

// mayFuse spares the baseline amd64 targets, which have no such instruction, a
// second copy of the standard library in the build cache.
func mayFuse(arch, amd64Level string) bool {
	return arch != "amd64" || amd64Level != "v1" && amd64Level != "v2"
}

// WithoutFusing returns a Go that compiles no fused multiply-add.
func (g *Go) WithoutFusing() *Go { return g.With(g.FusingSwitches()...) }

// FusingSwitches returns the flags that turn fused multiply-add off, if the
// target has it. Only the last -gcflags that matches a package applies to it,
// so each of the user's is repeated with the switch added.
func (g *Go) FusingSwitches() []Flag {
	if !g.fuses {
		return nil
	}
	switches := []Flag{{"gcflags", "all=" + noFusing}}
	for _, f := range slices.Concat(g.envFlags, g.flags) {
		if f.Name == "gcflags" {
			switches = append(switches, Flag{f.Name, f.Value + " " + noFusing})
		}
	}
	return switches
}
