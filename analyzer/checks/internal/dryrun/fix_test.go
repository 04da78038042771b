package dryrun_test

import (
	"fmt"
	"go/format"
	"strings"
	"testing"
)

func TestFixes(t *testing.T) {
	const (
		send     = "comm.Send(c, out, right, 0)"
		recv     = "comm.Recv(c, in, left, 0)"
		sendrecv = "comm.Sendrecv(c, out, right, 0, in, left, 0)"
		check    = "\nif err != nil { return err }\n"
	)
	tests := []struct{ before, after string }{ // after is empty if no fix is safe
		{send + "\n" + recv, sendrecv},
		{send + "; " + recv, sendrecv},
		{recv + "\n_ = " + send, sendrecv},
		{"err := " + send + check + "_, err = " + recv + check, "var err error\n_, err = " + sendrecv + check},
		{"err := " + send + check + "if _, err := " + recv + "; err != nil { return err }", "if _, err := " + sendrecv + "; err != nil { return err }"},
		{"_, err := " + recv + check + "err = " + send + check, "_, err := " + sendrecv + check},
		{"_, err := " + recv + check + "return " + send, "_, err := " + sendrecv + check + "return nil"},
		{
			"p := &out\ncomm.Send(c, *p, right, 0)\ncomm.Recv(c, out, left, 0)",
			"p := &out\ncomm.Sendrecv(c, *p, right, 0, out, left, 0)",
		},
		{"if err := " + send + "; err != nil { return err }\n" + recv, ""},
		{"err := " + send + "\n" + recv + check, ""},
		{"why := 1\nif err := " + send + "; err != nil { panic(why) }\n_, err := " + recv + check, ""},
		{send + "\nout[0]++\n" + recv, ""},
		{"if c != nil {\n" + send + "\nvar right = left\ncomm.Recv(c, in, right, 0)\n}", ""},
		{"comm.Send[int](c, nil, right, 0)\n" + recv, ""},
		{"comm.Ssend(c, out, right, 0)\n" + recv, ""},
		{recv + "\ncomm.Send(c, in, right, 0)", ""},
		{"same := in\n" + recv + "\ncomm.Send(c, same, right, 0)", ""},
		{"same := in\n" + recv + "\ncomm.Send(c, []int{same[0]}, right, 0)", ""},
	}
	file := func(i int, body string) []byte {
		source, err := format.Source(fmt.Appendf(nil, exampleFile, fmt.Sprint("example", i), body))
		if err != nil {
			t.Fatal(err)
		}
		return source
	}
	files := map[string][]byte{}
	for i, test := range tests {
		files[fmt.Sprint(i, ".go")] = file(i, test.before)
	}
	s := vet(t, module(t, files), ".")
	if len(s.findings) != len(tests) {
		t.Errorf("%d findings in %d exchanges", len(s.findings), len(tests))
	}
	fixed := s.fixed(t)
	words := func(source []byte) string {
		return strings.Join(strings.Fields(strings.ReplaceAll(string(source), ";", "")), " ")
	}
	for i, test := range tests {
		if test.after == "" {
			test.after = test.before
		}
		if got := fixed[fmt.Sprint(i, ".go")]; words(got) != words(file(i, test.after)) {
			t.Errorf("%s\nbecomes\n%s", test.before, got)
		}
	}
	vet(t, module(t, fixed), ".") // it must still compile
}
