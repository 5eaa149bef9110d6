//go:build unix

package gittree

import (
	"os/exec"
	"syscall"
)

// stopAsGroup makes a cancelled git end together with the helpers that it has
// started, and by a signal that lets it remove its lock files.
func stopAsGroup(command *exec.Cmd) {
	// Without a terminal, ssh fails rather than wait to ask for a passphrase.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
}
