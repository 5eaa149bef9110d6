package gittree

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// Tree is one state of a repository. Symlinks are followed while they stay
// inside it. A submodule is an empty folder, below which every path gives
// [source.ErrSubmodule]. What [Repo.Mount] adds is found, and not listed.
type Tree struct {
	objects *store
	root    string
	// Assumed lists the files of a work tree that are only assumed to be unchanged.
	Assumed []string
}

var (
	_ fs.ReadDirFS      = (*Tree)(nil)
	_ fs.ReadFileFS     = (*Tree)(nil)
	_ fs.ReadLinkFS     = (*Tree)(nil)
	_ fs.StatFS         = (*Tree)(nil)
	_ source.Identified = (*Tree)(nil)
	_ source.Searcher   = (*Tree)(nil)
)

var errIsFolder = errors.New("is a folder")

// Empty returns the tree without files.
func (r *Repo) Empty() *Tree {
	return &Tree{objects: r.objects, root: r.objects.hash("tree", nil)}
}

// lookup finds an entry, following every symlink but a final one.
func (t *Tree) lookup(name string) (entry, error) {
	at := entry{name: ".", id: t.root, kind: directory}
	if name == "." {
		return at, nil
	}
	if !source.ValidPath(name) {
		return entry{}, fs.ErrInvalid
	}
	for part := range strings.SplitSeq(name, "/") {
		switch at.kind {
		case symlink:
			dir, err := source.Resolve(t, path.Dir(name))
			if err != nil {
				return entry{}, fs.ErrNotExist
			}
			return t.lookup(path.Join(dir, path.Base(name)))
		case submodule:
			return entry{}, source.ErrSubmodule
		case regular:
			return entry{}, fs.ErrNotExist
		case directory:
		}
		entries, err := t.objects.folder(at.id)
		if err != nil {
			return entry{}, err
		}
		var found bool
		if at, found = entries.find(part); !found {
			return entry{}, fs.ErrNotExist
		}
	}
	return at, nil
}

// follow is lookup that follows a final symlink too.
func (t *Tree) follow(op, name string) (entry, error) {
	at, err := t.lookup(name)
	if err == nil && at.kind == symlink {
		var target string
		if target, err = source.Resolve(t, name); err != nil {
			return entry{}, err
		}
		at, err = t.lookup(target)
		at.name = path.Base(name)
	}
	return at, pathError(op, name, err)
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// ID implements [source.Identified].
func (t *Tree) ID(name string) string {
	t, name = t.holder(name)
	at, err := t.lookup(name)
	if err != nil {
		return ""
	}
	if at.kind == symlink {
		return "link " + at.id
	}
	return at.id
}

// Stat implements [fs.StatFS].
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	t, name = t.holder(name)
	at, err := t.follow("stat", name)
	if err != nil {
		return nil, err
	}
	return info{at, t.objects}, nil
}

// Lstat implements [fs.ReadLinkFS].
func (t *Tree) Lstat(name string) (fs.FileInfo, error) {
	t, name = t.holder(name)
	at, err := t.lookup(name)
	if err != nil {
		return nil, pathError("lstat", name, err)
	}
	return info{at, t.objects}, nil
}

// ReadLink implements [fs.ReadLinkFS].
func (t *Tree) ReadLink(name string) (string, error) {
	t, name = t.holder(name)
	at, err := t.lookup(name)
	if err == nil && at.kind != symlink {
		err = fs.ErrInvalid
	}
	var target []byte
	if err == nil {
		target, err = t.objects.blob(at.id)
	}
	return string(target), pathError("readlink", name, err)
}

// ReadFile implements [fs.ReadFileFS].
func (t *Tree) ReadFile(name string) ([]byte, error) {
	t, name = t.holder(name)
	at, err := t.follow("read", name)
	if err != nil {
		return nil, err
	}
	if at.kind != regular {
		return nil, pathError("read", name, errIsFolder)
	}
	data, err := t.objects.blob(at.id)
	if errors.Is(err, source.ErrAbsent) {
		t.objects.noteAbsent(at.id, name)
	}
	return bytes.Clone(data), pathError("read", name, err)
}

// Absent returns the files of the tree that were asked for, and whose content the clone lacks.
func (t *Tree) Absent() []string {
	t.objects.mu.Lock()
	asked := map[string][]string{}
	for id, names := range t.objects.absent {
		asked[id] = slices.Collect(maps.Keys(names))
	}
	t.objects.mu.Unlock()
	var absent []string
	for id, names := range asked {
		absent = append(absent, slices.DeleteFunc(names, func(name string) bool { return t.ID(name) != id })...)
	}
	slices.Sort(absent)
	return absent
}

// ReadDir implements [fs.ReadDirFS].
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	t, name = t.holder(name)
	at, err := t.follow("readdir", name)
	if err != nil || at.kind == submodule {
		return nil, err
	}
	if at.kind != directory {
		return nil, pathError("readdir", name, fs.ErrInvalid)
	}
	entries, err := t.objects.folder(at.id)
	infos := make([]info, len(entries))
	listed := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		infos[i] = info{e, t.objects}
		listed[i] = &infos[i]
	}
	return listed, pathError("readdir", name, err)
}

// Open implements [fs.FS].
func (t *Tree) Open(name string) (fs.File, error) {
	stat, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	if stat.IsDir() {
		entries, err := t.ReadDir(name)
		return &openFolder{stat: stat, remaining: entries}, err
	}
	data, err := t.ReadFile(name)
	return &openFile{stat: stat, Reader: bytes.NewReader(data)}, err
}
