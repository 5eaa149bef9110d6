//go:build !unix

package gittree

import "os/exec"

// stopAsGroup does nothing here, where an interrupt reaches every process of the console.
func stopAsGroup(*exec.Cmd) {}
