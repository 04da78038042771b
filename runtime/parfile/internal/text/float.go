package text

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// plainFloat parses what programs usually write, faster than strconv: up to 19
// digits, perhaps with a point and an exponent, that stand for an integer over 10^0 to 10^27.
func plainFloat(cell []byte, size int) (x float64, ok bool) {
	if len(cell) == 0 {
		return 0, false
	}
	k := one(cell[0] == '-') // without a branch, since signs come at random
	sign := uint64(k) << 63
	m, end := addDigits(0, cell, k)
	count, decimals, zeros := end-k, 0, 0
	if k = end + 1; end < len(cell) && cell[end] == '.' {
		if m == 0 && count <= 1 { // zeros in front take no room
			for zeros = count; k+zeros-count < len(cell) && cell[k+zeros-count] == '0'; {
				zeros++
			}
		}
		m, end = addDigits(m, cell, k)
		count, decimals = count+end-k, end-k
	}
	if rest := cell[end:]; len(rest) == 4 && rest[0]|0x20 == 'e' && (rest[1] == '+' || rest[1] == '-') && isDigit(rest[2]) && isDigit(rest[3]) {
		decimals += (int(rest[1]) - ',') * int(10*(rest[2]-'0')+rest[3]-'0') // ',' lies between '+' and '-'
	} else if len(rest) > 0 {
		return 0, false
	}
	if count == 0 || count-zeros > 19 || uint(decimals) >= uint(len(fives)) {
		return 0, false
	}
	if m < 1<<53 && decimals <= 22 && size == 64 { // both are exact, so one division rounds rightly
		return math.Float64frombits(sign | math.Float64bits(float64(int64(m))/math.Pow10(decimals))), true
	}
	if m == 0 {
		return math.Float64frombits(sign), true
	}
	// m/10^d is m/5^d/2^d. Over 60 bits of the quotient, and one that says whether more follow, round as the whole would.
	up, down := bits.LeadingZeros64(m), bits.LeadingZeros64(fives[decimals])
	m <<= up
	quotient, remainder := bits.Div64(m>>2, m<<62, fives[decimals]<<down)
	rounded := int64(quotient | min(remainder, 1))
	if x = float64(rounded); size == 32 {
		x = float64(float32(rounded))
	}
	return x * math.Float64frombits(sign|uint64(1023+down-up-62-decimals)<<52), true
}

var fives = func() (powers [28]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// addDigits appends to m the digits from k on, eight at a time while it can, and returns where they end.
func addDigits(m uint64, cell []byte, k int) (uint64, int) {
	const ones = 0x0101010101010101
	for ; k+8 <= len(cell); k += 8 {
		word := binary.LittleEndian.Uint64(cell[k:]) ^ '0'*ones
		if (word|(word+(0x80-10)*ones))&(0x80*ones) != 0 {
			break
		}
		word = (10*word + word>>8) & 0x00ff00ff00ff00ff
		word = (100*word + word>>16) & 0x0000ffff0000ffff
		m = 1e8*m + (1e4*word+word>>32)&0xffffffff
	}
	for ; k < len(cell) && isDigit(cell[k]); k++ {
		m = 10*m + uint64(cell[k]-'0')
	}
	return m, k
}
