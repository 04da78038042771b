package element

// CacheLine is the size in bytes of a line of the cache.
const CacheLine = 64

// Load brings values into the cache. Go has no prefetch, and would drop reads whose result is not returned.
//
//go:noinline
func Load(bytes []byte) (some byte) {
	for k := 0; k < len(bytes); k += CacheLine {
		some |= bytes[k]
	}
	return some
}
