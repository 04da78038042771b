package lower_test

import (
	"testing"

	"github.com/commopt/commopt/internal/testtools/irtest"
)

func TestGolden(t *testing.T) { irtest.Golden(t, "testdata/*.txtar", irtest.BlockIR) }
