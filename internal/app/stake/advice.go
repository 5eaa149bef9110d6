package stake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

const guide = "https://github.com/helmguard/helmguard/blob/main/docs/keeping-data.md"

// protectBeside is how each tool lets go of an object that it applies beside a release.
var protectBeside = map[release.Tool]string{
	release.Flux:      "annotate what is pruned `kustomize.toolkit.fluxcd.io/prune: disabled` in an earlier merge",
	release.Terraform: "give what is destroyed a `moved` block, or a `removed` block with `destroy = false`",
	release.Pulumi:    "set `retainOnDelete` on what is deleted, in an earlier merge",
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
	has := func(kind string, fate release.Fate) bool {
		return slices.ContainsFunc(f.AtStake.Objects, func(o release.Object) bool { return o.Kind == kind && o.Fate == fate })
	}
	uninstalls := f.Outcome == release.Reinstalled || f.Outcome == release.Missing || f.Outcome == release.Uninstalled
	deleted, kept := has(kube.Claim, release.Deleted), has(kube.Claim, release.LeftBehind)
	mayDelete := uninstalls && !deleted && !kept && f.AtStake.Unknown != ""
	switch {
	case uninstalls && deleted && !kept:
		f.Detail += " Volumes that the chart made are deleted."
	case uninstalls && deleted, mayDelete:
		f.Detail += " Volumes that the chart made are deleted, unless they are marked to be kept."
	}
	steps := stepsFor(f)
	// A removal that is only a note is meant, and not known to lose anything.
	if steps == nil && mayDelete && f.After != nil {
		steps = []string{keepStep(f, "its claims")}
	}
	if steps == nil {
		return
	}
	if f.After != nil && f.Changed.Has(release.Namespace) && !f.Changed.Has(release.Cluster) && (deleted || mayDelete || has(kube.Claim, release.Pruned)) {
		steps = append(steps, "to use a volume in the new namespace, set its reclaim policy to `Retain` and bind a new claim to it with `volumeName`")
	} else if f.After != nil && (deleted || mayDelete) {
		steps = append(steps, "then make the change with `existingClaim` naming the old claim")
	}
	f.Remedy = strings.TrimSpace(fmt.Sprintf("%s To keep the data, %s. See %s", f.Remedy, strings.Join(steps, "; "), guide))
}

// stepsFor returns a clause for each way in which a finding is known to lose data.
func stepsFor(f *release.Finding) []string {
	var steps []string
	for _, object := range f.AtStake.Objects {
		step := ""
		switch {
		case object.Kind != kube.Claim && object.Kind != kube.CRD && !isNamespace(object):
		case object.Fate == release.Pruned:
			step = protectBeside[f.Before.Tool]
		case object.Fate != release.Deleted:
		case strings.HasSuffix(object.Name, "*") || strings.Contains(f.Detail, "persistentVolumeClaimRetentionPolicy"):
			step = "set the StatefulSet's `persistentVolumeClaimRetentionPolicy` to `Retain` in an earlier merge"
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
	return "annotate " + what + " `helm.sh/resource-policy: keep` in an earlier merge" + keepHints[f.Before.Tool]
}
