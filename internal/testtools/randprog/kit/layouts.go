package kit

import "github.com/commopt/commopt/runtime/par"

// Scattered returns a domain whose indices have arbitrary owners.
func Scattered(w *par.World, n, salt int) par.Domain {
	return par.ByOwner(Filled(par.Cyclic(w, n), salt, func(h int) int { return h % max(w.Size()-salt%2, 1) }))
}

// Bisected returns the domain of arbitrary points, some of which coincide.
func Bisected(w *par.World, n, salt int) par.Domain {
	return par.ByCoordinates(Filled(par.Block(w, n), salt, func(h int) int { return h }), func(h int) [3]float64 {
		return [3]float64{float64(h % 7), float64(h % 3)}
	})
}

// Partitioned returns the domain of an arbitrary graph.
func Partitioned(w *par.World, n, salt int) par.Domain {
	return par.ByAdjacency(FilledLists(par.Block(w, n), salt, func(h int) int { return h }), func(h int) int { return h % n })
}

// Rotate is a library's routine, which takes a slice.
func Rotate[T any](s []T) {
	for k := 1; k < len(s); k++ {
		s[k-1], s[k] = s[k], s[k-1]
	}
}
