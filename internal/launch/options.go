package launch

import (
	"flag"

	"github.com/commopt/commopt/internal/control/settings"
)

// Options are the settings of a launched job. The zero value runs with the
// COMMOPT_* variables and the defaults.
type Options struct {
	settings.Settings

	loaded      bool
	badVariable error
}

// AddFlags defines the launcher's flags, with the COMMOPT_* variables as their
// defaults. A variable with a bad value is reported by Check and by Run.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	o.load()
	o.Settings.AddFlags(flags)
}

// Check reports a setting that no job can run with, before a binary is built for it.
func (o *Options) Check() error {
	if o.load(); o.badVariable != nil {
		return o.badVariable
	}
	return o.Settings.Check()
}

func (o *Options) load() {
	if !o.loaded && o.Settings == (settings.Settings{}) {
		o.Settings, o.badVariable = settings.FromEnvironment()
	}
	o.loaded = true
}
