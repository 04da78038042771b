package rendezvous

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A rank's variables stay in place until Main, since MPI reads them too, and a
// program may exec another. So what the rank starts before then inherits them.
// That may be a job of its own, or the program for which the rank is only a
// wrapper. Nothing says which, so Main refuses it.

// claimVariable holds a digest of a place in a job, and the process that has it.
const claimVariable = "COMMOPT_CLAIM"

// errClaimed is nil unless an ancestor has this process's place.
var errClaimed error

// Claim is called as a process starts. It notes that the place which the
// variables describe, if any, is this process's and not its children's.
func Claim() {
	errClaimed = nil
	place := describePlace()
	if place == "" {
		return
	}
	self := strconv.Itoa(os.Getpid())
	claimed, owner, _ := strings.Cut(os.Getenv(claimVariable), " ")
	switch {
	case claimed != place || owner == self:
		_ = os.Setenv(claimVariable, place+" "+self)
	case isToldAlone():
		takeContract()
	default:
		errClaimed = fmt.Errorf("process %s is a rank of a job, and has started this program before calling Main. To run as a job of its own, "+
			"this one needs %s=1 and %s=1; to take that rank's place, it needs %s unset", owner, aloneVariable, ranksVariable, claimVariable)
	}
}

// describePlace returns "" for a process that is no rank.
func describePlace() string {
	var place any
	if rank := os.Getenv(rankVariable); rank != "" {
		place = []string{rank, os.Getenv(coordinatorVariable), os.Getenv(rendezvousVariable)}
	} else if p, _ := Detect(); p != nil && p.Ranks != 1 {
		place = []any{p, p.ids}
	} else {
		return ""
	}
	return fmt.Sprintf("%x", derive(os.Getenv(secretVariable), fmt.Sprint("place ", place))[:8])
}
