package collective

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
)

func TestAnyHearsEachRank(t *testing.T) {
	for ranks := 1; ranks <= 9; ranks++ {
		err := job.Run(ranks, func(n *node.Node) error {
			return engine.Run(n, func(w *engine.World) error {
				for only := range ranks + 1 { // the last is no rank
					if got := Any(w, "Any", w.Rank() == only); got != (only < ranks) {
						return fmt.Errorf("got %v for rank %d of %d", got, only, ranks)
					}
				}
				return nil
			})
		})
		if err != nil {
			t.Error(err)
		}
	}
}
