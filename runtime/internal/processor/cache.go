package processor

import (
	"fmt"
	"math/bits"
	"os"
	"strconv"
	"sync"
)

// Caches are the bytes that one core can count on.
type Caches struct {
	Near int // its second level
	Far  int // its part of the last level, or Near if that is more
}

// usualNear is assumed where the system does not say.
const usualNear = 1 << 20

// Cache returns those of the first core, as Linux reports them.
var Cache = sync.OnceValue(func() Caches { return cachesIn("/sys/devices/system/cpu/cpu0/cache") })

func cachesIn(folder string) Caches {
	c := Caches{Near: usualNear}
	for index := 0; ; index++ {
		read := func(name string) string {
			text, _ := os.ReadFile(fmt.Sprintf("%s/index%d/%s", folder, index, name))
			return string(text)
		}
		var level, kilobytes int
		if _, err := fmt.Sscanf(read("level")+read("size"), "%d\n%dK", &level, &kilobytes); err != nil {
			return Caches{c.Near, max(c.Near, c.Far)}
		}
		sharers := 0
		for _, digit := range read("shared_cpu_map") {
			if mask, err := strconv.ParseUint(string(digit), 16, 4); err == nil {
				sharers += bits.OnesCount64(mask)
			}
		}
		if level == 2 {
			c.Near = kilobytes << 10
		} else if level > 2 {
			c.Far = kilobytes << 10 / max(sharers, 1)
		}
	}
}
