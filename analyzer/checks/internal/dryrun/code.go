package dryrun

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/checks/internal/dryrun/shape"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// code is what is known of a package without running it.
type code struct {
	pass      *analysis.Pass
	pkg       *ssa.Package
	functions []*ssa.Function // with closures, instances and wrappers

	// effects has an entry for each function, and for the name of each method and
	// each signature, which stand for the callees of a dynamic call.
	effects   map[any]effects
	users     map[any][]any // the reverse of "may call"
	calls     map[*ssa.Function][]ssa.CallInstruction
	launches  []ssa.CallInstruction
	constants map[*ssa.Global]*ssa.Const // variables that keep their first value
	flags     map[*ssa.Global]bool       // variables that the flag package gives their value
	borrowed  map[*types.Var]bool        // fields that keep a communicator of the package's caller
	expected  map[*ssa.Function][]string // the errors of comm that a function tests for

	shapes  map[any]*shape.Shape
	regions map[*shape.Fork]effects
	sites   map[site]*site
	aliased map[ssa.Instruction]bool // calls whose buffer may be that of the next call too
}

type effects int

const (
	talks effects = 1 << iota // it may pass messages
	waits                     // it may complete a request
)

// A site is an instruction, and the calls that led to it. Equal sites are one.
type site struct {
	caller *site
	instr  ssa.Instruction
}

func (c *code) siteOf(caller *site, instr ssa.Instruction) *site {
	s := site{caller, instr}
	if c.sites[s] == nil {
		c.sites[s] = &site{caller, instr}
	}
	return c.sites[s]
}

// expects reports whether a function on the way to a site allows for one of comm's errors.
func (c *code) expects(s *site, err string) bool {
	return s != nil && (slices.Contains(c.expected[s.instr.Parent()], err) || c.expects(s.caller, err))
}

func newCode(pass *analysis.Pass, declared []*types.Func) *code {
	prog := ssa.NewProgram(pass.Fset, ssa.InstantiateGenerics)
	for _, imported := range pass.Pkg.Imports() {
		prog.CreatePackage(imported, nil, nil, true)
	}
	c := &code{
		pass: pass, pkg: prog.CreatePackage(pass.Pkg, pass.Files, pass.TypesInfo, false),
		effects: map[any]effects{}, users: map[any][]any{}, calls: map[*ssa.Function][]ssa.CallInstruction{},
		constants: map[*ssa.Global]*ssa.Const{}, borrowed: map[*types.Var]bool{}, expected: map[*ssa.Function][]string{},
		shapes: map[any]*shape.Shape{}, regions: map[*shape.Fork]effects{}, sites: map[site]*site{},
		aliased: map[ssa.Instruction]bool{}, flags: map[*ssa.Global]bool{},
	}
	c.pkg.Build()
	c.add(c.pkg.Func("init"))
	for _, object := range declared {
		if fn := prog.FuncValue(object); fn != nil {
			c.add(fn)
		}
	}
	changed := map[*ssa.Global]bool{}
	for i := 0; i < len(c.functions); i++ {
		for _, b := range c.functions[i].Blocks {
			for _, instr := range b.Instrs {
				c.index(instr, changed)
			}
		}
	}
	for g := range changed {
		delete(c.constants, g)
	}
	for _, fn := range c.functions {
		c.spread(fn, c.effects[fn])
	}
	return c
}

func (c *code) add(fn *ssa.Function) {
	if _, known := c.effects[fn]; known {
		return
	}
	c.effects[fn] = commEffects(fn)
	c.functions = append(c.functions, fn)
	if fn.Signature.Recv() != nil {
		c.users[fn] = append(c.users[fn], declaredName(fn))
	}
}

func (c *code) index(instr ssa.Instruction, changed map[*ssa.Global]bool) {
	fn := instr.Parent()
	var callee *ssa.Value
	if call, ok := instr.(ssa.CallInstruction); ok {
		callee = &call.Common().Value
		if static := call.Common().StaticCallee(); static == nil {
			c.users[dynamicKey(call.Common())] = append(c.users[dynamicKey(call.Common())], fn)
		} else if c.calls[static] = append(c.calls[static], call); isLaunch(static) {
			c.launches = append(c.launches, call)
		}
		c.effects[fn] |= lends(call.Common())
	}
	store, _ := instr.(*ssa.Store)
	if store != nil {
		if param, ok := store.Val.(*ssa.Parameter); ok && isComm(param.Type()) && isExported(fn) && fieldOf(store.Addr) != nil {
			c.borrowed[fieldOf(store.Addr)] = true
		}
	}
	for _, operand := range instr.Operands(nil) {
		switch used := (*operand).(type) {
		case *ssa.Function:
			c.add(used)
			if c.users[used] = append(c.users[used], fn); operand != callee {
				c.users[used] = append(c.users[used], signatureKey(used.Signature))
			}
			if origin := used.Origin(); origin != nil {
				c.users[origin] = append(c.users[origin], fn)
			}
		case *ssa.Global:
			if used.Pkg != nil && used.Pkg.Pkg.Path() == knowledge.Comm {
				c.expected[fn] = append(c.expected[fn], used.Name())
			}
			if load, ok := instr.(*ssa.UnOp); ok && load.Op == token.MUL {
				continue
			}
			private := used.Pkg == c.pkg && (!token.IsExported(used.Name()) || c.pkg.Pkg.Name() == "main")
			if store != nil && private && fn == c.pkg.Func("init") {
				c.constants[used], _ = store.Val.(*ssa.Const)
				call, _ := store.Val.(*ssa.Call)
				c.flags[used] = call != nil && call.Call.StaticCallee() != nil && knowledge.Of(call.Call.StaticCallee().Object()).Is(knowledge.Flags)
			} else {
				changed[used] = true
			}
		}
	}
}

func (c *code) spread(callee any, e effects) {
	c.effects[callee] |= e
	for _, user := range c.users[callee] {
		if c.effects[user]&e != e {
			c.spread(user, e)
		}
	}
}

func dynamicKey(call *ssa.CallCommon) string {
	if call.IsInvoke() {
		return call.Method.Name()
	} else if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return "builtin " + builtin.Name()
	}
	return signatureKey(call.Signature())
}

func signatureKey(sig *types.Signature) string {
	var key strings.Builder
	for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range list.Variables() {
			key.WriteString(v.Type().String() + ",")
		}
		key.WriteString(";")
	}
	return key.String()
}

// lends returns the effects of giving a communicator or a request to code out of sight.
func lends(call *ssa.CallCommon) (e effects) {
	if callee := call.StaticCallee(); callee != nil && (len(callee.Blocks) > 0 || shape.Package(callee) == knowledge.Comm) {
		return 0
	}
	for _, arg := range call.Args {
		if isComm(arg.Type()) {
			e |= talks
		} else if isNamedPointer(arg.Type(), knowledge.Comm, "Request") {
			e |= talks | waits
		}
	}
	return e
}

func (c *code) callEffects(call *ssa.CallCommon) effects {
	if callee := call.StaticCallee(); callee != nil {
		return c.effects[callee] | lends(call)
	}
	return c.effects[dynamicKey(call)] | lends(call)
}

func (c *code) regionEffects(s *shape.Shape, fork *shape.Fork) effects {
	e, known := c.regions[fork]
	if !known {
		for _, b := range s.Region(fork) {
			for _, instr := range b.Instrs {
				if call, ok := instr.(ssa.CallInstruction); ok {
					e |= c.callEffects(call.Common())
				}
			}
		}
		c.regions[fork] = e
	}
	return e
}

// shapeOf describes a function, or the way to a goal in it.
func (c *code) shapeOf(fn *ssa.Function, goal ssa.Instruction) *shape.Shape {
	if goal != nil {
		if c.shapes[goal] == nil {
			c.shapes[goal] = shape.Toward(goal.Block())
		}
		return c.shapes[goal]
	}
	if c.shapes[fn] == nil {
		c.shapes[fn] = shape.Of(fn)
	}
	return c.shapes[fn]
}

func (c *code) method(t types.Type, wanted *types.Func) *ssa.Function {
	selection := c.pkg.Prog.MethodSets.MethodSet(t).Lookup(wanted.Pkg(), wanted.Name())
	if selection == nil {
		return nil
	}
	return c.pkg.Prog.MethodValue(selection)
}

// isStandard tells the standard library from modules, whose paths need no dot either.
func (c *code) isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	own, _, _ := strings.Cut(c.pkg.Pkg.Path(), "/")
	return first != own && slices.Contains(standardRoots, first)
}

var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto encoding errors flag fmt
	hash image io iter log maps math net os path reflect regexp runtime slices sort strconv strings sync syscall
	testing text time unicode unique unsafe`)

func isLaunch(fn *ssa.Function) bool { return knowledge.Of(fn.Object()).Role == knowledge.Launch }

func isExported(fn *ssa.Function) bool { return fn.Object() != nil && fn.Object().Exported() }

func isComm(t types.Type) bool { return isNamedPointer(t, knowledge.Comm, "Comm") }

func isPointerTo(v *types.Var, path, name string) bool {
	return v != nil && isNamedPointer(v.Type(), path, name)
}

func isNamedPointer(t types.Type, path, name string) bool {
	if to, ok := types.Unalias(t).(*types.Pointer); ok {
		named, ok := types.Unalias(to.Elem()).(*types.Named)
		return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
	}
	return false
}

// fieldOf returns the field that an address selects, if it selects one.
func fieldOf(address ssa.Value) *types.Var {
	if selected, ok := address.(*ssa.FieldAddr); ok {
		if to, ok := selected.X.Type().Underlying().(*types.Pointer); ok {
			if fields, ok := to.Elem().Underlying().(*types.Struct); ok {
				return fields.Field(selected.Field).Origin()
			}
		}
	}
	return nil
}
