//go:build go1.27

package rewrite_test

import "testing"

func TestSyntaxOfGo127IsKept(t *testing.T) { testProgram(t, "testdata/go127.txtar") }
