package eval

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// maxModuleDepth bounds chains of module calls.
const maxModuleDepth = 32

// Callee is the module behind a call.
type Callee struct {
	// Source is without its version or credentials.
	Source string
	// Version is the ref or the constraint of a remote module, or a submodule's commit.
	Version string
	// Missing is set for a local source that names no folder.
	Missing bool
	// Module is nil where it cannot be read.
	Module *config.Module
	// Remote is the source of a module in another repository. It is read only if Module is that very version.
	Remote *remote.Content
	origin origin
	folder string
}

// Inner returns the scope inside a module call, and nil if the module cannot be read.
func (in *Instance) Inner() *Scope {
	if target := in.Callee(); in.inner == nil && target.Module != nil {
		if len(in.Address) > maxModuleDepth {
			err := source.Limit("modules call each other deeper than the limit of %d", maxModuleDepth)
			for above := in.Scope; above.Call != nil; above = above.Call.Scope {
				if above.Module == target.Module {
					err = errors.New("modules call each other in a cycle")
				}
			}
			panic(source.NewError(config.Location(config.Header(in.Block)), err))
		}
		in.inner = newScope(in.Scope.Evaluator, target.Module, target.origin)
		in.inner.Call, in.inner.folder = in, target.folder
	}
	return in.inner
}

func (in *Instance) output(name string) value.Value {
	if inner := in.Inner(); inner != nil {
		if v, declared := inner.Output(name); declared {
			return v
		}
		if !inner.IsStandIn() && len(inner.Module.Skipped) == 0 {
			return value.Fail("%s has no output %s", in.Address.Last().Block, name)
		}
	}
	return in.withRef(value.Value{Shape: value.AtAddress(in.Name).Computed(name)}, true)
}

// Callee returns the module that a call names.
func (in *Instance) Callee() *Callee {
	s, name := in.Scope, in.Address.Last().Block
	if s.callees[name] == nil {
		s.callees[name] = in.findCallee()
	}
	return s.callees[name]
}

func (in *Instance) findCallee() *Callee {
	s := in.Scope
	address, _ := s.Env().Eval(config.Attr(in.Block, "source")).AsString()
	found := &Callee{Source: withoutCredentials(catalog.Package(address)), origin: installed}
	reason := "is remote, and is not installed in .terraform/modules"
	switch {
	case discover.IsLocal(address) && s.origin == installed:
		found.Module = s.installation().Module(discover.LocalDir(s.Module.Dir, address))
	case discover.IsLocal(address) && s.origin == fetched:
		found.Source, reason = address, "is not in its caller's repository"
		in.findBeside(found, address)
	case discover.IsLocal(address):
		dir := discover.LocalDir(s.Module.Dir, address)
		module, err := s.reader.Module(dir)
		found.Module, found.origin, found.Source = module, inRepository, address
		found.Version = fmt.Sprintf("%.12s", s.reader.SubmoduleCommit(dir))
		if err == nil {
			s.checkModule(module)
		} else if reason = "is in a git submodule"; !errors.Is(err, source.ErrSubmodule) {
			found.Missing, reason = true, "is not in the repository"
		} else {
			in.findInSubmodule(found, dir, dir)
		}
	default:
		_, query, _ := strings.Cut(address, "?")
		arguments, _ := url.ParseQuery(query)
		constraint, _ := s.Env().Eval(config.Attr(in.Block, "version")).AsString()
		found.Version = cmp.Or(arguments.Get("ref"), arguments.Get("rev"), arguments.Get("tag"), arguments.Get("version"), arguments.Get("checksum"), constraint)
		if reference, ok := remote.Module(address, constraint); ok {
			in.fetch(found, reference, path.Join(s.root.Dir, ".terraform/modules", in.key()))
		}
		if found.Module == nil {
			found.Module, found.origin = in.substitute(address, found.Version)
		}
		if catalog.Installs(address) {
			reason = "is not installed in .terraform/modules, and helmguard knows only other versions of it"
		}
	}
	if err := found.Remote.Failure(); err != nil {
		reason = "could not be fetched: " + err.Error()
	}
	if found.Module == nil && !s.unread[found.Source] && !catalog.Unrelated(address) {
		s.unread[found.Source] = true
		s.gap(in.Declared().Path, fmt.Sprintf("%s was not read: %s %s", in.Address.Last().Block, found.Source, reason))
	}
	return found
}

// Declared returns the innermost block of the repository that leads to an instance, which may be nil.
func (in *Instance) Declared() release.Location {
	for ; in != nil; in = in.Scope.Call {
		if at := config.Header(in.Block); in.Scope.InRepository() && at.Filename != "" {
			return config.Location(at)
		} else if unit := in.Scope.Unit; in.Scope.Call == nil && unit != nil {
			// The block is generated, or in a remote module.
			return unit.SourceAt()
		}
	}
	return release.Location{}
}

// key is what `terraform init` calls the module of a call.
func (in *Instance) key() string {
	var names []string
	for _, segment := range in.Address {
		names = append(names, strings.TrimPrefix(segment.Block, "module."))
	}
	return strings.Join(names, ".")
}

// substitute is for a module that was not fetched. It prefers the installed copy to the stand-in.
func (in *Instance) substitute(address, version string) (*config.Module, origin) {
	if module := in.Scope.installation().Find(in.key(), address); module != nil && in.inputsDeclaredBy(module) {
		return module, installed
	}
	return catalog.StandIn(address, version), standIn
}

// inputsDeclaredBy reports whether a module declares every input of the call. If not, the
// installed copy is of another version.
func (in *Instance) inputsDeclaredBy(module *config.Module) bool {
	for name := range in.Block.Body.Attributes {
		if module.Blocks["var."+name] == nil && IsInput(name) {
			return false
		}
	}
	return true
}

// IsInput reports whether an argument of a module block sets a variable.
func IsInput(name string) bool {
	return !slices.Contains([]string{"source", "version", "providers", "count", "for_each", "depends_on"}, name)
}

// withoutCredentials takes a [catalog.Package], which may have lost its scheme, so all before an @ counts as a user.
func withoutCredentials(address string) string {
	return address[strings.LastIndexByte(address, '@')+1:]
}
