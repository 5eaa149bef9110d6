package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/release"
)

// Reader reads a tree for one evaluation, and notes all that it reads.
type Reader struct {
	tree    *Tree
	read    ReadSet
	strings []DataString
}

// ReadSet holds the state of everything that an evaluation has read.
type ReadSet map[input]string

type input struct {
	kind inputKind
	path string
	use  remote.Use
}

type inputKind int

const (
	aFile inputKind = iota
	// aDataFile is a file whose text goes to a decoder, and nowhere else.
	aDataFile
	aFolder
	anInstallation
	everyFolder
	aSource
	aListing
	aName
	aUnit
	anIgnoredFile
)

// NewReader returns a Reader that has read nothing.
func (t *Tree) NewReader() *Reader { return &Reader{tree: t, read: ReadSet{}} }

// ReadSet returns what has been read so far.
func (r *Reader) ReadSet() ReadSet { return maps.Clone(r.read) }

// SameIn reports whether an evaluation would read the same in another tree.
func (read ReadSet) SameIn(t *Tree) bool {
	for in, state := range read {
		if t.state(in) != state {
			return false
		}
	}
	return true
}

func (t *Tree) state(in input) string {
	switch in.kind {
	case aFile, aDataFile:
		content := t.resolve(in.path)
		return content.path + "\x00" + content.id
	case aFolder:
		dir := t.resolve(in.path).path
		return dir + "\x00" + t.folderDigest(dir) + t.submoduleCommit(dir)
	case anInstallation:
		return fmt.Sprint(t.installation(in.path) != nil, source.ID(t.FS, path.Join(in.path, modulesFolder)))
	case aSource:
		return t.Remotes.State(in.use)
	case aListing:
		return fmt.Sprintf("%q", t.automaticVarFiles(in.path))
	case aName:
		return fmt.Sprint(t.resolve(in.path).id != "")
	case aUnit:
		root, _ := t.UnitAt(in.path)
		return fmt.Sprint(root.Config, root.Entries)
	case anIgnoredFile:
		return fmt.Sprint(layout.IsIgnored(t.FS, in.path))
	default:
		return t.digest
	}
}

func (r *Reader) note(kind inputKind, name string) {
	if in := (input{kind: kind, path: name}); r.read[in] == "" {
		r.read[in] = r.tree.state(in)
	}
}

// Files returns the paths of the files that have been read.
func (r *Reader) Files() []string {
	var files []string
	for in := range r.read {
		resolved := r.tree.resolve(in.path).path
		if (in.kind == aFile || in.kind == aDataFile) && !source.IsFetched(resolved) {
			files = append(files, resolved)
		} else if f := r.tree.folders[resolved]; in.kind == aFolder && f != nil {
			for name, content := range f.files {
				if !isVarFile(name) {
					files = append(files, content.path, path.Join(resolved, name))
				}
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Module returns the configuration of a folder.
func (r *Reader) Module(dir string) (*config.Module, error) {
	r.note(aFolder, dir)
	resolved, err := source.Resolve(r.tree.FS, dir)
	if err != nil {
		return nil, err
	}
	if module := r.tree.module(resolved); module != nil {
		return module, nil
	}
	if source.IsSubmodule(r.tree.FS, resolved) {
		return nil, source.ErrSubmodule
	}
	if _, err := fs.ReadDir(r.tree.FS, resolved); err != nil {
		return nil, err
	}
	return nil, fs.ErrNotExist
}

// Dangling returns the files of a folder that are symlinks to nothing in the tree.
func (r *Reader) Dangling(dir string) []string {
	var names []string
	for _, content := range r.tree.filesOf(dir) {
		if content.id == "" {
			names = append(names, content.path)
		}
	}
	return names
}

// ReadFile returns a file's path after symlinks, and its content.
func (r *Reader) ReadFile(name string) (resolved string, data []byte, err error) {
	r.note(aFile, name)
	return r.tree.readFile(name)
}

// ReadDataFile is [Reader.ReadFile] for one who only decodes the content, and notes each string that is read.
func (r *Reader) ReadDataFile(name string) (resolved string, data []byte, err error) {
	r.note(aDataFile, name)
	return r.tree.readFile(name)
}

func (t *Tree) readFile(name string) (resolved string, data []byte, err error) {
	if resolved, err = source.Resolve(t.FS, name); err == nil {
		data, err = fs.ReadFile(t.FS, resolved)
	}
	return resolved, data, source.WithoutPath(err)
}

// Data decodes YAML or JSON.
func (r *Reader) Data(isYAML bool, text string) *config.Data { return r.tree.data(isYAML, text) }

func (t *Tree) data(isYAML bool, text string) *config.Data {
	return t.cache.data.Get(dataKey{isYAML, text}, func() *config.Data { return config.Decode(isYAML, text) })
}

// Exists reports whether the tree has a file or folder.
func (r *Reader) Exists(name string) bool { return r.ID(name) != "" }

// ID returns what is equal for equal content, of a file or of a whole folder.
func (r *Reader) ID(name string) string {
	r.note(aFile, name)
	return r.tree.resolve(name).id
}

// Submodule returns the submodule that a path is in, with its source, or "".
func (r *Reader) Submodule(name string) (string, release.Source) {
	dir := source.SubmoduleOf(r.tree.FS, name)
	if dir == "" {
		return "", release.Source{}
	}
	r.note(aFile, path.Join(source.FetchedDirOf(dir), ".gitmodules"))
	return dir, remote.Submodule(r.tree.FS, dir)
}

// SubmoduleCommit returns the commit of the submodule that a folder is in, or "".
func (r *Reader) SubmoduleCommit(dir string) string { return r.tree.submoduleCommit(dir) }

// Glob returns the files below dir that match a pattern, relative to dir.
func (r *Reader) Glob(dir, pattern string) ([]string, error) {
	start, rest := doublestar.SplitPattern(path.Join(dir, pattern))
	r.note(aFile, start)
	if !source.ValidPath(start) {
		return nil, fs.ErrNotExist
	}
	below, err := fs.Sub(r.tree.FS, start)
	if err != nil {
		return nil, err
	}
	names, err := doublestar.Glob(below, rest, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for i, name := range names {
		names[i] = Relative(dir, path.Join(start, name))
	}
	return names, err
}

// Relative returns the path from one folder of a tree to a path in it.
func Relative(from, to string) string {
	up := ""
	for ; !source.Under(to, from); from = path.Dir(from) {
		up += "../"
	}
	if from != "." {
		to = strings.TrimPrefix(to[len(from):], "/")
	}
	return path.Clean(up + to)
}

// EncryptedVarFiles returns the variable files in or under a folder that cannot be read.
func (r *Reader) EncryptedVarFiles(dir string) []string {
	var names []string
	for name, content := range r.tree.filesOf(dir) {
		if isVarFile(name) && content.id != "" && r.tree.parse(name, content).Encrypted {
			names = append(names, content.path)
		}
	}
	slices.Sort(names)
	return names
}

// VarFiles returns the variable files of a root, weakest first.
func (r *Reader) VarFiles(root Root) []*config.File {
	var files []*config.File
	for _, name := range r.tree.varFilesOf(root) {
		r.note(aFile, name)
		if content := r.tree.resolve(name); content.id != "" {
			files = append(files, r.tree.parse(name, content))
		} else if slices.Contains(root.VarFiles, name) {
			files = append(files, config.Broken(name, errors.New("the variable file does not exist")))
		}
	}
	return files
}

// Lock returns the lock file of a root. Tofu is also set by other signs of OpenTofu.
func (r *Reader) Lock(dir string) config.Lock {
	var lock config.Lock
	files := r.tree.filesOf(dir)
	if content := files[lockFile]; content.id != "" {
		lock = config.ReadLock(r.tree.parse(lockFile, content))
	}
	for name := range files {
		lock.Tofu = lock.Tofu || config.IsTofu(name) || name == tofuVersionFile
	}
	return lock
}

// StatefulRoots returns the environments of each folder that may have a
// backend, and of the further folder, which may be "".
func (r *Reader) StatefulRoots(further string) []Root {
	r.note(everyFolder, ".")
	var roots []Root
	for _, dir := range slices.Sorted(maps.Keys(r.tree.folders)) {
		if dir == further || r.tree.folders[dir].backend && r.tree.module(dir).Backend != nil {
			roots = append(roots, r.tree.environments(dir)...)
		}
	}
	return roots
}
