package deploy

import (
	"maps"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// RemovedAt returns the removed block that covers an address, or the zero Removed.
func (s *Snapshot) RemovedAt(address addr.Address) Removed {
	for n := len(address); n > 0 && len(s.Removed) > 0; n-- {
		if removed, ok := s.Removed[address[:n].Blocks().String()]; ok {
			return removed
		}
	}
	return Removed{}
}

// Has reports whether the root declares an instance of a release, Namespace,
// cluster or module.
func (s *Snapshot) Has(address addr.Address) bool {
	return s.Exists() && s.ev.Instance(address.String()) != nil
}

// Declares reports whether the root has the block of such an address.
func (s *Snapshot) Declares(address addr.Address) bool {
	_, declared := s.Blocks[address.WithKey("").String()]
	return declared
}

// RootModule returns the root module, and nil if the root does not exist.
func (s *Snapshot) RootModule() *config.Module {
	if !s.Exists() {
		return nil
	}
	return s.ev.RootScope.Module
}

// BackendFiles returns the content ids of the root's files that could complete its backend.
func (s *Snapshot) BackendFiles() map[string]int {
	if s.backendFiles == nil {
		s.backendFiles = s.tree.BackendFiles(s.Root)
	}
	return s.backendFiles
}

// ConfigFiles returns the root's own configuration files, by name and content.
func (s *Snapshot) ConfigFiles() map[string]int { return s.tree.ConfigFiles(s.Root) }

// Majors returns the major versions that a provider may have.
func (s *Snapshot) Majors(provider string) config.Majors {
	return config.AllowedMajors(s.versionsOf(provider))
}

// versionsOf returns the version that the lock file has for a provider, or else its constraints.
func (s *Snapshot) versionsOf(provider string) []string {
	if s.Exists() && s.ev.Lock.Versions[provider] != "" {
		return []string{s.ev.Lock.Versions[provider]}
	}
	return s.versions[provider]
}

// Nearest returns the instance at an address, or else the nearest call above it, or nil.
func (s *Snapshot) Nearest(address addr.Address) (found *eval.Instance) {
	if !s.Exists() || s.Err != nil {
		return nil
	}
	_ = s.ev.Guard(func() {
		scope := s.ev.RootScope
		for _, segment := range address {
			if scope == nil || scope.Module.Blocks[segment.Block] == nil {
				return
			}
			instances := scope.Instances(segment.Block)
			exact := s.ev.Instance(scope.Address().Join(segment).String())
			if exact == nil && len(instances) == 0 {
				return
			} else if exact == nil {
				exact = instances[len(instances)-1]
			}
			if found, scope = exact, nil; segment.IsModule() {
				scope = exact.Inner()
			}
		}
	})
	return found
}

// Argument evaluates an argument of an instance of the root.
func (s *Snapshot) Argument(in *eval.Instance, name string) (field Field) {
	if in != nil {
		_ = s.ev.Guard(func() { field = s.field(in.Argument(name)) })
	}
	return field
}

// Arguments evaluates all that a resource's block sets.
func (s *Snapshot) Arguments(in *eval.Instance) map[string]Field {
	fields := map[string]Field{}
	_ = s.aside(func() {
		arguments, _ := s.ev.Elements(in.Env.Body(in.Block))
		for _, argument := range arguments {
			name, _ := argument.Key.AsString()
			fields[name] = s.field(argument.Value)
		}
	})
	return fields
}

// PlansManifests reports whether a Helm provider renders each chart when it plans.
func (s *Snapshot) PlansManifests(t *Target) (renders bool) {
	if t.Block != nil {
		_ = s.aside(func() { renders = t.Block.Path("experiments.manifest").IsTrue() })
	}
	return renders
}

// Variable evaluates a variable of the root module.
func (s *Snapshot) Variable(name string) (field Field) {
	_ = s.ev.Guard(func() { field = s.field(s.ev.RootScope.Variable(name)) })
	return field
}

// Location returns a location that stands for the whole root.
func (s *Snapshot) Location() release.Location {
	if len(s.Releases) > 0 {
		return s.Releases[0].Declared()
	}
	return release.Location{Path: s.Root.Path()}
}

// LacksAssumedFile reports whether a file that the root was assumed to read is not there, and an identity needs it.
func (s *Snapshot) LacksAssumedFile() bool {
	var fields []Field
	for _, call := range s.Calls {
		fields = slices.AppendSeq(fields, maps.Values(call.Inputs))
	}
	for _, r := range s.Releases {
		fields = append(fields, r.Name, r.Namespace, r.Target.Host, r.Target.Context)
	}
	return s.ev.AssumedFileMissing && slices.ContainsFunc(fields, func(field Field) bool { return field.Text.Unreliable() })
}
