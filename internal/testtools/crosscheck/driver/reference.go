//go:build reference

package driver

import "github.com/commopt/commopt/runtime/par"

func execute(_ Run, body func(*par.World) error) (fallbacks int64, err error) {
	return 0, par.Run(1, body)
}
