package hosts

import (
	"fmt"
	"strings"
	"testing"
)

func describe(list List, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(list)
}

func TestLists(t *testing.T) {
	for text, want := range map[string]string{
		"a,b:4, me@c.org,a,":             "[{a 2} {b 4} {me@c.org 1}]",
		"a\nb\n":                         "[{a 1} {b 1}]",
		"::1,[fd00::1]:2,me@[fd00::2]":   "[{::1 1} {fd00::1 2} {me@fd00::2 1}]",
		"10.0.0.1:3,fe80::1%eth0,me@::1": "[{10.0.0.1 3} {fe80::1%eth0 1} {me@::1 1}]",
		"hostA 4 hostB 4 ":               "[{hostA 4} {hostB 4}]",
		"a 4\nb 2,a 10.0.0.2":            "[{a 5} {b 2} {10.0.0.2 1}]",
		"a 4 b":                          "cannot tell the hosts from their slots",
		"4 a 4 b":                        "cannot tell the hosts from their slots",
		"a,4,b,4":                        "cannot tell the hosts from their slots",
		"a:2 4":                          "two numbers of slots",
		"4*a:4*b":                        "under LSF",
		"a/0+a/1+b/0":                    "under PBS",
		"a/0-3":                          "under PBS",
		"pod/web-1":                      "[{pod/web-1 1}]",
		",":                              "no host is named",
		"a:0":                            `a cannot have "0" slots`,
		"a:":                             `a cannot have "" slots`,
		"a:2:3":                          `"a:2:3" is not a host's name`,
		":2":                             "is not a host's name",
		"-oProxyCommand=x":               "is not a host's name",
		"a;b":                            "is not a host's name",
		"node[1-4,7]":                    "is not a host's name; `scontrol show hostnames`",
	} {
		if got := describe(Parse(text)); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffa\r\n\r\n# spare\r\n\tb:2 # fast\r\na": "[{a 2} {b 2}]",
		"a slots=4 max_slots=8\nb slots = 2\n":        "[{a 4} {b 2}]",
		"a 4 all.q@a UNDEFINED\n":                     "[{a 4}]",
		"a max_slots=8\nb 2 max-slots=8\n":            "[{a 8} {b 2}]",
		"a 4 b 4\n":                                   "[{a 4} {b 4}]",
		"a 4 me@b 2\n":                                "[{a 4} {me@b 2}]",
		"a.org 4 all.q@a 0\n":                         "[{a.org 4}]",
		"a 4 me@b\n":                                  `hosts:1: unexpected "me@b" after a`,
		"a 4 b\n":                                     `hosts:1: unexpected "b" after a`,
		"a\n4\n":                                      `hosts:2: "4" is not a host's name`,
		"a # fast\rb\r":                               "hosts:1: a line ends in a carriage return alone",
		"a:2222 slots=4\n":                            `hosts:1: a has two numbers of slots, "2222" and "4"`,
		"a 2 slots=4\n":                               "two numbers of slots",
		"\xff\xfea\x00\n\x00":                         "save the file as UTF-8",
		"a\nb c\n":                                    `hosts:2: unexpected "c" after b`,
		"a slots=many":                                `hosts:1: a cannot have "many" slots`,
		"# nothing\n":                                 "hosts: no host is named",
		"a\n" + strings.Repeat("b", 1<<20) + "\nlater": "hosts: bufio.Scanner: token too long",
	} {
		if got := describe(read("hosts", strings.NewReader(text))); !strings.Contains(got, want) {
			t.Errorf("%.50q gives %s, want %s", text, got, want)
		}
	}
}

func TestPlace(t *testing.T) {
	for ranks, want := range map[int]string{
		1: "[{a 0 1}]",
		3: "[{a 0 2} {b 2 1}]",
		4: "[{a 0 2} {b 2 1} {c 3 1}]",
		9: "[{a 0 5} {b 5 2} {c 7 2}]",
	} {
		if got := fmt.Sprint(List{{"a", 2}, {"b", 1}, {"c", 1}}.Place(ranks)); got != want {
			t.Errorf("%d ranks go to %s, want %s", ranks, got, want)
		}
	}
}
