//go:build !unix

package edit

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where a new file inherits its folder's access rights.
func keepOwner(*os.File, fs.FileInfo) {}
