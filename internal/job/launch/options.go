package launch

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch/hosts"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/launch/ssh"
)

// Options are the settings of a launched job. The zero value runs with the
// COMMOPT_* variables and the defaults.
type Options struct {
	settings.Settings
	own

	loaded      bool
	badVariable error
	flags       *flag.FlagSet
	list        hosts.List // nil without -hosts and -hostfile
	signals     chan os.Signal
}

// own is what only the launcher acts on.
type own struct {
	hosts, hostFile string
	shell           string
	exports         []string
	restarts        int

	cpuProfile, memProfile string
}

func (o *own) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.hosts, "hosts", o.hosts, "start the ranks on these `hosts`, such as a,b or a:8,user@b:4")
	flags.StringVar(&o.hostFile, "hostfile", o.hostFile, "start the ranks on the hosts in this `file`")
	flags.StringVar(&o.shell, "ssh", o.shell, "reach a host by this `command`")
	flags.Func("env", "give other hosts these `variables` too, such as DATA,LD_LIBRARY_PATH", func(names string) error {
		o.exports = append(o.exports, strings.Fields(strings.ReplaceAll(names, ",", " "))...)
		return nil
	})
	flags.IntVar(&o.restarts, "restarts", o.restarts, "start a job that has failed again, at most this `number` of times")
	flags.StringVar(&o.cpuProfile, "cpuprofile", o.cpuProfile, "write a CPU profile of all ranks to this `file`, for go tool pprof")
	flags.StringVar(&o.memProfile, "memprofile", o.memProfile, "write a profile of all ranks' allocations to this `file`, for go tool pprof")
}

// AddFlags defines the launcher's flags, with the COMMOPT_* variables as their
// defaults. A variable with a bad value is reported by Check and by Run.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	o.load()
	o.flags = flags
	o.Settings.AddFlags(flags)
	o.addFlags(flags)
}

func (o *Options) load() {
	if !o.loaded && o.Settings == (settings.Settings{}) {
		o.Settings, o.badVariable = settings.FromEnvironment()
		o.shell = ssh.DefaultCommand
		var flags flag.FlagSet
		o.addFlags(&flags)
		flags.VisitAll(func(f *flag.Flag) {
			variable := settings.Variable(f.Name)
			if text := os.Getenv(variable); text != "" && f.Value.Set(text) != nil {
				o.badVariable = fmt.Errorf("invalid value %q for %s", text, variable)
			}
		})
	}
	o.loaded = true
}

// Check reports a setting that no job can run with, before a binary is built
// for it. It reads the hosts, which decide the default number of ranks.
func (o *Options) Check() error {
	if o.load(); o.badVariable != nil {
		return o.badVariable
	}
	if err := rendezvous.CheckAlone(); err != nil {
		return err
	}
	if o.restarts < 0 {
		return fmt.Errorf("-restarts is negative: %d", o.restarts)
	}
	for _, name := range o.exports {
		if _, set := os.LookupEnv(name); !set {
			return fmt.Errorf("-env: no variable is named %q; export it, and give only its name", name)
		}
	}
	if o.list == nil { // a file such as /dev/stdin can be read only once
		var err error
		if o.list, err = o.readHosts(); err != nil {
			return err
		}
	}
	if o.list != nil && !o.isGiven("n") && os.Getenv(settings.Variable("n")) == "" {
		o.Ranks = o.list.Slots()
	}
	if err := o.Settings.Check(); err != nil {
		return err
	}
	for _, share := range o.shares() {
		if err := procs.CheckCount(share.Count); err != nil {
			return err
		}
	}
	return o.checkProfiles()
}

func (o *Options) shares() []hosts.Share {
	if o.list == nil {
		return []hosts.Share{{Host: hosts.Local, Count: o.Ranks}}
	}
	return o.list.Place(o.Ranks)
}

func (o *Options) isGiven(name string) (given bool) {
	if o.flags != nil {
		o.flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	}
	return given
}

// readHosts returns nil if there is neither flag. A flag outranks the other's variable.
func (o *Options) readHosts() (list hosts.List, err error) {
	switch {
	case o.hosts == "" && o.isGiven("hosts"), o.hostFile == "" && o.isGiven("hostfile"): // as from a variable that is not set
		return nil, errors.New("-hosts or -hostfile is empty; for this host alone, give -hosts localhost")
	case o.hosts != "" && o.hostFile != "" && o.isGiven("hosts") == o.isGiven("hostfile"):
		return nil, errors.New("give -hosts or -hostfile, not both")
	case o.hosts != "" && (o.hostFile == "" || o.isGiven("hosts")):
		if list, err = hosts.Parse(o.hosts); err != nil {
			return nil, fmt.Errorf("-hosts: %w", err)
		}
	case o.hostFile != "":
		if list, err = hosts.ReadFile(o.hostFile); err != nil {
			return nil, fmt.Errorf("-hostfile: %w", err)
		}
	}
	if list != nil && strings.TrimSpace(o.shell) == "" {
		return nil, errors.New("-ssh is empty")
	}
	return list, nil
}

// environment returns what every rank gets on top of its host's variables.
func (o *Options) environment() (pairs []string) {
	passed := append([]string{"GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GODEBUG", "GOTRACEBACK", "GORACE"}, o.exports...)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "COMMOPT_") || slices.Contains(passed, name) {
			pairs = append(pairs, pair)
		}
	}
	s := o.Settings
	s.StatsFile, s.TraceFile, s.Weights = "", "", "" // the files are the coordinator's business
	return append(pairs, s.Environment()...)
}
