package testnet

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// A Host is a network namespace. Its methods fail the test if they cannot do their work.
type Host struct {
	Name       string     // of the namespace
	IPv4, IPv6 netip.Addr // on eth0

	t T
}

func newHost(t T, name string) *Host {
	t.Helper()
	if output, err := exec.Command("ip", "netns", "add", name).CombinedOutput(); err != nil {
		Lack(t, fmt.Sprintf("cannot make a network namespace: %v: %s", err, output))
	}
	h := &Host{Name: name, t: t}
	t.Cleanup(func() {
		for _, pid := range h.Processes() {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill()
			}
		}
		h.must(exec.Command("ip", "netns", "delete", name))
	})
	return h
}

// Prefix returns the words that make a command run on the host, in the same process.
func (h *Host) Prefix() []string { return []string{"ip", "netns", "exec", h.Name} }

// Command prepares a program to run on the host.
func (h *Host) Command(name string, args ...string) *exec.Cmd {
	words := append(append(h.Prefix(), name), args...)
	return exec.Command(words[0], words[1:]...)
}

// Run runs a program on the host, and returns its output.
func (h *Host) Run(name string, args ...string) string {
	h.t.Helper()
	return h.must(h.Command(name, args...))
}

// Processes returns the ids of those that run on the host, other than the test's own.
func (h *Host) Processes() (pids []int) {
	h.t.Helper()
	for word := range strings.FieldsSeq(h.must(exec.Command("ip", "netns", "pids", h.Name))) {
		if pid, err := strconv.Atoi(word); err == nil && pid != os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}

// AddInterface adds one that leads nowhere, with an address such as 172.17.0.1/16.
func (h *Host) AddInterface(name, address string) {
	h.t.Helper()
	h.ip("link add name "+name+" up type bridge", "address add "+address+" dev "+name+" nodad")
}

// Filter adds a rule of nftables for what comes in, such as "tcp dport 7000 drop".
func (h *Host) Filter(rule string) {
	h.t.Helper()
	h.addRule("input", rule)
}

// Cut parts the host from all others, silently: packets vanish both ways.
func (h *Host) Cut() {
	h.t.Helper()
	h.addRule("input", `iifname "eth0" drop`)
	h.addRule("output", `oifname "eth0" drop`)
}

// Heal undoes Cut and Filter.
func (h *Host) Heal() {
	h.t.Helper()
	h.Run("nft", "flush ruleset")
}

func (h *Host) addRule(hook, rule string) {
	h.t.Helper()
	h.Run("nft", fmt.Sprintf("add table inet test; add chain inet test %[1]s { type filter hook %[1]s priority 0; }; add rule inet test %[1]s %s", hook, rule))
}

func (h *Host) ip(commands ...string) {
	h.t.Helper()
	cmd := exec.Command("ip", "-netns", h.Name, "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	h.must(cmd)
}

func (h *Host) must(cmd *exec.Cmd) string {
	h.t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%v: %v: %s", cmd, err, output)
	}
	return string(output)
}
