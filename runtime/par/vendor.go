//go:build commopt_vendor

package par

// Nothing builds this file. It makes "go mod vendor" copy the package that rewritten code imports.
import _ "github.com/commopt/commopt/runtime/rt"
