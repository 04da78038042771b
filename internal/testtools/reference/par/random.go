package par

import (
	"math"
	"math/big"
	"math/bits"
)

// A Random is a key of Philox-2x64-10. The counter is the place, and a number for the method.
type Random uint64

func (r Random) block(i int, method uint64) [2]uint64 {
	words := [2]uint64{uint64(i), method}
	for round := range uint64(10) {
		high, low := bits.Mul64(words[0], 0xd2b74407b1ce6e93)
		words = [2]uint64{high ^ words[1] ^ (uint64(r) + round*0x9e3779b97f4a7c15), low}
	}
	return words
}

func unit(word uint64) float64 { return math.Ldexp(float64(word>>11), -53) }

func (r Random) Uint64(i int) uint64   { return r.block(i, 0)[0] }
func (r Random) Stream(k int) Random   { return Random(r.block(k, 1)[0]) }
func (r Random) Float64(i int) float64 { return unit(r.block(i, 2)[0]) }

func (r Random) NormFloat64(i int) float64 {
	words := r.block(i, 3)
	radius, angle := math.Sqrt(-2*math.Log(1-unit(words[0]))), 2*math.Pi*unit(words[1])
	return radius * math.Cos(angle)
}

func (r Random) IntN(i, n int) int {
	if n < 1 {
		panic("IntN of no numbers")
	}
	words := r.block(i, 4)
	x := new(big.Int).SetUint64(words[0])
	x.Lsh(x, 64).Add(x, new(big.Int).SetUint64(words[1]))
	return int(x.Mul(x, big.NewInt(int64(n))).Rsh(x, 128).Int64())
}
