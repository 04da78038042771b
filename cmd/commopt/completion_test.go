package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestComplete(t *testing.T) {
	for line, want := range map[string]string{
		"ru":                        "run",
		"help ver":                  "version",
		"completion ":               "bash fish powershell zsh",
		"run -mod":                  "-mod -modcacherw -mode -modfile",
		"run -n 4 -mode ":           "batched compiled naive",
		"run -mode=b":               "-mode=batched",
		"run -mode = b":             "batched",
		"run -transport =":          "auto mpi shm tcp",
		"run -stats ":               "",
		"run ./heat -":              "",
		"build -disable vectors,ho": "vectors,hoist",
		"test -benchm":              "-benchmem",
		"vet -capturedw":            "-capturedwrite",
		"init -":                    "-C -runtime",
		"frobnicate -":              "",
	} {
		words := strings.Split(line, " ")
		if got := strings.Join(complete(words[:len(words)-1], words[len(words)-1]), " "); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

// Each shell loads its script, and completes "commopt run -mode ".
func TestCompletionInShells(t *testing.T) {
	for shell, script := range map[string]string{
		"bash": `eval "$(commopt completion bash)"; COMP_WORDS=(commopt run -mode ''); COMP_CWORD=3; _commopt; echo "${COMPREPLY[@]}"`,
		"zsh": `compdef() { :; }; compadd() { shift; echo $@; }
			eval "$(commopt completion zsh)"; words=(commopt run -mode ''); CURRENT=4; _commopt`,
		"fish": `commopt completion fish | source; complete -C 'commopt run -mode '`,
		"pwsh": `commopt completion powershell | Out-String | Invoke-Expression
			(TabExpansion2 'commopt run -mode ' 18).CompletionMatches.CompletionText`,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				if shell == "bash" && os.Getenv("CI") != "" {
					t.Fatal(err)
				}
				t.Skip(err)
			}
			cmd := exec.Command(shell, "-c", script)
			home := t.TempDir()
			cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, "config"), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			out, err := cmd.CombinedOutput()
			if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != "batched compiled naive" {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, c := range commands {
		if _, examples, _ := strings.Cut(c.help, "\n\t"); !strings.Contains(examples, "commopt "+c.name) {
			t.Errorf("the help of %s has no example", c.name)
		}
	}
}
