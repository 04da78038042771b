package settings

import (
	"io"
	"os"
	"strconv"

	"github.com/commopt/commopt/internal/job/tty"
)

// progressVariable tells a rank, whose standard error is a pipe, what the launcher's is.
const progressVariable = "COMMOPT_PROGRESS"

// ShowsProgress reports whether long transfers and loops should report on stderr: as
// COMMOPT_PROGRESS says, or else if it is a terminal.
func ShowsProgress(stderr io.Writer) bool {
	if shows, err := strconv.ParseBool(os.Getenv(progressVariable)); err == nil {
		return shows
	}
	return tty.Is(stderr) && os.Getenv("TERM") != "dumb"
}

// ProgressEnvironment returns the NAME=value pair for a rank whose output is passed on to stderr.
func ProgressEnvironment(stderr io.Writer) string {
	return progressVariable + "=" + strconv.FormatBool(ShowsProgress(stderr))
}
