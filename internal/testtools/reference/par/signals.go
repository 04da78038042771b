package par

import (
	"os"
	"os/signal"
	"syscall"
)

// Signalled reports whether the process has been warned. From the first call on, SIGTERM is a warning.
func (w *World) Signalled() bool {
	w.outside("Signalled")
	signal.Notify(w.warnings, syscall.SIGTERM)
	return len(w.warnings) > 0
}

func catchWarnings() chan os.Signal {
	warnings := make(chan os.Signal, 1)
	for _, s := range userSignals {
		signal.Notify(warnings, s)
	}
	return warnings
}
