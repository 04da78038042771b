package settings

import (
	"flag"
	"io"
	"strings"
	"testing"
	"time"
)

func parse(arguments string) (Settings, error) {
	s := Defaults()
	var flags flag.FlagSet
	flags.SetOutput(io.Discard)
	s.AddFlags(&flags)
	if err := flags.Parse(strings.Fields(arguments)); err != nil {
		return s, err
	}
	return s, s.Check()
}

func TestEveryFlagHasAVariable(t *testing.T) {
	want := Settings{7, Naive, TCP, Tree, "w.json", 3, 8 << 20, 1 << 10, true, true, true, time.Minute, 2 * time.Minute, "s.json", "t.json", "", Network{"ib*,fd00::/8", Ports{7000, 7009}, true}, time.Hour}
	s, err := parse("-n 7 -mode naive -transport tcp -topology tree -weights w.json -max-channels 3 -eager 8MiB " +
		"-unexpected 1k -sync-sends -no-deadlock-check -no-memory-check -timeout 1m -grace 2m -stats s.json -trace t.json " +
		"-iface ib*,fd00::/8 -ports 7000-7009 -no-tls -network-timeout 1h")
	if err != nil || s != want {
		t.Fatalf("from flags: %+v, %v", s, err)
	}
	for _, pair := range s.Environment() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	t.Setenv("COMMOPT_SYNC_SENDS", "1")
	if s, err = FromEnvironment(); err != nil || s != want {
		t.Errorf("from variables: %+v, %v", s, err)
	}
}

func TestBadFlags(t *testing.T) {
	for arguments, want := range map[string]string{
		"-n 0":                     "1 to 1048576 ranks",
		"-mode fast":               "compiled batched naive",
		"-transport udp":           "auto tcp shm",
		"-topology star":           "static oneway dynamic tree",
		"-eager -1":                "a number of bytes",
		"-eager 1.5M":              "a number of bytes",
		"-eager 9999999999999999G": "a number of bytes",
		"-weights w.json":          "needs -topology tree",
		"-max-channels 0":          "at least 1",
		"-iface 10.0.0.0/33":       "nor a subnet",
		"-iface eth0,":             "neither an interface",
		"-ports 9-8":               "a range of ports",
		"-ports 1-65536":           "a range of ports",
		"-network-timeout 0":       "at least 1s",
		"-timeout -1s":             "negative",
	} {
		if _, err := parse(arguments); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arguments, err, want)
		}
	}
}
