package compare

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// comparable returns a field in a form that is equal on both sides for equal values.
func (d *rootDiff) comparable(field deploy.Field, inBase bool) release.Value {
	return field.Text.Comparable(func(text string) string {
		if inBase {
			text = d.movedText.Get(text, func() string {
				if address, ok := addr.Parse(text); ok {
					return d.moved(address).String()
				}
				return text
			})
		}
		// A resource keeps its state when it gains or loses count = 1.
		return strings.ReplaceAll(text, addr.First, "")
	})
}

func (d *rootDiff) relate(before, after deploy.Field) release.Relation {
	relation := d.comparable(before, true).Compare(d.comparable(after, false))
	if before.Text, after.Text = before.Text.WithDefaults(), after.Text.WithDefaults(); relation == release.Unresolved && d.comparable(before, true) == d.comparable(after, false) {
		return release.Same
	}
	return relation
}

// relateTargets says whether two provider configurations reach one cluster.
func (d *rootDiff) relateTargets(before, after *deploy.Target) release.Relation {
	switch {
	case before == after || d.Base.Root.Library != d.Head.Root.Library:
		return release.Same
	case before.Managed && after.Managed:
		moved := d.moved(before.Cluster.Address)
		// A cluster that gives way to a new one is replaced, which is another fact.
		replaced := !d.Head.Has(moved) && !d.Base.Has(after.Cluster.Address)
		if moved.String() == after.Cluster.Owner || replaced {
			return release.Same
		}
		return release.Different
	case before.Lookup.Set && after.Lookup.Set && before.LookupType == after.LookupType:
		if names := d.relate(before.Lookup, after.Lookup); names != release.Same || d.relate(before.Host, after.Host) == release.Same {
			return names
		}
		return release.Unresolved
	case before.Host.Set && after.Host.Set:
		return d.relate(before.Host, after.Host)
	case before.Host.Set || after.Host.Set:
		return release.Unresolved
	default:
		return d.relateContexts(before, after)
	}
}

func (d *rootDiff) relateContexts(before, after *deploy.Target) release.Relation {
	old, now := before.Context, after.Context
	if before.ContextCluster.Set || after.ContextCluster.Set {
		old, now = before.ContextCluster, after.ContextCluster
	}
	otherFile := d.relate(before.Kubeconfig, after.Kubeconfig) != release.Same
	otherServer := before.Server.Set && after.Server.Set && d.relate(before.Server, after.Server) != release.Same
	otherUnconfigured := before.Block == nil && after.Block == nil && before.Provider != after.Provider
	switch contexts := d.relate(old, now); {
	case old.Set != now.Set:
		return release.Unresolved
	case contexts != release.Same:
		return contexts
	case otherFile || otherServer || otherUnconfigured:
		return release.Unresolved
	default:
		return release.Same
	}
}

// differences compares each field, as the provider would.
func (d *rootDiff) differences(before, after *instance) (differs, unresolved release.Field) {
	if before.diff != d {
		return differencesAcrossRoots(before, after), 0
	}
	relations := d.relations(before.Release, after.Release)
	if d.plan == nil {
		d.recompareIsolated(before, after, relations)
	}
	for field, relation := range relations {
		switch {
		case relation == release.Different && before.headAddress.Symbolic() == after.headAddress.Symbolic():
			differs |= field
		case relation != release.Same && field != release.Chart:
			unresolved |= field
		}
	}
	if d.plan == nil {
		differs |= d.regenerated(after)
		unresolved &^= differs
		// An ignored argument takes its new value only when another replaces the release.
		var ignored release.Field
		for field, argument := range map[release.Field]string{release.Name: "name", release.Namespace: "namespace"} {
			if after.Lifecycle.Ignores(argument) {
				ignored |= field
			}
		}
		if !(differs &^ ignored).Has(nameFields) {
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

func (d *rootDiff) relations(before, after *deploy.Release) map[release.Field]release.Relation {
	relations := map[release.Field]release.Relation{
		release.Cluster:       d.relateTargets(before.Target, after.Target),
		release.Namespace:     d.relate(before.Namespace, after.Namespace),
		release.Name:          d.relate(before.Name, after.Name),
		release.StorageDriver: d.relate(before.Target.Driver, after.Target.Driver),
		release.Chart:         d.relate(before.Chart, after.Chart),
	}
	// An expression that failed installed nothing, so its repair changes nothing.
	if before.Name.Text.Failed() {
		relations[release.Name] = release.Same
	}
	if before.Namespace.Text.Failed() {
		relations[release.Namespace] = release.Same
	}
	for _, field := range []release.Field{release.Cluster, release.StorageDriver} {
		if d.plan != nil && relations[field] == release.Unresolved {
			relations[field] = release.Same
		}
	}
	return relations
}

// recompareIsolated compares again with the outputs of other roots unknown. That
// keeps an unchanged expression silent when only one side can tell which root it
// reads from, or when a required variable gains a default. And it finds the
// fields that read an output which is unknown and altered.
func (d *rootDiff) recompareIsolated(before, after *instance, relations map[release.Field]release.Relation) {
	for field, relation := range relations {
		if relation == release.Different || relation == release.Same && len(d.altered) == 0 {
			continue
		}
		if d.isolatedBase == nil {
			d.isolatedBase, d.isolatedHead = byOwner(d.Base.Isolated(nil, nil)), byOwner(d.Head.Isolated(d.newlyOptional(), d.altered))
		}
		old, now := d.isolatedBase[before.Owner], d.isolatedHead[after.Owner]
		if old == nil || now == nil {
			continue
		}
		if relations[field] = release.Same; d.relations(old, now)[field] != release.Same {
			relations[field] = release.Unresolved
		}
	}
}

// alteredOutputs returns the outputs of other roots that are not known on both
// sides, and that change in an environment which both have.
func (d *rootDiff) alteredOutputs() map[eval.Output]bool {
	altered := map[eval.Output]bool{}
	for output, now := range d.Head.Outputs {
		was := d.Base.Outputs[output]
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
func (d *rootDiff) newlyOptional() map[string]bool {
	names := map[string]bool{}
	for name, block := range d.Head.RootModule().Blocks {
		if block.Type == "variable" && config.Attr(block, "default") != nil && config.Attr(d.Base.RootModule().Blocks[name], "default") == nil {
			names[block.Labels[0]] = true
		}
	}
	return names
}

// replacedOrigin returns the edit that replaces a resource which computes a field of head.
func (d *rootDiff) replacedOrigin(fields ...deploy.Field) argumentEdit {
	var edits []argumentEdit
	for _, field := range fields {
		for _, address := range d.Head.Origins(field) {
			edits = append(edits, d.editsOf(address)...)
		}
	}
	return worstEdit(edits)
}

// regenerated returns the unknown fields that a replaced resource computes anew.
func (d *rootDiff) regenerated(after *instance) (fields release.Field) {
	for field, argument := range map[release.Field]deploy.Field{release.Name: after.Name, release.Namespace: after.Namespace} {
		if !argument.Known() && d.replacedOrigin(argument).impact == cloud.Replaces {
			fields |= field
		}
	}
	return fields
}
