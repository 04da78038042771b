package hydra

import "syscall"

// Hydra signals the whole process group, so the shell has nothing to forward.
// It takes a status above 128 for a signal, but not for one that would stop it.
const script = `trap : HUP INT QUIT TERM USR1 USR2
"$0" "$@"
status=$?
if [ $status -gt 128 ] && signal=$(kill -l $status 2>/dev/null); then
	case $signal in STOP | TSTP | TTIN | TTOU) exit $status; esac
	sleep 1
	trap - HUP INT QUIT TERM USR1 USR2
	ulimit -c 0
	kill -s "$signal" $$
fi
exit $status`

func init() {
	if _, ranked := syscall.Getenv("MPI_LOCALRANKID"); !ranked {
		return
	}
	if read("/proc/"+decimal(syscall.Getppid())+"/comm") != "hydra_pmi_proxy\n" {
		return
	}
	words, line := []string{"sh", "-c", script}, read("/proc/self/cmdline")
	for start, i := 0, 0; i < len(line); i++ {
		if line[i] == 0 {
			words, start = append(words, line[start:i]), i+1
		}
	}
	if len(words) == 3 {
		return
	}
	if !isPath(words[3]) { // the shell might take a bare name for a command of its own
		path := make([]byte, syscall.PathMax)
		length, err := syscall.Readlink("/proc/self/exe", path)
		if err != nil {
			return
		}
		words[3] = string(path[:length])
	}
	_ = syscall.Exec("/bin/sh", words, syscall.Environ()) // without a shell, the job runs all the same
}

func isPath(name string) bool {
	for _, r := range name {
		if r == '/' {
			return true
		}
	}
	return false
}

func read(path string) string {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer syscall.Close(fd)
	var text []byte
	for chunk := make([]byte, 4096); ; {
		length, err := syscall.Read(fd, chunk)
		switch {
		case err != nil:
			return ""
		case length == 0:
			return string(text)
		}
		text = append(text, chunk[:length]...)
	}
}

func decimal(n int) string {
	digit := string(rune('0' + n%10))
	if n < 10 {
		return digit
	}
	return decimal(n/10) + digit
}
