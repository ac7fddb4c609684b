//go:build !linux

package localpg

import "syscall"

func (h *home) childPath(name string) string { return h.path(name) }

// Only Linux has a parent-death signal. Elsewhere the next start ends the orphan.
func endWithParent(*syscall.SysProcAttr) {}
