// Package rt is what rewritten code calls. It is not for use by hand.
//
// It goes with one version of the tool, which refuses any other, and so it
// changes freely between versions.
//
// A compiled block evaluates what its threads share, checks its guards with
// [Exec.Start], and then runs loops over an [Exec.Sweep]. How a loop reaches an
// element depends on the arc's strategy:
//
//	local            Read, Write        a View, and for Regions an offset into it
//	push, broadcast  Push               a Halo, and lanes or windows of it
//	gather           Gather             a table, with slots in the order of an inspector
//	schedule         Schedule           the same, inspected once
//	rounds           Worklist, AtHand   the array's own Get
//	scatter          Scatter            an Outbox, or the array's own updates
//
// A block in a loop is a [Link] instead, and gives its loops to [Exec.Chain].
//
// Every function here that takes an *Exec is collective.
package rt

// A Package is a tag space.
type Package struct{ path string }

// Tags returns the tag space of an import path.
func Tags(path string) Package { return Package{path} }
