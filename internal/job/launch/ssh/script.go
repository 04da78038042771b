package ssh

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
)

const copyMark = "commopt wants a copy"

// The script is one compound command, so the shell has read all of it before
// it answers, and takes none of what follows.
//
// A file at the same path is run only if it has the same bytes and belongs to
// the user or to root, so that nobody else can change it. The shell stays, to
// remove a copy however the agent ends.
const scriptFormat = `{
agent=%s digest=%s size=%d
set -- %s
case $(uname -sm) in %s) ;; *)
	command -v commopt >/dev/null && exec commopt "$@"
	echo "commopt: $(uname -n) runs $(uname -sm), unlike the launcher's host, so it needs commopt on its PATH" >&2
	exit 127
esac
if [ -f "$agent" ] && [ -x "$agent" ] && [ -n "$(find "$agent" -user "$(id -u)" -o -user 0)" ]; then
	case $( (sha256sum <"$agent" || shasum -a 256 <"$agent") 2>/dev/null) in "$digest"*) exec "$agent" "$@"; esac
fi
folder=$(mktemp -d "${TMPDIR:-/tmp}/commopt-agent-XXXXXXXX") || exit
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT PIPE TERM
trap : USR1 USR2
echo %s
head -c "$size" >"$folder/commopt" && [ $(wc -c <"$folder/commopt") = "$size" ] && chmod u+x "$folder/commopt" && "$folder/commopt" "$@"
exit
}
`

func script(agent File, args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(arg)
	}
	platform := cmp.Or(unameOf[runtime.GOOS+"/"+runtime.GOARCH], "*")
	return fmt.Sprintf(scriptFormat, quote(agent.Path), agent.Digest, agent.Size, strings.Join(quoted, " "), platform, copyMark)
}

// unameOf has a pattern for what `uname -sm` prints where a platform's programs run.
var unameOf = map[string]string{
	"linux/amd64":   "Linux?x86_64",
	"linux/arm64":   "Linux?aarch64",
	"linux/ppc64le": "Linux?ppc64le",
	"darwin/amd64":  "Darwin?*",
	"darwin/arm64":  "Darwin?arm64",
	"windows/amd64": "none",
	"windows/arm64": "none",
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
