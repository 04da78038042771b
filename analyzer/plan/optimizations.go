package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/backend"
)

// Optimizations is a set of the optimizations that can be turned off, to see
// what each buys. Results never depend on them. It is a flag.Value.
type Optimizations uint

// With all of these off, a block still runs as loops, with one request and one reply per owner.
const (
	Hoisting  Optimizations = 1 << iota // work goes on between a request and its reply
	Pushing                             // owners send unasked what closed forms reach
	Schedules                           // indices that repeat are inspected once
	Combining                           // updates whose order cannot matter are merged by their sender
	Regions                             // a thread updates its own row, column or tile in place
	Members                             // a slice of arrays is a slice of views or halos
	Chains                              // consecutive blocks run as one, a tile at a time
	DeepHalos                           // one exchange serves several of them
	Overlap                             // blocks run between the start of a reduction and its end
	Direct                              // threads read an array that is at hand without an inspector, and stage their reads only if that is faster
	Pipelines                           // the ranks run a wavefront together
)

// The back end's passes have the bits after those.
var optimizationNames = append([]string{"hoist", "push", "schedule", "combine", backend.Regions, backend.Members, backend.Chains, "deep", "overlap", backend.Direct, backend.Pipelines, backend.Nearby, backend.Rims, backend.Layers}, backend.Optional()...)

// Vectors is the one of them that needs something of the go command.
var Vectors = Optimizations(1) << slices.Index(optimizationNames, "simd")

// Has reports whether s includes another set.
func (s Optimizations) Has(other Optimizations) bool { return s&other == other }

// String returns the names in s, with commas between them.
func (s Optimizations) String() string { return strings.Join(s.Names(), ",") }

// Names returns those of the optimizations in s.
func (s Optimizations) Names() (names []string) {
	for bit, name := range optimizationNames {
		if s.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return names
}

// Set adds the optimizations that a list names.
func (s *Optimizations) Set(list string) error {
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		bit := slices.Index(optimizationNames, name)
		if bit < 0 {
			return fmt.Errorf("there is no optimization %q; the names are %s", name, strings.Join(optimizationNames, ", "))
		}
		*s |= 1 << bit
	}
	return nil
}
