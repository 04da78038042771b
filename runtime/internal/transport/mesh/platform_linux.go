package mesh

import (
	"os"
	"strings"

	"github.com/commopt/commopt/runtime/internal/config"
)

func newDriver(c *config.Config) (driver, error) {
	if c.Portable {
		return portable{}, nil
	}
	return newPoller()
}

// hostIdentity is equal for processes that can reach each other's abstract
// sockets: those of one running kernel and one network namespace.
func hostIdentity() string {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	return strings.Join([]string{name, strings.TrimSpace(string(boot)), namespace}, " ")
}
