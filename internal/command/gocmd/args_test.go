package gocmd

import (
	"flag"
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	tests := []struct {
		syntax     Syntax
		line, want string // ranks, then Dir, Flags, Packages and Rest
	}{
		{Build, "-o x -race -tags=a,b ./p ./q", "0 { [-o=x -race=true -tags=a,b] [./p ./q] []}"},
		{Build, "./p --C sub -v=false", "0 {sub [-v=false] [./p] []}"},
		{Build, "-tags", "flag -tags needs a value"},
		{Build, "-run X", "unknown flag -run"},
		{Test, "-run X ./p ./q -count 1 -v", "0 { [-run=X -count=1 -v=true] [./p ./q] []}"},
		{Test, "./p -size 3 -tags t word -v", "0 { [-tags=t] [./p] [-size 3 word -v]}"},
		{Test, "-update ./p", "0 { [] [] [-update ./p]}"},
		{Test, "./p -test.run X -args -race", "0 { [-test.run=X] [./p] [-args -race]}"},
		{Run, "-n 3 -race ./p -n 5 x.go", "3 { [-race=true] [./p] [-n 5 x.go]}"},
		{Run, "a.go b.go c.txt d.go", "0 { [] [a.go b.go] [c.txt d.go]}"},
		{Run, "-- ./p -h", "0 { [] [./p] [-h]}"},
		{Run, "-n many ./p", `invalid value "many" for -n: parse error`},
		{Run, "-h", flag.ErrHelp.Error()},
	}
	for _, test := range tests {
		own := flag.NewFlagSet("", flag.ContinueOnError)
		ranks := own.Int("n", 0, "")
		args, err := Parse(test.syntax, own, strings.Fields(test.line))
		got := fmt.Sprint(*ranks, args)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.line, got, test.want)
		}
	}
}
