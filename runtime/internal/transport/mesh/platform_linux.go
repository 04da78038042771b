package mesh

import "github.com/commopt/commopt/runtime/internal/config"

func newDriver(c *config.Config) (driver, error) {
	if c.Portable {
		return portable{}, nil
	}
	return newPoller()
}
