package compare

import (
	"cmp"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// deletedNamespace returns the step that deletes a release's Namespace, or nil.
// It is certain unless the two have providers that cannot be compared.
func (s *stackDiff) deletedNamespace(old *plan.State) (deleted *plan.Step, certain bool) {
	managed := false
	for _, step := range s.oldNamespaces[old.Namespace.Value] {
		switch s.sameCluster(old, step.Old, true) {
		case release.Same:
			if managed = true; deletes(step) {
				return step, true
			}
		case release.Unresolved:
			if deletes(step) {
				deleted = step
			}
		case release.Different:
		}
	}
	if managed {
		return nil, false
	}
	return deleted, false
}

// prunedNamespace returns a release's old Namespace if that is deleted too.
func (s *stackDiff) prunedNamespace(old *plan.State) []release.Object {
	if step, certain := s.deletedNamespace(old); !certain || step.Old.Protect {
		return nil
	}
	return []release.Object{{Kind: "Namespace", Name: old.Namespace.Shown().String(), Fate: release.Pruned}}
}

const goesWithNamespace = "The release goes with it, volumes and all, while the stack still lists it and `pulumi up` succeeds."

// namespaceLoss returns the effect on a release that stays where it is, if its Namespace does not.
func (s *stackDiff) namespaceLoss(step *plan.Step) *release.Effect {
	deleted, certain := s.deletedNamespace(step.Old)
	if deleted == nil {
		return nil
	}
	effect := s.deletion(deleted, release.Missing, goesWithNamespace)
	if successor := s.successor(deleted); successor == nil || successor == deleted {
		effect.Related = s.related(deleted, "the Namespace")
		effect.Remedy += " A release follows its Namespace only if `namespace` is that resource's output; `dependsOn` is not enough."
	}
	if s.previewed {
		effect.Cause = release.Location{}
	}
	if effect.Pruned != nil {
		effect.Pruned = s.prunedNamespace(step.Old)
	}
	if !certain {
		effect.Assumes = "the Namespace's provider and the release's mean one cluster"
	}
	if effect.Outcome != release.Fails && step.Op == plan.Replace && step.DeleteFirst && deleted.DeleteFirst && s.successor(deleted) == deleted {
		effect.Outcome, effect.Harmless = release.Reinstalled, true
		effect.Detail = "The release is tied to its Namespace, which Pulumi deletes and creates again. " +
			"It is uninstalled, with its volumes, and installed anew."
		effect.Remedy = "Undo what replaces the Namespace."
	}
	return effect
}

// deletedNamespaces returns those that the plan deletes, and whose names can be shown.
func (s *stackDiff) deletedNamespaces() []release.DeletedNamespace {
	var all []release.DeletedNamespace
	for _, step := range s.Steps {
		if step.Subject().URN.DataKind() != kube.Namespace || !s.surelyDeletes(step) {
			continue
		}
		effect := s.deletion(step, release.Missing, "The release goes with it, volumes and all.")
		effect.Assumes = cmp.Or(effect.Assumes, s.Assumes)
		if name, known := step.Old.Name.Plain(); known && effect.Outcome != release.Fails {
			all = append(all, release.DeletedNamespace{Name: name, Tool: release.Pulumi, Root: s.root, Cluster: s.cluster(step.Old, true), Effect: *effect})
		}
	}
	return all
}

// addNamespacesAlone covers a YAML program without releases, whose Namespaces may hold those of other roots.
func (c *comparison) addNamespacesAlone(project projectPair) {
	if project.hasReleases || !loaded(project.base) || !loaded(project.head) || !project.evaluable() ||
		discover.SameFiles(project.base, project.head) || !deploy.HasNamespaces(project.base) {
		return
	}
	for _, name := range stackNames(project.head) {
		if _, previewed := c.previewedResources(project.head, name); previewed {
			continue
		}
		base, baseErr := evaluate(project.base, name, nil)
		if head, headErr := evaluate(project.head, name, base); baseErr == nil && headErr == nil {
			c.DeletedNamespaces = append(c.DeletedNamespaces, c.diffStack(project, name, base, head).deletedNamespaces()...)
		}
	}
}
