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

// renamedRule has an unknown outcome, and yet uninstalls nothing.
const renamedRule = "resources-renamed"

// Assess returns a finding's stake, and nil where the apply deletes nothing.
// It renders the release as base has it.
func Assess(ctx context.Context, charts *chart.Renderer, base fs.FS, f *release.Finding) *release.Stake {
	if f.Before == nil || f.Effect == nil || f.Outcome == release.UnknownOutcome && (f.Effect.Harmless || f.Rule == renamedRule) {
		return nil
	}
	a := assessment{finding: f}
	switch f.Outcome {
	case release.Reinstalled, release.Missing, release.Uninstalled, release.UnknownOutcome:
		objects := a.asTemplated(ctx, charts, base, a.objects(ctx, charts, base))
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
		if f.Effect.Pruned == nil && f.Effect.Dropped == nil {
			return nil
		}
	}
	for _, object := range chart.Listed(f.Effect.Pruned) {
		a.add(object, release.Pruned)
	}
	for i, object := range chart.Listed(f.Effect.Dropped) {
		a.add(object, f.Effect.Dropped[i].Fate)
	}
	return a.stake()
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
		// A hook that is deleted on success is not there to lose.
		if objects = slices.DeleteFunc(slices.Clone(rendering.Objects), func(o chart.Object) bool { return o.Transient }); err != nil {
			a.unknown = append(a.unknown, err.Error())
		}
		if rendering.Absent != nil {
			a.unknown = append(a.unknown, "the chart's dependency "+joinFew(rendering.Absent)+" is not in the repository and was not pulled")
		}
	}
	if install.Unknown != nil && (objects != nil || a.unknown == nil || install.ChartPath != "") {
		a.unknown = append(a.unknown, "the objects depend on "+joinFew(install.Unknown))
	}
	return objects
}

// asTemplated returns the objects of a templated release that its tool takes away, each marked by what keeps it there.
func (a *assessment) asTemplated(ctx context.Context, charts *chart.Renderer, base fs.FS, objects []chart.Object) []chart.Object {
	f := a.finding
	switch {
	case f.Before.Install == nil || !f.Before.Install.Templated || f.Effect.DeletedWith != 0:
	case !f.Effect.ByPrune:
		for i := range objects {
			objects[i].Kept = objects[i].Spared
		}
	case f.Effect.Successors != nil:
		// What the Application goes on applying under the same name is not pruned.
		return a.without(objects, f.Effect.Successors)
	case f.After != nil && f.Before.Identity != f.After.Identity && !f.Changed.Has(release.Owner) && objects != nil:
		// What the chart names alike under the new identity stays with its Application.
		next, _ := charts.Render(ctx, base, f.Before.Install, f.After.Identity)
		var stays []release.Object
		for _, object := range next.Objects {
			stays = append(stays, release.Object{Kind: object.Kind, Namespace: object.NamespaceIn(f.After.Namespace.String()), Name: object.Name})
		}
		return a.without(objects, stays)
	}
	return objects
}

func (a *assessment) without(objects []chart.Object, others []release.Object) []chart.Object {
	isOther := map[release.Object]bool{}
	for _, other := range others {
		isOther[other] = true
	}
	return slices.DeleteFunc(objects, func(object chart.Object) bool {
		return isOther[release.Object{Kind: object.Kind, Namespace: a.namespaceOf(object), Name: object.Name}]
	})
}

// fromList converts the objects that a tool knows only by kind and name.
func (a *assessment) fromList(objects []release.Object) []chart.Object {
	for _, hidden := range [][2]string{{"StatefulSet", "has PVCs"}, {"Service", "is a LoadBalancer"}} {
		if slices.ContainsFunc(objects, func(object release.Object) bool { return object.Kind == hidden[0] }) {
			a.unknown = append(a.unknown, "the list of objects does not show whether a "+hidden[0]+" "+hidden[1])
		}
	}
	return chart.Listed(objects)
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
		claim := object.ClaimOf(template)
		a.add(claim, cmp.Or(a.fate(claim), release.LeftBehind))
	}
}

// fate returns "" for an object that the apply does not touch.
func (a *assessment) fate(object chart.Object) release.Fate {
	f, namespace := a.finding, a.namespaceOf(object)
	prunes := func(p release.Object) bool { return isNamespace(p) && p.Name == namespace }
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

func isNamespace(object release.Object) bool { return object.Kind == kube.Namespace }

func (a *assessment) namespaceOf(object chart.Object) string {
	return object.NamespaceIn(a.finding.Before.Namespace.String())
}

func (a *assessment) add(object chart.Object, fate release.Fate) {
	a.stateful = a.stateful || holdsState(object) || fate == release.Blocking
	object.Namespace = a.namespaceOf(object)
	a.entries = append(a.entries, entry{object.Model(fate), noun(object)})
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
	stake.LacksChart = stake.Unknown == chart.ErrRemote.Error()
	summarize(a.entries, stake)
	return stake
}
