// Package upgrade says what Helm's upgrade does to the objects of a release that stays.
package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// Request is the two sides of a check, and the means to render their charts.
type Request struct {
	Base, Head *gittree.Tree
	Delta      *source.Delta
	Charts     *chart.Renderer
	// Pulls is set when Charts may pull.
	Pulls bool
	// SkipsImages is set when no chart is pulled for an upgrade that only changes images.
	SkipsImages bool
}

// judge holds what the updates of one check share.
type judge struct {
	Request
	ctx        context.Context
	comparison *release.Comparison
	lines      *cause.Finder
	// notRendered holds the declarations whose chart, or a part of it, was not at hand.
	notRendered map[release.Location]bool
}

// Judge adds what the comparison's updates turn out to do: changes, failures, edits that
// could not be judged, and the count of those whose chart is not at hand.
func Judge(ctx context.Context, request Request, comparison *release.Comparison) {
	j := &judge{
		Request: request, ctx: ctx, comparison: comparison,
		lines: cause.NewFinder(request.Delta, request.Head, cause.Syntax{}), notRendered: map[release.Location]bool{},
	}
	upgrades := make([]*upgrade, len(comparison.Updates))
	var pulls sync.WaitGroup
	for i := range upgrades {
		u := j.newUpgrade(&comparison.Updates[i])
		if upgrades[i] = u; j.Pulls && !u.skipped() && u.base.Install.Objects == nil {
			pulls.Go(func() { j.Charts.Prefetch(ctx, u.base.Install, u.head.Install) })
		}
	}
	pulls.Wait()
	for _, u := range upgrades {
		u.run()
	}
	comparison.SkippedUpdates += len(j.notRendered)
}

// upgrade is one update.
type upgrade struct {
	*judge
	*release.Update
	base, head chart.Side
}

func (j *judge) newUpgrade(update *release.Update) *upgrade {
	after := *update.After.Install
	if update.ReusesValues {
		after.Values, after.Unknown = slices.Concat(update.Before.Install.Values, after.Values), slices.Concat(update.Before.Install.Unknown, after.Unknown)
	}
	return &upgrade{j, update, chart.Side{Tree: j.Base, Install: update.Before.Install}, chart.Side{Tree: j.Head, Install: &after}}
}

func (u *upgrade) run() {
	if u.base.Install.Objects != nil && u.head.Install.Objects != nil {
		base, head := u.manifest(chart.Listed(u.base.Install.Objects)), u.manifest(chart.Listed(u.head.Install.Objects))
		if harms := compare(base, head); harms != nil {
			u.report(harms, nil, u.firstEdit(), "it is not marked to be kept, which a list of objects does not show")
		}
		return
	}
	if u.Unread != "" && u.head.Install.ChartPath+u.head.Install.ChartName == "" {
		// No flag would get this chart.
		u.judgeByConvention()
		u.cannotRead()
		return
	}
	if u.skipped() {
		u.notRendered[u.declaration()] = true
		return
	}
	before, err := u.render(u.base, chart.Options{})
	if err != nil {
		u.notJudged("In base", before, err)
		return
	}
	after, err := u.renderUpgrade(u.head, false)
	if err != nil {
		u.headFails(before, after, err)
		return
	}
	if before.Absent != nil || after.Absent != nil {
		u.lacksDependency(slices.Concat(before.Absent, after.Absent))
	}
	base, head := u.manifest(before.Objects), u.manifest(after.Objects)
	harms := u.withoutGuesses(u.withoutUnstable(compare(base, head), head), before, after)
	switch {
	case len(harms) > 0 && harms[0].effect != undecided:
		at := u.cause(func(undone chart.Side) bool {
			rendering, err := u.renderUpgrade(undone, false)
			return err == nil && !slices.ContainsFunc(compare(base, u.manifest(rendering.Objects)), harms[0].sameAs)
		})
		u.report(harms, uninstalled(base, head), at, u.assumption(before, after))
	case len(harms) > 0:
		u.unread(harms[0].reason+". That is rejected, unless the live object has the new value already.", "Make sure that it does.", false)
	case u.Unread != "":
		u.cannotRead()
	}
}

// declaration is where the release is written, here or in another repository.
func (u *upgrade) declaration() release.Location { return cmp.Or(u.After.Remote, u.After.Declared) }

// skipped reports whether the upgrade only changes images, and its chart is not pulled for that.
func (u *upgrade) skipped() bool {
	if !u.SkipsImages || u.head.Install.ChartPath != "" {
		return false
	}
	was, is := *u.base.Install, *u.head.Install
	was.Values, is.Values = nil, nil
	base, head := u.values()
	differences := base.Differences(head)
	return u.Unread == "" && install.Equal(&was, &is) && len(differences) > 0 &&
		!slices.ContainsFunc(differences, func(at chart.Path) bool { return !kube.NamesImage(at.Keys()) })
}

func (u *upgrade) cannotRead() {
	u.unread("What changes in "+u.Unread+" cannot be read.", "Make sure that it renames no object.", false)
}

// sameAs leaves out the reason, which holds the new value.
func (h harm) sameAs(other harm) bool {
	h.reason, other.reason = "", ""
	return h == other
}

func (u *upgrade) manifest(objects []chart.Object) *manifest {
	m := newManifest(objects, u.Before.Namespace.String())
	m.prunesFirst = u.base.Install.Templated
	for _, object := range m.objects {
		object.Kept = object.Kept || u.KeepsDropped
	}
	return m
}

func (u *upgrade) render(side chart.Side, options chart.Options) (chart.Rendering, error) {
	return u.Charts.RenderExactly(u.ctx, chart.Request{Side: side, ID: u.Before.Identity, Options: options})
}

// renderUpgrade renders head, or a variant of it, at a later revision than any of base.
func (u *upgrade) renderUpgrade(side chart.Side, allAPIs bool) (chart.Rendering, error) {
	return u.renderLater(chart.Request{Side: side, Live: &u.base, Options: chart.Options{Upgrades: 2, AllAPIs: allAPIs}})
}

// renderLater falls back on an install for the charts that refuse an upgrade when they do not find their Secrets.
func (u *upgrade) renderLater(request chart.Request) (chart.Rendering, error) {
	request.ID, request.AsUpgrade = u.Before.Identity, true
	rendering, err := u.Charts.RenderExactly(u.ctx, request)
	if err != nil && rendering.NotFound != nil {
		request.AsUpgrade = false
		return u.Charts.RenderExactly(u.ctx, request)
	}
	return rendering, err
}

// withoutUnstable drops what a second rendering of base does not show too: whatever
// is random, or follows the clock or the revision.
func (u *upgrade) withoutUnstable(harms []harm, head *manifest) []harm {
	if harms == nil {
		return nil
	}
	again, err := u.renderLater(chart.Request{Side: u.base, Options: chart.Options{Upgrades: 1}})
	if err != nil {
		return harms
	}
	confirmed := compare(u.manifest(again.Objects), head)
	return slices.DeleteFunc(harms, func(h harm) bool { return !slices.Contains(confirmed, h) })
}

// withoutGuesses leaves undecided what does not happen in a cluster with all the APIs that the chart asks for.
func (u *upgrade) withoutGuesses(harms []harm, before, after chart.Rendering) []harm {
	if len(harms) == 0 || !before.LacksAPI && !after.LacksAPI {
		return harms
	}
	before, errBefore := u.render(u.base, chart.Options{AllAPIs: true})
	after, errAfter := u.renderUpgrade(u.head, true)
	if errBefore != nil || errAfter != nil {
		return harms
	}
	confirmed, first := compare(u.manifest(before.Objects), u.manifest(after.Objects)), harms[0].object
	if harms = slices.DeleteFunc(harms, func(h harm) bool { return !slices.ContainsFunc(confirmed, h.sameAs) }); len(harms) == 0 {
		u.unread(fmt.Sprintf("What becomes of %s %s depends on the APIs that the cluster has.", first.Kind, first.Name),
			"Make sure that the cluster has those that the chart asks .Capabilities for.", false)
	}
	return harms
}

// assumption names the first thing that the renderings may have wrong, or is "".
func (u *upgrade) assumption(before, after chart.Rendering) string {
	_, nameKnown := u.Before.Name.Text()
	_, namespaceKnown := u.Before.Namespace.Text()
	// A new Secret or ConfigMap is the chart's own, and so not there yet.
	newLookup := slices.IndexFunc(after.NotFound, func(object string) bool {
		return !slices.Contains(before.NotFound, object) && !strings.HasPrefix(object, "Secret ") && !strings.HasPrefix(object, "ConfigMap ")
	})
	switch unknown := u.unknownValues(); {
	case unknown != nil:
		return "what is not known offline makes no difference: " + unknown[0]
	case !nameKnown:
		return "the release's name, which is not known, makes no difference"
	case !namespaceKnown && slices.ContainsFunc(slices.Concat(before.Objects, after.Objects), u.dependsOnNamespace):
		return "the release's namespace, which is not known, makes no difference"
	case after.Absent != nil && !slices.Equal(before.Absent, after.Absent):
		return "the dependency " + after.Absent[0] + ", which was not rendered, does not take its place"
	case newLookup >= 0:
		return "the chart's lookup of " + after.NotFound[newLookup] + " finds nothing"
	case u.ReusesValues && u.chartChanges():
		return "the old chart's defaults, which are reused too, make no difference"
	default:
		return ""
	}
}

// dependsOnNamespace reports whether the release's namespace decides which object this is on the other side.
func (u *upgrade) dependsOnNamespace(object chart.Object) bool {
	namespace := u.Before.Namespace.String()
	return object.Namespace != "" && object.Namespace != namespace || strings.Contains(object.Name, namespace)
}

func (u *upgrade) unknownValues() []string {
	return slices.Concat(u.base.Install.Unknown, u.head.Install.Unknown)
}
