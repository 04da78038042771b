package gocmd

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Flag is one of the go command's flags.
type Flag struct{ Name, Value string }

func (f Flag) String() string { return "-" + f.Name + "=" + f.Value }

// An UnknownFlag is the name of one that neither commopt nor the go command has.
type UnknownFlag string

func (f UnknownFlag) Error() string { return "unknown flag -" + string(f) }

// Args is a command line, sorted into what commopt has to tell apart.
type Args struct {
	Dir      string // from -C
	Flags    []Flag
	Packages []string // patterns, or .go files
	Rest     []string // for the program or the test binary
}

// Syntax says how a command line goes on after its first package.
type Syntax int

const (
	// Build takes flags and packages in any order.
	Build Syntax = iota
	// Test is Build, but what the go command does not know is the test binary's.
	Test
	// Run takes one package or some .go files, and the rest is the program's.
	Run
)

type flagKind struct {
	hasValue bool
	loading  bool // changes which files are compiled, or how
}

var buildFlags = flagTable(map[flagKind]string{
	{}:               "a n v x work json cover",
	{hasValue: true}: "C o p covermode coverpkg ldflags buildmode",
	{loading: true}:  "race msan asan buildvcs linkshared modcacherw trimpath",
	{hasValue: true, loading: true}: "asmflags compiler gccgoflags gcflags installsuffix " +
		"mod modfile overlay pgo pkgdir tags toolexec",
})

var testFlags = flagTable(map[flagKind]string{
	{}: "c artifacts benchmem failfast fullpath short",
	{hasValue: true}: "bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile " +
		"exec fuzz fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile " +
		"mutexprofilefraction outputdir parallel run shuffle skip timeout trace vet",
})

func flagTable(groups map[flagKind]string) map[string]flagKind {
	table := map[string]flagKind{}
	for kind, names := range groups {
		for name := range strings.FieldsSeq(names) {
			table[name] = kind
		}
	}
	return table
}

// FlagNames returns those of the go command's flags that Parse knows.
func FlagNames(syntax Syntax) []string {
	names := slices.Collect(maps.Keys(buildFlags))
	if syntax == Test {
		names = slices.AppendSeq(names, maps.Keys(testFlags))
	}
	return names
}

// Parse sets the flags that own defines, and collects the go command's.
// It returns flag.ErrHelp for -h.
func Parse(syntax Syntax, own *flag.FlagSet, words []string) (Args, error) {
	p := parser{syntax: syntax, own: own, words: words}
	for len(p.words) > 0 {
		if err := p.step(); err != nil {
			return Args{}, err
		}
	}
	return p.args, nil
}

type parser struct {
	syntax Syntax
	own    *flag.FlagSet
	words  []string
	args   Args

	// go test takes no package after a flag that it does not know, or after
	// one that follows a package.
	packagesClosed bool
}

func (p *parser) next() string {
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

func (p *parser) passOn(words ...string) {
	p.args.Rest = append(append(p.args.Rest, words...), p.words...)
	p.words = nil
}

func (p *parser) step() error {
	word := p.next()
	switch {
	case p.syntax == Test && (word == "-args" || word == "--args" || word == "--"):
		p.passOn(word)
	case word == "--":
		for len(p.words) > 0 {
			p.operand(p.next())
		}
	case isFlag(word):
		p.packagesClosed = p.packagesClosed || p.syntax == Test && len(p.args.Packages) > 0
		return p.flag(word)
	case p.packagesClosed:
		p.passOn(word)
	default:
		p.operand(word)
	}
	return nil
}

func (p *parser) operand(word string) {
	p.args.Packages = append(p.args.Packages, word)
	moreFiles := isGoFile(word) && len(p.words) > 0 && isGoFile(p.words[0])
	if p.syntax == Run && !moreFiles {
		p.passOn()
	}
}

func (p *parser) flag(word string) error {
	f, hasValue := splitFlag(word)
	if f.Name == "h" || f.Name == "help" {
		return flag.ErrHelp
	}
	own := p.own.Lookup(f.Name)
	kind, known := buildFlags[f.Name]
	switch {
	case own != nil:
		kind.hasValue = !isBool(own)
	case !known && p.syntax == Test:
		if kind, known = testFlags[strings.TrimPrefix(f.Name, "test.")]; !known {
			p.testBinaryFlag(word, hasValue)
			return nil
		}
	case !known:
		return UnknownFlag(f.Name)
	}
	if kind.hasValue && !hasValue {
		if len(p.words) == 0 {
			return fmt.Errorf("flag -%s needs a value", f.Name)
		}
		f.Value = p.next()
	}

	switch {
	case own != nil:
		if err := p.own.Set(f.Name, f.Value); err != nil {
			return fmt.Errorf("invalid value %q for -%s: %w", f.Value, f.Name, err)
		}
	case f.Name == "C":
		p.args.Dir = f.Value
	default:
		p.args.Flags = append(p.args.Flags, f)
	}
	return nil
}

func (p *parser) testBinaryFlag(word string, hasValue bool) {
	p.packagesClosed = true
	p.args.Rest = append(p.args.Rest, word)
	if !hasValue && len(p.words) > 0 && !isFlag(p.words[0]) {
		p.args.Rest = append(p.args.Rest, p.next())
	}
}

// splitFlag gives a flag without a value the value "true".
func splitFlag(word string) (f Flag, hasValue bool) {
	f.Name, f.Value, hasValue = strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	if !hasValue {
		f.Value = "true"
	}
	return f, hasValue
}

func isFlag(word string) bool   { return len(word) > 1 && word[0] == '-' }
func isGoFile(word string) bool { return strings.HasSuffix(word, ".go") }

func isBool(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}
