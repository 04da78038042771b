// Package integer owns Go's arithmetic on integers, for checks that evaluate code.
package integer

import "go/token"

// Apply returns x op y, for an operator that gives an integer. It panics on a division by zero.
func Apply[T int64 | uint64](op token.Token, x, y T) T {
	switch op {
	case token.ADD:
		return x + y
	case token.SUB:
		return x - y
	case token.MUL:
		return x * y
	case token.QUO:
		return x / y
	case token.REM:
		return x % y
	case token.AND:
		return x & y
	case token.OR:
		return x | y
	case token.XOR:
		return x ^ y
	case token.SHL:
		return x << uint64(y)
	case token.SHR:
		return x >> uint64(y)
	}
	return x &^ y
}
