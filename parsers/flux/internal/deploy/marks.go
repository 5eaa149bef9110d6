package deploy

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// Mark is a label or an annotation with a value that a controller acts on.
type Mark struct{ Key, Value string }

// String returns the mark as YAML writes it.
func (m Mark) String() string { return m.Key + ": " + m.Value }

// Marks are those that one kind of applier heeds on its objects.
type Marks struct {
	// Skip stops an object from being applied, and Once from being applied again.
	Skip, Once []Mark
	// Keep stops it from being deleted. The first is the one to advise.
	Keep []Mark
	// Force has it deleted and made anew to change an immutable field.
	Force []Mark
}

const kustomizeGroup, operatorGroup = "kustomize.toolkit.fluxcd.io/", "fluxcd.controlplane.io/"

var (
	skipped = []Mark{{kustomizeGroup + "reconcile", "disabled"}, {kustomizeGroup + "ssa", "Ignore"}}
	// These mirror apply and deleteObjects of kustomize-controller v1.9.
	kustomizationMarks = Marks{
		Skip: skipped, Once: []Mark{{kustomizeGroup + "ssa", "IfNotPresent"}},
		Keep: append([]Mark{{kustomizeGroup + "prune", "disabled"}}, skipped...), Force: []Mark{{kustomizeGroup + "force", "enabled"}},
	}
	// These mirror apply and uninstall of flux-operator v0.58.
	operatorMarks = Marks{Keep: []Mark{{operatorGroup + "prune", "disabled"}}, Force: []Mark{{operatorGroup + "force", "enabled"}}}
	helmMarks     = Marks{Keep: []Mark{{kube.ResourcePolicy, "keep"}}}
	// These mirror collectGarbage of Flux v1.25.
	fluxdKeeps = []Mark{
		{"fluxcd.io/ignore", "true"}, {"fluxcd.io/ignore", "sync_only"}, {"flux.weave.works/ignore", "true"}, {"flux.weave.works/ignore", "sync_only"},
	}
)

// Marks returns those that the applier heeds.
func (u *Applier) Marks() Marks {
	switch {
	case u.Rendering != nil:
		return helmMarks
	case u.ID.Kind == kinds.ResourceSet:
		return operatorMarks
	case u.fluxd:
		return Marks{Keep: slices.Concat(fluxdKeeps, kustomizationMarks.Keep)}
	default:
		return kustomizationMarks
	}
}

// Marked returns the first of some marks that the object has in the cluster.
func (p *AppliedObject) Marked(marks []Mark) (Mark, bool) {
	for _, mark := range marks {
		if p.isAnnotated(mark) || strings.EqualFold(p.metadata("labels", mark.Key).Text(), mark.Value) {
			return mark, true
		}
	}
	return Mark{}, false
}

func (p *AppliedObject) isAnnotated(mark Mark) bool {
	return strings.EqualFold(p.metadata("annotations", mark.Key).Text(), mark.Value)
}

// metadata returns a label or an annotation. The applier's commonMetadata wins over the object's own.
func (p *AppliedObject) metadata(section, key string) yamlnode.Node {
	if common := p.Applier().Spec.Get("commonMetadata", section, key); common.Exists() {
		return common
	}
	return p.Node.Get("metadata", section, key)
}
