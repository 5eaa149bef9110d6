package stake

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// AddFacts completes a change with what only the chart of its release can tell.
func AddFacts(ctx context.Context, charts *chart.Renderer, base fs.FS, change *release.Change) {
	checkPolicy(ctx, charts, base, change)
	for _, fact := range []**release.Effect{&change.Removal, &change.ChartSwap} {
		if *fact == nil || change.Before == nil {
			continue
		}
		// Parsers may keep their effects for later checks.
		effect := **fact
		stake := Assess(ctx, charts, base, &release.Finding{Before: change.Before, After: change.After, Effect: &effect, Outcome: effect.Outcome})
		if *fact = &effect; stake != nil {
			weigh(&effect, stake, change.Before.Install)
		}
	}
	if removal := change.Removal; removal != nil && removal.Outcome == release.Uninstalled && removal.Successors != nil && !removal.ByPrune {
		change.Handover = handOverToManifests(ctx, charts, base, change)
	}
}

// weigh marks an effect that is known to lose data. A Namespace has contents unless its release is stateless.
func weigh(effect *release.Effect, stake *release.Stake, install *release.Install) {
	var pruned, deleted bool
	for _, object := range stake.Objects {
		holdsData := object.Kind == kube.Claim || object.Kind == kube.CRD || isNamespace(object) && (stake.Unknown != "" || len(stake.Objects) > 1)
		pruned, deleted = pruned || holdsData && object.Fate == release.Pruned, deleted || holdsData && object.Fate == release.Deleted
	}
	effect.LosesData = pruned || deleted
	if deleted && !pruned && install != nil && install.Unknown != nil {
		effect.Assumes = cmp.Or(effect.Assumes, "what is not known offline makes no difference: "+install.Unknown[0])
	}
}

// handOverToManifests returns the effect of an uninstall that deletes what head applies under the same names, or nil.
func handOverToManifests(ctx context.Context, charts *chart.Renderer, base fs.FS, change *release.Change) *release.Effect {
	r, effect := change.Before, *change.Removal
	a := assessment{finding: &release.Finding{Before: r}}
	objects := a.objects(ctx, charts, base)
	isOwn := func(successor release.Object) bool {
		return slices.ContainsFunc(objects, func(own chart.Object) bool {
			return !own.Kept && own.Kind == successor.Kind && own.Name == successor.Name && a.namespaceOf(own) == successor.Namespace
		})
	}
	if objects == nil {
		effect.Assumes = cmp.Or(effect.Assumes, "the chart, which is not at hand, names it after the release")
		isOwn = func(successor release.Object) bool {
			named := successor.Name == r.Name.String() || successor.Name == r.Name.String()+"-"+r.Chart.String()
			return named && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", kube.Claim}, successor.Kind)
		}
	}
	i := slices.IndexFunc(effect.Successors, isOwn)
	if i < 0 {
		return nil
	}
	effect.Outcome = release.Missing
	effect.Detail = fmt.Sprintf("Head applies %s %s as a plain manifest. The uninstall deletes by name what was just applied.", effect.Successors[i].Kind, effect.Successors[i].Name)
	effect.Remedy = r.Custody.ToForget
	return &effect
}

// checkPolicy withdraws a native replace policy where the chart shows that the
// replacement will fail, which a parser cannot see.
func checkPolicy(ctx context.Context, charts *chart.Renderer, base fs.FS, change *release.Change) {
	move := change.Move
	if move == nil || move.Policy == "" || !move.InstallsFirst {
		return
	}
	failure := &release.Finding{Before: change.Before, After: change.After, Changed: change.Differs, Effect: move, Outcome: release.Fails}
	if Assess(ctx, charts, base, failure) == nil {
		return
	}
	failed := *move
	failed.Outcome, failed.Policy = release.Fails, ""
	failed.Detail = "The new release is installed while the old one owns cluster-scoped objects, and Helm refuses that."
	failed.Remedy = "Restore the line. To move the release, have the old one deleted first, as Pulumi's `deleteBeforeReplace` does."
	change.Move = &failed
}
