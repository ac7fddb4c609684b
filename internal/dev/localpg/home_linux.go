package localpg

import "syscall"

// childPath names a file in the home for a Postgres process. Under root that
// process may not cross the folders above, so it goes by its inherited descriptor.
func (h *home) childPath(name string) string {
	if h.runsAs != nil {
		return "/proc/self/fd/3/" + name
	}
	return h.path(name)
}

func endWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
