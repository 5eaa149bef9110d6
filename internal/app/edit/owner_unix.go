//go:build unix

package edit

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters to root, as in a container with a mounted checkout. Other
// users may not give a file away, and then it stays theirs.
func keepOwner(file *os.File, of fs.FileInfo) {
	if stat, ok := of.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
