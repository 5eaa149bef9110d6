package discover

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

// StackFolder is where Terragrunt generates the units of a stack.
const StackFolder = ".terragrunt-stack"

// Unit is a folder that Terragrunt may apply.
type Unit struct {
	Root
	// Uses holds the files that it includes, and those that its stack copies.
	Uses []string
	// MayHoldRelease is set where a remote module or a generated file may declare one.
	MayHoldRelease bool
	// Broken is set where not even its source can be told.
	Broken bool
}

// TerragruntFiles returns, sorted, the files of units and of stacks.
func (t *Tree) TerragruntFiles() (units, stacks []string) {
	for _, name := range slices.Sorted(maps.Keys(t.otherHCL)) {
		if base := path.Base(name); config.IsUnit(base) {
			units = append(units, name)
		} else if base == config.StackFile {
			stacks = append(stacks, name)
		}
	}
	return units, stacks
}

// NewUnit returns the root of a unit that lies in a folder, or that entries of a stack generate there.
func (t *Tree) NewUnit(dir, file string, entries []string) Root {
	root := Root{Dir: dir, Config: file, Entries: entries, FoundBy: "its " + path.Base(file)}
	root.Example = layout.SampleFolder(path.Dir(file), true, layout.Folders(t.FS)) != ""
	return root
}

// UnitAt returns the unit in a folder.
func (t *Tree) UnitAt(dir string) (Root, bool) {
	if unit := t.Units[dir]; unit != nil {
		return unit.Root, true
	}
	return Root{}, false
}

// UnitOrStack returns a unit of another tree as this one has it. Where its stack does not evaluate, it stands for that.
func (t *Tree) UnitOrStack(root Root) (Root, bool) {
	if unit, found := t.UnitAt(root.Dir); found {
		return unit, true
	}
	stack, found := t.UnitAt(path.Join(path.Dir(root.Config), StackFolder))
	stack.Dir = root.Dir
	return stack, found && root.Entries != nil
}

// HasRoot reports whether the tree has a root's configuration.
func (t *Tree) HasRoot(root Root) bool { return t.Has(root.Dir) || t.Units[root.Dir] != nil }

// units returns those that may hold a release or a Namespace on some side. What any side includes is no unit.
func (s Side) units(sides []Side) (roots []Root) {
	used := map[string]bool{}
	for _, side := range sides {
		for _, unit := range side.Units {
			for _, name := range unit.Uses {
				used[name] = true
			}
		}
	}
	units := maps.Clone(s.Units)
	for _, side := range sides {
		// A stack that does not evaluate fails for each unit that it has on another side.
		for dir, other := range side.Units {
			if root, found := s.UnitOrStack(other.Root); found && units[dir] == nil {
				units[dir] = &Unit{Root: root, Broken: true}
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(units)) {
		unit, matters, allBroken := units[dir], false, true
		for _, side := range sides {
			if other := side.Units[dir]; other != nil {
				matters, allBroken = matters || side.matters(other), allBroken && other.Broken
			}
		}
		if (matters || allBroken) && !used[unit.Config] && !s.IsConfigured(dir) && !s.ignored(unit.Config) && !s.ignored(dir) {
			roots = append(roots, unit.Root)
		}
	}
	return roots
}

func (t *Tree) matters(unit *Unit) bool {
	return unit.MayHoldRelease || slices.ContainsFunc([]string{unit.Dir, unit.Module}, func(dir string) bool { return t.mayHoldRelease()[dir] || t.mentionNamespace()[dir] })
}

// Terragrunt returns one of its files, or nil if there is none. Those of another repository have no file name.
func (r *Reader) Terragrunt(name string) *config.Terragrunt {
	file := r.File(name)
	if file == nil {
		return nil
	}
	return r.tree.cache.terragrunt.Get(file, func() *config.Terragrunt { return config.NewTerragrunt(file) })
}

// File parses a file in the syntax of its name. It returns nil if there is none.
func (r *Reader) File(name string) *config.File {
	r.note(aFile, name)
	content := r.tree.resolve(name)
	if info, err := fs.Stat(r.tree.FS, content.path); content.id == "" || err == nil && info.IsDir() {
		return nil
	}
	if !source.IsFetched(name) {
		return r.tree.parse(name, content)
	}
	data, err := fs.ReadFile(r.tree.FS, content.path)
	if errors.Is(err, source.ErrLimit) {
		return config.Broken("", err)
	}
	return r.Text(name, string(data))
}

// Text parses what is no file of the repository.
func (r *Reader) Text(name, text string) *config.File {
	return r.tree.cache.files.Get(fileKey{name: path.Base(name), id: text}, func() *config.File { return config.Parse(path.Base(name), "", []byte(text)) })
}

// AutomaticVarFiles returns the names of the variable files in a folder that Terraform loads unasked.
func (r *Reader) AutomaticVarFiles(dir string) []string {
	r.note(aListing, dir)
	return r.tree.automaticVarFiles(dir)
}

func (t *Tree) automaticVarFiles(dir string) (names []string) {
	entries, _ := fs.ReadDir(t.FS, dir)
	for _, entry := range entries {
		if IsAutomatic(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// UnitAt returns the unit in a folder.
func (r *Reader) UnitAt(dir string) (Root, bool) {
	r.note(aUnit, dir)
	return r.tree.UnitAt(dir)
}

// Folder returns a path after symlinks, without parsing anything.
func (r *Reader) Folder(dir string) (string, error) {
	if source.IsSubmodule(r.tree.FS, dir) {
		return "", source.ErrSubmodule
	}
	return source.Resolve(r.tree.FS, dir)
}

// Has is [Reader.Exists] for one who needs no more, so that another content changes nothing.
func (r *Reader) Has(name string) bool {
	r.note(aName, name)
	return r.read[input{kind: aName, path: name}] == "true"
}

// IsIgnored reports whether git ignores a file.
func (r *Reader) IsIgnored(name string) bool {
	r.note(anIgnoredFile, name)
	return r.read[input{kind: anIgnoredFile, path: name}] == "true"
}

// UnitLock returns the lock file that Terragrunt keeps beside a unit's file.
func (r *Reader) UnitLock(dir string) (lock config.Lock, found bool) {
	if file := r.File(path.Join(dir, lockFile)); file != nil {
		return config.ReadLock(file), true
	}
	return lock, false
}
