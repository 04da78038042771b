// Package ir is the form in which the analyzer hands a block's code to the rewriter.
package ir

// Edits are the changes to one file.
type Edits struct{}
