//go:build !linux

package mesh

import (
	"os"

	"github.com/commopt/commopt/runtime/internal/config"
)

func newDriver(*config.Config) (driver, error) { return portable{}, nil }

func hostIdentity() string {
	name, _ := os.Hostname()
	return name
}
