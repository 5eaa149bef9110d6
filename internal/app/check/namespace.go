package check

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

// addNamespaceLosses adds a change for each release that stays, and whose Namespace
// another root or another tool deletes. A parser sees only its own root.
func (c *Checker) addNamespaceLosses(ctx context.Context, in *inputs, all *release.Comparison) error {
	if len(all.DeletedNamespaces) == 0 {
		return nil
	}
	head, err := c.neighbours(ctx, in.trees.Head, in.trees.Checkout, in.head, in.request.access.head, all.DeletedNamespaces)
	if err != nil || len(namespaceLosses(all, head, head)) == 0 {
		return err
	}
	base, err := c.neighbours(ctx, in.trees.Base, in.trees.Checkout, in.base, in.request.access.base, all.DeletedNamespaces)
	if err != nil {
		return err
	}
	losses := namespaceLosses(all, base, head)
	all.Changes = append(all.Changes, losses...)
	all.Updates = slices.DeleteFunc(all.Updates, func(update release.Update) bool {
		return slices.ContainsFunc(losses, func(loss release.Change) bool {
			return loss.NamespaceLoss.Assumes == "" && sameOwner(loss.After, update.After)
		})
	})
	all.Secrets = slices.Concat(all.Secrets, base.Secrets, head.Secrets)
	return nil
}

// neighbours lists the roots that may share a cluster with those that delete Namespaces.
func (c *Checker) neighbours(ctx context.Context, tree, checkout fs.FS, settings *config.Config, fetch release.Fetch, deleted []release.DeletedNamespace) (terraform.Applied, error) {
	onlyBy := func(tool release.Tool) bool {
		return !slices.ContainsFunc(deleted, func(d release.DeletedNamespace) bool { return d.Tool != tool })
	}
	var all terraform.Applied
	for _, t := range c.tools {
		one, err := withRecover(func() (release.Inventory, error) {
			switch t := t.(type) {
			case *terraformTool:
				applied := t.parser.ListApplied(tree, checkout, terraformOptions(settings, fetch))
				all.FluxPaths = applied.FluxPaths
				return applied.Inventory, nil
			case *fluxTool:
				// Two roots of Flux are two clusters.
				if onlyBy(release.Flux) {
					return release.Inventory{}, nil
				}
			case *argoTool:
				// Its parser has seen all roots of the installation.
				if onlyBy(release.ArgoCD) {
					return release.Inventory{}, nil
				}
			}
			return t.list(ctx, tree, checkout, settings, fetch)
		})
		if err != nil {
			return all, err
		}
		all.Releases, all.Roots, all.Secrets = append(all.Releases, one.Releases...), append(all.Roots, one.Roots...), append(all.Secrets, one.Secrets...)
	}
	return all, nil
}

// namespaceLosses returns the changes of the releases that both sides have.
func namespaceLosses(all *release.Comparison, base, head terraform.Applied) []release.Change {
	// Flux's own roots are not always listed, and its comparison names them in any case.
	clusters := clusterMatcher{roots: slices.Concat(head.Roots, all.Roots), fluxPaths: head.FluxPaths, changes: all.Changes}
	var changes []release.Change
	for i := range head.Releases {
		after := &head.Releases[i]
		var loss *release.Effect
		for _, deleted := range all.DeletedNamespaces {
			if effect := clusters.loss(deleted, after); effect != nil && (loss == nil || loss.Assumes != "" && effect.Assumes == "") {
				loss = effect
			}
		}
		if loss == nil {
			continue
		}
		if before := predecessor(after, base.Releases, all.Changes); before != nil {
			changes = append(changes, release.Change{Before: before, After: after, PairedBy: "same Helm identity", NamespaceLoss: loss})
		}
	}
	return changes
}

func sameOwner(a, b *release.Release) bool {
	return a.Tool == b.Tool && a.Root == b.Root && a.Owner == b.Owner
}

// predecessor returns what a release of head was in base, and nil if it is new or harmed already.
func predecessor(after *release.Release, base []release.Release, changes []release.Change) *release.Release {
	var before *release.Release
	isNew := false
	for _, change := range changes {
		if change.After == nil || !sameOwner(change.After, after) {
			continue
		}
		if slices.ContainsFunc(change.Effects(), func(fact *release.Effect) bool { return !fact.Harmless && fact.Policy == "" }) {
			return nil
		}
		before, isNew = cmp.Or(before, change.Before), isNew || change.Before == nil
	}
	if before != nil || isNew {
		return before
	}
	for i := range base {
		if r := &base[i]; r.Tool == after.Tool && r.Identity == after.Identity && (before == nil || r.Root == after.Root) {
			before = r
		}
	}
	if before == nil {
		return nil
	}
	listed := *before
	listed.Install = cmp.Or(listed.Install, &release.Install{Unknown: []string{"the chart and values of a release that the change does not edit"}})
	return &listed
}

// loss returns what a deleted Namespace does to a release of another root, or nil.
func (m clusterMatcher) loss(deleted release.DeletedNamespace, r *release.Release) *release.Effect {
	if r.Tool == deleted.Tool && (r.Tool == release.Flux || r.Tool == release.ArgoCD || r.Root == deleted.Root) {
		return nil
	}
	effect, name := deleted.Effect, release.Known(deleted.Name)
	effect.Pruned = []release.Object{{Kind: kube.Namespace, Name: deleted.Name, Fate: release.Pruned}}
	deletes := fmt.Sprintf("The %s root %s deletes Namespace %s", deleted.Tool.Title(), deleted.Root, deleted.Name)
	// A Flux release with a kubeconfig has only its owners in the cluster of its root.
	local := r.Tool != release.Flux || r.Cluster == release.Known(r.Root)
	switch {
	case local && r.Namespace == name:
		effect.Detail = deletes + ". A release of another root is deleted with it, with all its volumes."
	case slices.Contains(r.OwnerNamespaces, deleted.Name):
		effect.Detail = deletes + ", and with it the objects that manage the release. The release is uninstalled, or is left without a manager."
	case local && r.StorageNamespace == name:
		effect.Detail = deletes + ", and with it Helm's record of the release."
	default:
		return nil
	}
	switch relation := m.relate(site{deleted.Tool, deleted.Root, deleted.Cluster}, site{r.Tool, r.Root, r.Cluster}); {
	case relation == release.Different, relation == release.Unresolved && m.hasTwin(deleted, r):
		return nil
	case relation == release.Unresolved:
		effect.Assumes = cmp.Or(effect.Assumes, fmt.Sprintf("%s and %s have the same cluster", deleted.Root, r.Root))
	}
	effect.Related = append(slices.Clip(effect.Related), release.Related{Location: r.Declared, Label: "the release"})
	return &effect
}

// hasTwin reports whether the root that deletes a Namespace had installed the same release in it.
// One tool cannot do that twice in one cluster, while two tools do during a migration.
func (m clusterMatcher) hasTwin(deleted release.DeletedNamespace, r *release.Release) bool {
	return r.Tool == deleted.Tool && slices.ContainsFunc(m.changes, func(change release.Change) bool {
		twin := change.Before
		return twin != nil && twin.Tool == r.Tool && twin.Root == deleted.Root && twin.Namespace == r.Namespace && twin.Name == r.Name
	})
}
