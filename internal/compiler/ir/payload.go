package ir

import "go/types"

// AsVar returns the variable that e is, or nil.
func (e *Expr) AsVar() *Var { return e.Var }

// AsAccess returns the read or update that e is, or nil.
func (e *Expr) AsAccess() *Access { return e.Access }

// Declared returns the outer variable or the field that e names, or nil.
func (e *Expr) Declared() types.Object { return e.Object }
