package stake

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// protectBeside is how each tool lets go of an object that it applies beside a release.
var protectBeside = map[release.Tool]string{
	release.Flux:      "annotate what is pruned `kustomize.toolkit.fluxcd.io/prune: disabled` in an earlier merge",
	release.Terraform: "give what is destroyed a `moved` block, or a `removed` block with `destroy = false`",
	release.Pulumi:    "set `retainOnDelete` on what is deleted, in an earlier merge",
	release.ArgoCD:    "annotate what is pruned `" + kube.KeepInArgoCD + "` in an earlier merge, and let that sync",
}

// keepHints say what else each tool needs before an annotation reaches the cluster.
var keepHints = map[release.Tool]string{
	release.Flux:      " (by values or a post-renderer; an edited template needs a new chart version)",
	release.Terraform: " (by values; an edited template needs a new chart version)",
}

// Explain makes a finding's words agree with its stake, and adds the steps that keep the data.
func Explain(f *release.Finding) {
	// With its namespace or its cluster everything goes, and the remedy is to keep those.
	if f.AtStake == nil || f.Effect.DeletedWith != 0 || f.Outcome == release.Fails {
		return
	}
	uninstalls := kube.Uninstalls(f.Outcome)
	deleted, kept := claims(f, release.Deleted), claims(f, release.LeftBehind)
	mayDelete := uninstalls && deleted == nil && kept == nil && f.AtStake.Unknown != ""
	switch {
	case uninstalls && deleted != nil && kept == nil:
		f.Detail += " Volumes that the chart made are deleted."
	case uninstalls && deleted != nil, mayDelete:
		f.Detail += " Volumes that the chart made are deleted, unless they are marked to be kept."
	}
	steps := protections(f)
	if f.After != nil {
		if mayDelete {
			steps = append(steps, keepStep(f, "the chart's PVCs"))
		}
		if !uninstalls {
			// The upgrade's own remedy covers what it leaves behind.
			kept = nil
		}
		steps = append(steps, reuseSteps(f, slices.Concat(deleted, kept), mayDelete)...)
	}
	f.ToKeepData = steps
}

func claims(f *release.Finding, fate release.Fate) (found []release.Object) {
	for _, object := range f.AtStake.Objects {
		if object.Kind == kube.Claim && object.Fate == fate {
			found = append(found, object)
		}
	}
	return found
}

// reuseSteps say how the release of head gets at the volumes of the chart's claims, known or not, and of those beside it.
func reuseSteps(f *release.Finding, own []release.Object, unknown bool) []string {
	const rebind = "set each volume's reclaim policy to `Retain`, and bind a new PVC to it with `volumeName`"
	switch {
	case f.Changed.Has(release.Cluster):
		return nil
	case f.Changed.Has(release.Namespace) && (own != nil || unknown || claims(f, release.Pruned) != nil):
		return []string{"for the new namespace, " + rebind}
	case slices.ContainsFunc(own, kube.OfStatefulSet):
		return []string{"keep the StatefulSet's name, or " + rebind}
	case own != nil || unknown:
		return []string{"have `existingClaim` name the old PVC"}
	default:
		return nil
	}
}

// protections returns a step for each way in which a finding is known to lose data.
func protections(f *release.Finding) []string {
	var steps []string
	for _, object := range f.AtStake.Objects {
		step := ""
		switch {
		case object.Kind != kube.Claim && object.Kind != kube.CRD && !isNamespace(object):
		case object.Fate == release.Pruned:
			step = cmp.Or(f.Effect.ToKeep, protectBeside[f.Before.Tool])
		case object.Fate != release.Deleted:
		case kube.OfStatefulSet(object):
			step = "set the StatefulSet's `persistentVolumeClaimRetentionPolicy` to `Retain` in an earlier merge"
		case f.Effect.Dropped != nil && f.Effect.ToKeep != "":
			step = f.Effect.ToKeep
		default:
			step = keepStep(f, "what is deleted")
		}
		if step != "" && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return steps
}

func keepStep(f *release.Finding, what string) string {
	if f.Before.Tool == release.ArgoCD {
		return "annotate " + what + " `" + kube.KeepInArgoCD + "` in an earlier merge, and let that sync"
	}
	return "annotate " + what + " `helm.sh/resource-policy: keep` in an earlier merge" + keepHints[f.Before.Tool]
}
