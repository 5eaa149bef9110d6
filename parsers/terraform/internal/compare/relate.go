package compare

import (
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// comparable returns a field in a form that is equal on both sides for equal values.
func (s *Step) comparable(field deploy.Field, inBase bool) release.Value {
	return field.Text.Comparable(func(text string) string {
		if inBase {
			if s.renamed[text] == "" {
				s.renamed[text] = text
				if address, ok := addr.Parse(text); ok {
					s.renamed[text] = s.moved(address).String()
				}
			}
			text = s.renamed[text]
		}
		// A resource keeps its state when it gains or loses count = 1.
		return strings.ReplaceAll(text, addr.First, "")
	})
}

func (s *Step) relate(before, after deploy.Field) release.Relation {
	return s.comparable(before, true).Compare(s.comparable(after, false))
}

// relateTargets says whether two provider configurations reach one cluster.
func (s *Step) relateTargets(before, after *deploy.Target) release.Relation {
	switch {
	case before == after || s.Base.Root.Library != s.Head.Root.Library:
		return release.Same
	case before.Managed && after.Managed:
		now := s.moved(before.Cluster.Address)
		// A cluster that gives way to a new one is replaced, which is another fact.
		return relation(now.String() == after.Cluster.Owner || !s.Head.Has(now) && !s.Base.Has(after.Cluster.Address))
	case before.Lookup.Set && after.Lookup.Set && before.LookupType == after.LookupType:
		if names := s.relate(before.Lookup, after.Lookup); names != release.Same || s.relate(before.Host, after.Host) == release.Same {
			return names
		}
		return release.Unresolved
	case before.Host.Set && after.Host.Set:
		return s.relate(before.Host, after.Host)
	case before.Host.Set || after.Host.Set:
		return release.Unresolved
	default:
		return s.relateContexts(before, after)
	}
}

func (s *Step) relateContexts(before, after *deploy.Target) release.Relation {
	old, now := before.Context, after.Context
	if before.ContextCluster.Set || after.ContextCluster.Set {
		old, now = before.ContextCluster, after.ContextCluster
	}
	switch contexts := s.relate(old, now); {
	case old.Set != now.Set:
		return release.Unresolved
	case contexts != release.Same:
		return contexts
	case s.relate(before.Kubeconfig, after.Kubeconfig) != release.Same:
		return release.Unresolved
	case before.Server.Set && after.Server.Set && s.relate(before.Server, after.Server) != release.Same:
		return release.Unresolved
	case before.Block == nil && after.Block == nil && before.Provider != after.Provider:
		return release.Unresolved
	default:
		return release.Same
	}
}

func relation(same bool) release.Relation {
	if same {
		return release.Same
	}
	return release.Different
}

// differences compares each field, as the provider would.
func (s *Step) differences(before, after *item) (differs, unresolved release.Field) {
	if before.step != s {
		return 0, 0
	}
	relations := s.relations(before.Release, after.Release)
	if s.plan == nil {
		s.settleInIsolation(before, after, relations)
	}
	for field, relation := range relations {
		switch {
		case relation == release.Different && before.now.Symbolic() == after.now.Symbolic():
			differs |= field
		case relation != release.Same && field != release.Chart:
			unresolved |= field
		}
	}
	if s.plan == nil {
		differs |= s.regenerated(after)
		unresolved &^= differs
		// An ignored argument takes its new value only when another replaces the release.
		var ignored release.Field
		for field, argument := range map[release.Field]string{release.Name: "name", release.Namespace: "namespace"} {
			if after.Lifecycle.Ignores(argument) {
				ignored |= field
			}
		}
		if !(differs &^ ignored).Has(named) {
			differs, unresolved = differs&^ignored, unresolved&^ignored
		}
	}
	return withStorage(differs), withStorage(unresolved)
}

func withStorage(fields release.Field) release.Field {
	if fields.Has(release.Namespace) {
		return fields | release.StorageNamespace
	}
	return fields
}

func (s *Step) relations(before, after *deploy.Release) map[release.Field]release.Relation {
	relations := map[release.Field]release.Relation{
		release.Cluster:       s.relateTargets(before.Target, after.Target),
		release.Namespace:     s.relate(before.Namespace, after.Namespace),
		release.Name:          s.relate(before.Name, after.Name),
		release.StorageDriver: s.relate(before.Target.Driver, after.Target.Driver),
		release.Chart:         s.relate(before.Chart, after.Chart),
	}
	// An expression that failed installed nothing, so its repair changes nothing.
	if before.Name.Text.Failed() {
		relations[release.Name] = release.Same
	}
	if before.Namespace.Text.Failed() {
		relations[release.Namespace] = release.Same
	}
	for _, field := range []release.Field{release.Cluster, release.StorageDriver} {
		if s.plan != nil && relations[field] == release.Unresolved {
			relations[field] = release.Same
		}
	}
	return relations
}

// settleInIsolation compares again with the outputs of other roots unknown. That
// keeps an unchanged expression silent when only one side can tell which root it
// reads from, or when a required variable gains a default. And it finds the
// fields that read an output which is unknown and altered.
func (s *Step) settleInIsolation(before, after *item, relations map[release.Field]release.Relation) {
	for field, relation := range relations {
		if relation == release.Different || relation == release.Same && len(s.altered) == 0 {
			continue
		}
		if s.isolated == nil {
			s.isolated = &[2]map[string]*deploy.Release{byOwner(s.Base.Isolated(nil, nil)), byOwner(s.Head.Isolated(s.newlyOptional(), s.altered))}
		}
		old, now := s.isolated[0][before.Owner], s.isolated[1][after.Owner]
		if old == nil || now == nil {
			continue
		}
		if relations[field] = release.Same; s.relations(old, now)[field] != release.Same {
			relations[field] = release.Unresolved
		}
	}
}

// alteredOutputs returns the outputs of other roots that are not known on both
// sides, and that change in an environment which both have.
func (s *Step) alteredOutputs() map[eval.Output]bool {
	altered := map[eval.Output]bool{}
	for output, now := range s.Head.Outputs {
		was := s.Base.Outputs[output]
		for environment, key := range was.Keys {
			if other, stays := now.Keys[environment]; stays && other != key && (!was.Known || !now.Known) {
				altered[output] = true
			}
		}
	}
	return altered
}

// newlyOptional returns the root variables that gain a default. Whoever applied
// base had to supply them, and still does.
func (s *Step) newlyOptional() map[string]bool {
	names := map[string]bool{}
	for name, block := range s.Head.Top().Blocks {
		if block.Type == "variable" && config.Attr(block, "default") != nil && config.Attr(s.Base.Top().Blocks[name], "default") == nil {
			names[block.Labels[0]] = true
		}
	}
	return names
}

// replacedFeeder returns both sides of a replaced resource that computes a field.
func (s *Step) replacedFeeder(field deploy.Field) (before, after *deploy.Feeder) {
	for _, ref := range field.Trace.Refs() {
		before, after = s.Base.Feeders[s.previous[ref.Address]], s.Head.Feeders[ref.Address]
		if ref.Computed && before != nil && after != nil && s.relate(before.Replace, after.Replace) == release.Different && after.Lifecycle.Block == nil {
			return before, after
		}
	}
	return nil, nil
}

// regenerated returns the unknown fields that a replaced resource computes anew.
func (s *Step) regenerated(after *item) (fields release.Field) {
	for field, argument := range map[release.Field]deploy.Field{release.Name: after.Name, release.Namespace: after.Namespace} {
		if _, known := argument.Text.Known(); !known {
			if feeder, _ := s.replacedFeeder(argument); feeder != nil {
				fields |= field
			}
		}
	}
	return fields
}
