package eval

import (
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// fetch gives a callee its module, if the source is read. At is where Terraform puts the source. Paths are
// made from that, and so are the same for all versions.
func (in *Instance) fetch(found *Callee, reference remote.Reference, at string) {
	s := in.Scope
	reference.Nested = !s.InRepository()
	found.Remote = s.reader.Open(remote.Use{User: s.root.Name() + " " + in.key(), Source: reference.Source})
	if !found.Remote.Read() {
		return
	}
	top := source.FetchedDirOf(found.Remote.Dir)
	module, err := s.reader.FetchedModule(found.Remote.Dir, reference.Path)
	if err != nil {
		found.Remote.Fetched = release.Fetched{Err: err}
		return
	}
	s.fetched[at] = top
	found.Module, found.origin, found.folder = module, fetched, at+strings.TrimPrefix(module.Dir, top)
}

// findBeside is for a local source in a fetched module.
func (in *Instance) findBeside(found *Callee, address string) {
	s := in.Scope
	dir, folder := discover.LocalDir(s.Module.Dir, address), discover.LocalDir(s.folder, address)
	if source.FetchedDirOf(dir) != source.FetchedDirOf(s.Module.Dir) {
		return
	}
	if module, err := s.reader.FetchedModule(dir, ""); err == nil {
		found.Module, found.origin, found.folder = module, fetched, folder
		return
	}
	in.findInSubmodule(found, dir, folder)
}

// findInSubmodule takes a folder's path in the tree, and the one at which Terraform has it.
func (in *Instance) findInSubmodule(found *Callee, dir, folder string) {
	if submodule, from := in.Scope.reader.Submodule(dir); submodule != "" {
		below := strings.TrimPrefix(dir, submodule)
		in.fetch(found, remote.Reference{Source: from, Path: below}, strings.TrimSuffix(folder, below))
	}
}

// inFetched returns where the tree has a path that Terraform would find in a remote module.
func (ev *Evaluator) inFetched(name string) string {
	for dir := name; len(ev.fetched) > 0 && dir != path.Dir(dir); dir = path.Dir(dir) {
		if top := ev.fetched[dir]; top != "" {
			return top + name[len(dir):]
		}
	}
	return name
}
