package main

// A class is a size of the benchmark, with what it publishes to check a result by.
type class struct {
	keys    int
	keyBits int
	probes  []probe
}

// A probe is the index of a key that in iteration t has rank + t*drift smaller ones.
type probe struct{ index, rank, drift int }

var classes = map[string]class{
	"S": {1 << 16, 11, []probe{{48427, 0, 1}, {17148, 18, 1}, {23627, 346, 1}, {62548, 64917, -1}, {4431, 65463, -1}}},
	"W": {1 << 20, 16, []probe{{357773, 1247, 1}, {934767, 11696, 1}, {875723, 1039987, -1}, {898999, 1043896, -1}, {404505, 1048018, -1}}},
	"A": {1 << 23, 19, []probe{{2112377, 103, 1}, {662041, 17522, 1}, {5336171, 123927, 1}, {3642833, 8288933, -1}, {4250760, 8388265, -1}}},
	"B": {1 << 25, 21, []probe{{41869, 33422937, -1}, {812306, 10244, 1}, {5102857, 59149, 1}, {18232239, 33135281, -1}, {26860214, 99, 1}}},
}

// The benchmark's random numbers are fractions of 46 bits. Each is the one before it times the multiplier.
const (
	seed         = 314159265
	multiplier   = 1220703125 // 5¹³
	fractionBits = 46
	drawsPerKey  = 4
)

// key returns key i, which is the mean of four random numbers, scaled to so many bits.
func key(i, bits int) int32 {
	x, sum := uint64(seed), uint64(0)
	for power, skipped := uint64(multiplier), i*drawsPerKey; skipped > 0; power, skipped = power*power, skipped>>1 {
		x *= 1 + (power-1)*uint64(skipped&1)
	}
	for range drawsPerKey {
		x *= multiplier
		sum += x % (1 << fractionBits)
	}
	return int32(sum / drawsPerKey >> (fractionBits - bits))
}
