// Package stake says what the release of a finding stands to lose.
package stake

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

// Assess returns a finding's stake, and nil where the apply deletes nothing.
// It renders the release as base has it.
func Assess(ctx context.Context, charts *chart.Renderer, base fs.FS, f *release.Finding) *release.Stake {
	if f.Before == nil || f.Effect == nil || f.Effect.Harmless && f.Outcome == release.UnknownOutcome {
		return nil
	}
	a := assessment{finding: f}
	switch f.Outcome {
	case release.Reinstalled, release.Missing, release.Uninstalled, release.UnknownOutcome:
		objects := a.objects(ctx, charts, base)
		a.addBlocking(objects)
		for _, object := range objects {
			a.addFate(object)
		}
	case release.Fails:
		if a.installsBeside() {
			a.addBlocking(a.objects(ctx, charts, base))
		}
		if a.entries == nil {
			return nil
		}
		return a.stake()
	default:
		if f.Effect.Pruned == nil {
			return nil
		}
	}
	for _, object := range f.Effect.Pruned {
		a.add(chart.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Size: object.Size}, release.Pruned)
	}
	return a.stake()
}

// CheckPolicy withdraws a native replace policy where the chart shows that the
// replacement will fail, which a parser cannot see.
func CheckPolicy(ctx context.Context, charts *chart.Renderer, base fs.FS, change *release.Change) {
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
	failed.Remedy = "Restore the value. To move the release, have the old one deleted first, as Pulumi's `deleteBeforeReplace` does."
	change.Move = &failed
}

type assessment struct {
	finding *release.Finding
	entries []entry
	// unknown holds clauses that say why entries may be incomplete.
	unknown []string
	// stateful is set once state, or something that may hold state, is touched.
	stateful bool
}

// entry is an object at stake, and what people call its kind.
type entry struct {
	release.Object
	noun string
}

// objects returns the release's content, as far as it can be had.
func (a *assessment) objects(ctx context.Context, charts *chart.Renderer, base fs.FS) []chart.Object {
	install := a.finding.Before.Install
	if install == nil {
		install = &release.Install{}
	}
	var objects []chart.Object
	if install.Objects != nil {
		objects = a.fromList(install.Objects)
	} else if install.ChartPath+install.ChartName != "" || install.Unknown == nil {
		rendering, err := charts.Render(ctx, base, install, a.finding.Before.Identity)
		if objects = rendering.Objects; err != nil {
			a.unknown = append(a.unknown, err.Error())
		}
		if rendering.Absent != nil {
			a.unknown = append(a.unknown, "the chart's dependency "+joinFew(rendering.Absent)+" is not in the repository and was not pulled")
		}
	}
	if install.Unknown != nil && (objects != nil || a.unknown == nil || install.ChartPath != "") {
		a.unknown = append(a.unknown, "not known offline: "+joinFew(install.Unknown))
	}
	return objects
}

// fromList converts the objects that a tool knows only by kind and name.
func (a *assessment) fromList(objects []release.Object) []chart.Object {
	converted := make([]chart.Object, len(objects))
	for i, object := range objects {
		converted[i] = chart.Object{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Size: object.Size}
	}
	for _, hidden := range [][2]string{{"StatefulSet", "has claims"}, {"Service", "is a LoadBalancer"}} {
		if slices.ContainsFunc(objects, func(object release.Object) bool { return object.Kind == hidden[0] }) {
			a.unknown = append(a.unknown, "the list of objects does not show whether a "+hidden[0]+" "+hidden[1])
		}
	}
	return converted
}

// installsBeside reports whether the new release is installed under another identity while the old one is there.
func (a *assessment) installsBeside() bool {
	f := a.finding
	return f.Effect.InstallsFirst && f.After != nil && f.Changed.Has(release.Namespace|release.Name) && !f.Changed.Has(release.Cluster)
}

func (a *assessment) addBlocking(objects []chart.Object) {
	for _, object := range objects {
		if a.blocks(object) {
			a.add(object, release.Blocking)
		}
	}
}

func (a *assessment) blocks(object chart.Object) bool {
	return a.installsBeside() && !object.Hook &&
		kube.Blocks(release.Object{Kind: object.Kind, Name: object.Name}, a.finding.Before.Identity, a.finding.After.Identity)
}

// addFate notes an object if it matters what becomes of it.
func (a *assessment) addFate(object chart.Object) {
	fate := a.fate(object)
	if fate == release.Stranded || fate == release.LeftBehind && !object.Hook || fate != "" && holdsState(object) {
		a.add(object, fate)
	}
	for _, template := range object.Claims {
		claim := chart.Object{
			Kind: claimKind, Namespace: object.Namespace, Name: template.Name + "-" + object.Name + "-*", Size: template.Size,
			Kept: object.Kept || !object.DeletesClaims,
		}
		a.add(claim, cmp.Or(a.fate(claim), release.LeftBehind))
	}
}

// fate returns "" for an object that the apply does not touch.
func (a *assessment) fate(object chart.Object) release.Fate {
	f, namespace := a.finding, a.namespaceOf(object)
	prunes := func(p release.Object) bool { return p.Kind == "Namespace" && p.Name == namespace }
	switch {
	case f.Effect.DeletedWith == release.Cluster || slices.ContainsFunc(f.Effect.Pruned, prunes):
		return release.Deleted
	case f.Effect.DeletedWith == release.Namespace && f.Outcome == release.Missing:
		if namespace == f.Before.Namespace.String() && !slices.ContainsFunc(f.Effect.Pruned, isNamespace) {
			return release.Deleted
		}
		return ""
	case object.Kept:
		return release.LeftBehind
	case f.Effect.Strands && object.Namespace == "" && namespace != "":
		return release.Stranded
	default:
		return release.Deleted
	}
}

func isNamespace(object release.Object) bool { return object.Kind == "Namespace" }

func (a *assessment) namespaceOf(object chart.Object) string {
	if kube.ClusterScoped(object.Kind) {
		return ""
	}
	return cmp.Or(object.Namespace, a.finding.Before.Namespace.String())
}

func (a *assessment) add(object chart.Object, fate release.Fate) {
	a.stateful = a.stateful || holdsState(object) || fate == release.Blocking
	a.entries = append(a.entries, entry{
		release.Object{Kind: object.Kind, Namespace: a.namespaceOf(object), Name: object.Name, Size: object.Size, Fate: fate},
		noun(object),
	})
}

func (a *assessment) stake() *release.Stake {
	slices.SortStableFunc(a.entries, func(x, y entry) int {
		return cmp.Or(cmp.Compare(fateRank(x.Fate), fateRank(y.Fate)), cmp.Compare(kindRank(x.Kind), kindRank(y.Kind)))
	})
	stake := &release.Stake{Unknown: strings.Join(a.unknown, "; ")}
	stake.Stateless = !a.stateful && a.unknown == nil && a.finding.Outcome != release.Orphaned
	for _, e := range a.entries {
		stake.Objects = append(stake.Objects, e.Object)
	}
	stake.Summary = summarize(a.entries, stake)
	return stake
}
