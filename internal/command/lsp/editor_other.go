//go:build !unix

package lsp

import "context"

// whenGone does nothing here: only the end of the input tells that the editor is gone.
func whenGone(context.Context, int, func()) {}
