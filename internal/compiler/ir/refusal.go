package ir

import (
	"fmt"
	"go/token"
)

// A Refusal is why a block stays batched.
type Refusal struct {
	Pos    token.Position
	Reason string
	Advice string // the smallest change that would let the block compile
	Fatal  bool   // the block is a wavefront with a dependence that cannot be ordered

	// Unroll lists variables whose loops, if they are written out, may take the reason away.
	Unroll []*Var
}

// Refuse abandons the block being compiled. Try catches it.
func Refuse(pos token.Position, advice, format string, args ...any) {
	panic(&Refusal{Pos: pos, Reason: fmt.Sprintf(format, args...), Advice: advice})
}

// Try runs f, and returns its refusal if it makes one.
func Try(f func()) (refusal *Refusal) {
	defer func() {
		if value := recover(); value != nil {
			var ok bool
			if refusal, ok = value.(*Refusal); !ok {
				panic(value)
			}
		}
	}()
	f()
	return nil
}
