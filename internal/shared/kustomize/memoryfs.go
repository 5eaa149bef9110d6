package kustomize

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// memoryFS is all that kustomize can read: numbered folders with files in them.
// kustomize's own in-memory file system checks every name with a regular
// expression, and a build needs only two of its methods.
type memoryFS struct {
	filesys.FileSystem
	files map[string]string
}

func cleanName(name string) string {
	return path.Clean(filepath.ToSlash(strings.TrimPrefix(name, filepath.VolumeName(name))))
}

// ReadFile implements [filesys.FileSystem].
func (m memoryFS) ReadFile(name string) ([]byte, error) {
	content, ok := m.files[cleanName(name)]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

// CleanedAbs implements [filesys.FileSystem].
func (m memoryFS) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = cleanName(name)
	if _, ok := m.files[name]; ok {
		return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
	}
	if _, ok := m.files[name+"/kustomization.yaml"]; !ok {
		return "", "", fs.ErrNotExist
	}
	return filesys.ConfirmedDir(name), "", nil
}
