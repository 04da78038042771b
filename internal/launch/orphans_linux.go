package launch

import "syscall"

// dieWithLauncher covers the ranks that cannot notice a closed connection:
// those that are stopped, or have yet to call Main. The signal follows the
// thread that started the process, which is why that is pinned.
func dieWithLauncher(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
