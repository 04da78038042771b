//go:build !linux

package mesh

import "github.com/commopt/commopt/runtime/internal/config"

func newDriver(*config.Config) (driver, error) { return portable{}, nil }
