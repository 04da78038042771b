package rendezvous

import (
	"os"

	"github.com/commopt/commopt/internal/job/control/settings"
)

const ownLauncherVariable = "COMMOPT_OWN_LAUNCHER"

// OwnLauncher is the NAME=value pair for the ranks of a program that has launched itself.
const OwnLauncher = ownLauncherVariable + "=1"

// held is what HoldMembership keeps for Take.
var held *contract

// WantsProcesses reports whether this process has been started alone, and asked
// for several ranks. What is wrong with the variables is left for Main to say.
func WantsProcesses() (job settings.Settings, wanted bool) {
	if os.Getenv(ranksVariable) == "" || os.Getenv(rankVariable)+os.Getenv(coordinatorVariable) != "" {
		return job, false
	}
	job, err := settings.FromEnvironment()
	if err != nil || job.Check() != nil || job.Ranks == 1 {
		return job, false
	}
	p, err := Detect()
	if p == nil {
		return job, err == nil && (os.Getenv(rendezvousVariable) == "" || isToldAlone())
	}
	return job, p.Ranks == 1
}

// HoldMembership reports whether this process is a rank of a program that has launched
// itself. If so, it hides the membership from what the process starts before Main,
// since the program may be one that only starts others.
func HoldMembership() bool {
	if takeVariable(ownLauncherVariable) != "" {
		held = new(takeContract())
	}
	return held != nil
}
