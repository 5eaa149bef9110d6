package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// A unit of Terragrunt usually takes its state's key from its folder, and nothing offers to migrate
// a state whose key changes. The old one is never applied again, so nothing in it is destroyed.

func (d *rootDiff) isUnit() bool { return d.Base.Root.IsUnit() || d.Head.Root.IsUnit() }

// compareStates reports whether both sides name the state of a unit.
func (d *rootDiff) compareStates() bool {
	was, is := d.Base, d.Head
	if !d.isUnit() || !was.StateAddress.Set || !is.StateAddress.Set || was.StateAddress.Text.Unreliable() || is.StateAddress.Text.Unreliable() {
		return false
	}
	// A local state moves with the folders around it.
	if d.state = d.relate(was.StateAddress, is.StateAddress); was.StateFromRoot != "" && was.StateFromRoot == is.StateFromRoot {
		d.state = release.Same
	}
	return true
}

// losesState reports whether head starts with an empty state.
func (d *rootDiff) losesState() bool { return d.state == release.Different && d.plan == nil }

func (d *rootDiff) stateCause() release.Location {
	at := d.traceCause(d.Base.StateAddress.Trace, d.Head.StateAddress.Trace, "", false)
	if d.Head.Unit() != nil && (at.Path == "" || at.InBase) {
		return d.Head.UnitLocation()
	}
	return cmp.Or(at, d.Head.Location())
}

// blameUnit moves the causes that lie in unchanged files to an edit of the unit's own. No trace leads to a block or an include that is gone.
func (d *rootDiff) blameUnit(change *release.Change) {
	var files []string
	for _, side := range []*deploy.Snapshot{d.Head, d.Base} {
		if unit := side.Unit(); unit != nil {
			files = append(files, unit.Files...)
		}
	}
	i := slices.IndexFunc(files, d.Delta.Differs)
	if i < 0 || d.plan != nil {
		return
	}
	for _, effect := range change.Effects() {
		if effect.Cause.Path != "" && !d.Delta.Differs(effect.Cause.Path) {
			effect.Cause = d.Delta.FirstEdit(files[i])
		}
	}
	for field, at := range change.Causes {
		if !d.Delta.Differs(at.Path) {
			change.Causes[field] = d.Delta.FirstEdit(files[i])
		}
	}
}

func (d *rootDiff) toKeepState() string {
	if was, is := d.Base.Root.Dir, d.Head.Root.Dir; was != is {
		return fmt.Sprintf("Pin the old key in the unit's remote_state. Or move the state with `terragrunt backend migrate %s %s` while both folders exist, and acknowledge this.", was, is)
	}
	return "Restore the old key. Or move the state with `terragrunt init -migrate-state` before anything is applied, and acknowledge this."
}

// addStateChange corrects the facts of a release whose unit has, or may have, another state.
func (d *rootDiff) addStateChange(change *release.Change, before, after *instance) {
	shown := func(side *deploy.Snapshot) string { return redact.Address(side.StateAddress.Shown().Short().String()) }
	states := fmt.Sprintf("from %s to %s", shown(d.Base), shown(d.Head))
	switch {
	case !d.losesState():
		change.Doubt = cmp.Or(change.Doubt, &release.Effect{
			Outcome: release.UnknownOutcome, Cause: d.stateCause(), Remedy: "Compare what `terragrunt render` gives for both sides.",
			Detail: "The state of its unit may change " + states + ". If it does, the install fails, and the release runs on unmanaged.",
		})
	case change.Differs.Has(release.Cluster | release.StorageDriver):
	case change.Move != nil:
		*change.Move = release.Effect{
			Outcome: release.Orphaned, Cause: change.Move.Cause,
			Detail: "Its unit gets another state too, so Terraform installs a second release. The old one keeps running, and nothing manages it.",
			Remedy: "Restore the line, since Helm cannot rename or move a release. " + d.toKeepState(),
		}
	case !after.adopts():
		change.Differs |= release.Owner
		change.Handover = &release.Effect{
			Outcome: release.Fails, Cause: d.stateCause(), Remedy: d.toKeepState() + " An import block takes the release over too.",
			Summary: fmt.Sprintf("The state of release %s changes %s.", before.Model(d.Base.Root).Identity, states),
			Detail:  "The unit starts with an empty state. Its install fails because the name is in use, and the release runs on unmanaged.",
		}
		if change.Unresolved.Has(release.IdentityFields) {
			change.Handover.Assumes = "its cluster, namespace and name, which cannot be known, stay the same"
		}
	}
}

// firstIdentity groups the units that may hold the same releases.
func firstIdentity(side *deploy.Snapshot) (string, bool) {
	if !side.Root.IsUnit() || len(side.Releases) == 0 {
		return "", false
	}
	var names []string
	for _, r := range side.Releases {
		names = append(names, r.Name.Shown().String())
	}
	return slices.Min(names), true
}

// sharedIdentities rates two units by their releases. One name is enough only within one module.
func sharedIdentities(base, head *deploy.Snapshot) float64 {
	score := sharedReleases(base, head)
	was, _ := moduleOfUnit(base)
	if is, _ := moduleOfUnit(head); score < 2 && was != is || !mayShareCluster(base, head) {
		return 0
	}
	return score
}

// mayShareCluster is false for units in other stages, unless their providers name one cluster.
func mayShareCluster(base, head *deploy.Snapshot) bool {
	if len(base.Releases) == 0 || len(head.Releases) == 0 {
		return !inOtherStages(base, head)
	}
	was, is := base.Releases[0].Target, head.Releases[0].Target
	relation := (&rootDiff{Base: base, Head: head}).relateTargets(was, is)
	return relation != release.Different && (!inOtherStages(base, head) || relation == release.Same && (was.Host.Set || was.Context.Set && was.Context.Known()))
}

func moduleOfUnit(side *deploy.Snapshot) (string, bool) {
	if source := side.Source(); source != nil && side.Root.Module == "" {
		return source.Source, true
	}
	if side.Root.Module == side.Root.Dir {
		// Its files move with it.
		return "", side.Root.IsUnit()
	}
	return side.Root.Module, side.Root.IsUnit() && side.Err == nil
}

// sharedLines rates two units of one module by what they say of themselves. Other charts make other releases.
func sharedLines(base, head *deploy.Snapshot) float64 {
	diff := &rootDiff{Base: base, Head: head}
	otherCharts := len(base.Releases) > 0 && len(head.Releases) > 0 && diff.relate(base.Releases[0].Chart, head.Releases[0].Chart) == release.Different
	if score := pair.Similarity(base.UnitLines(), head.UnitLines()); score >= minSharedFiles && !otherCharts && mayShareCluster(base, head) {
		return score
	}
	return 0
}

// hasFailedRelease reports whether something that does not evaluate may have reached a release of head.
func (d *rootDiff) hasFailedRelease() bool {
	return len(d.Base.Releases) > len(d.Head.Releases) || slices.ContainsFunc(d.Head.Releases, func(r *deploy.Release) bool {
		return r.Presence == eval.Possible || slices.ContainsFunc([]deploy.Field{r.Name, r.Namespace, r.Chart, r.Target.Host, r.Target.Context, d.Head.StateAddress}, func(f deploy.Field) bool {
			return f.Text.Unreliable()
		})
	})
}

// noteUnitFailure notes a local or an input that newly fails, and that no release's identity is made from. The releases are still compared.
func (c *comparison) noteUnitFailure(d *rootDiff) {
	if len(d.Base.Releases) == 0 {
		return
	}
	err := d.Head.UnitFailure(d.Base)
	if err != nil && !slices.ContainsFunc(c.result.Failures, func(other release.Problem) bool { return other.Location == err.At }) {
		c.result.Failures = append(c.result.Failures, release.Problem{
			Tool: release.Terraform, Owner: d.Head.Root.Name(), Location: err.At, Files: d.Head.Files(), NoRelease: true, Remedy: prose.Mend,
			Message: fmt.Sprintf("Terragrunt refuses %s: %s. No release takes its identity from that.", d.Head.Root.Name(), err.Reason),
		})
	}
}
