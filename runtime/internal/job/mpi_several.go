package job

import (
	"os"

	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/runtime/internal/config"
)

// isOneOfSeveral reports whether other processes will be ranks of this one's
// job. It comes before the membership is taken, which may use up the launcher's PMI.
func isOneOfSeveral(c *config.Config) bool {
	if os.Getenv("COMMOPT_RANK") != "" || rendezvous.HoldMembership() {
		return c.Ranks > 1
	}
	p, err := rendezvous.Detect()
	return err == nil && p != nil && p.Ranks != 1
}
