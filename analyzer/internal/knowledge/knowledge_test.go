package knowledge

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/testtools/declarations"
)

// functions returns a package's exported functions and methods, by their names in the table.
func functions(pkg *types.Package) map[string]*types.Func {
	all := make(map[string]*types.Func)
	for _, name := range pkg.Scope().Names() {
		switch obj := pkg.Scope().Lookup(name).(type) {
		case *types.Func:
			if obj.Exported() {
				all[name] = obj
			}
		case *types.TypeName:
			if !obj.Exported() || obj.IsAlias() {
				continue
			}
			for _, t := range []types.Type{obj.Type(), types.NewPointer(obj.Type())} {
				for method := range types.NewMethodSet(t).Methods() {
					if method.Obj().Exported() {
						all[name+"."+method.Obj().Name()] = method.Obj().(*types.Func)
					}
				}
			}
		}
	}
	return all
}

func TestTableMatchesPackages(t *testing.T) {
	for path := range indexes {
		pkg, err := declarations.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		_, ofRuntime := runtimeTable[path]
		rows, used := entriesOf(indexes[path].rows), make(map[int]bool)
		for name, fn := range functions(pkg) {
			k := slices.IndexFunc(rows, func(e entry) bool { return e.matches(name) })
			used[k] = true
			if ofRuntime && (k < 0 || strings.Contains(rows[k].pattern, "*")) {
				t.Errorf("%s.%s has no row of its own", pkg.Name(), name)
			}
			checkArgs(t, fn)
		}
		for k, e := range rows {
			if !used[k] {
				t.Errorf("%s: %s names no function, or only those of earlier rows", path, e.pattern)
			}
		}
	}
}

// checkArgs holds the places in a row to the function's parameters.
func checkArgs(t *testing.T, fn *types.Func) {
	args := Of(fn).Args
	for name, place := range map[string]int{"send": args.Send, "recv": args.Recv, "to": args.To, "from": args.From, "root": args.Root, "op": args.Op} {
		if place == 0 {
			continue
		}
		if got := fn.Signature().Params().At(place).Name(); got != name && (got != "buf" || name != "send" && name != "recv") {
			t.Errorf("argument %d of %s is %s, not %s", place, fn.Name(), got, name)
		}
	}
}

func TestLookup(t *testing.T) {
	for _, test := range []struct {
		pkg, member string
		want        Func
	}{
		{"time", "After", Func{Differs: Clock}},
		{"time", "Time.After", Func{Facts: Derived}},
		{"bytes", "Equal", Func{Facts: Deterministic | Reads}},
		{"bytes", "Buffer.Len", Func{Facts: Deterministic}}, // * matches no method
		{"log", "Logger.Fatalf", Func{Facts: ReadOnly | Exits}},
		{"example.com/time", "After", Func{}},
	} {
		if got := Lookup(test.pkg, test.member); got != test.want {
			t.Errorf("%s %s: got %+v, want %+v", test.pkg, test.member, got, test.want)
		}
	}
	if got := Of((*types.Func)(nil)); got != (Func{}) {
		t.Errorf("of no function: got %+v", got)
	}
}
