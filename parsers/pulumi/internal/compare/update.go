package compare

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// stays reports whether a release is upgraded in place, if at all.
func stays(change *release.Change, p pair.Pair[*releaseState]) bool {
	return p.Before != nil && p.After != nil && p.After.step.Op != plan.Replace && (change.Move == nil || change.Move.Harmless) &&
		cmp.Or(change.BadImport, change.Handover, change.ClusterLoss, change.NamespaceLoss) == nil
}

// updates returns the upgrades of the releases that stay. It follows [stackDiff.changes].
func (c *comparison) updates(s *stackDiff, project projectPair) []release.Update {
	if !c.trees.WantUpdates {
		return nil
	}
	var updates []release.Update
	for _, p := range s.staying {
		old, now := p.Before.Helm, p.After.Helm
		before, after := old.Install, now.Install
		if s.previewed {
			before, after = deploy.WithLocalChart(cmp.Or(project.base, project.head), before), deploy.WithLocalChart(project.subject(), after)
		}
		update := release.Update{PairedBy: p.By, Assumes: s.Assumes, Unread: plan.ChangedUnknown(old, now), ReusesValues: reusesValues(old, now)}
		if lists(p.Before.State) && lists(p.After.State) && (!c.renders(&before) || !c.renders(&after)) {
			before, after = *p.Before.Install, *p.After.Install
			update.Unread, update.ReusesValues = "", false
		}
		if update.Unread == "" && !c.installs.Differs(&before, &after) {
			continue
		}
		if update.Unread == "" && install.Equal(&before, &after) && c.waits(s, p.After.step, after.ChartPath) {
			update.Deferred = "Pulumi plans nothing for an edit of a chart that keeps its version, so this comes with the release's next upgrade."
		}
		if version := chartVersion(c.trees.Base, before.ChartPath); s.previewed && version != "" && before.Version != "" && version != before.Version {
			update.Assumes = "the deployed chart is like base's, although their versions differ"
		}
		update.Assumes = cmp.Or(update.Assumes, now.Assumes)
		before.Sources, after.Sources = s.sources(p.Before.State, true), s.sources(p.After.State, false)
		update.Before, update.After = s.Model(p.Before.State, true), s.Model(p.After.State, false)
		update.Before.Install, update.After.Install = &before, &after
		updates = append(updates, update)
	}
	return updates
}

func lists(state *plan.State) bool { return state.Install != nil && state.Install.Objects != nil }

// renders reports whether a chart and all its values can be had.
func (c *comparison) renders(of *release.Install) bool {
	return of.Unknown == nil && (of.ChartPath != "" || c.trees.PullsCharts && of.Repository != "")
}

// reusesValues mirrors Helm, which also keeps the old values when it is given none.
func reusesValues(old, now *plan.Helm) bool {
	return !now.ResetValues && (now.ReuseValues || !hasValues(now) && hasValues(old))
}

func hasValues(h *plan.Helm) bool {
	return h.UnknownValues || slices.ContainsFunc(h.Install.Values, func(layer release.Values) bool {
		top := manifest.Parse(layer.YAML).First()
		return top.Exists() && len(top.Content) > 0
	})
}

// waits reports whether the edit of a local chart starts no upgrade. The provider
// compares only the chart's version, but for 4.3.0 to 4.5.4, which compare its rendering.
func (c *comparison) waits(s *stackDiff, step *plan.Step, chart string) bool {
	if step.Op != plan.Same || s.previewed {
		return step.Op == plan.Same
	}
	provider, version := s.provider(step.New, false), chartVersion(c.trees.Head, chart)
	comparesRendering := provider != nil && !provider.OlderThan("4.3.0") && provider.OlderThan("4.5.5")
	return !comparesRendering && version != "" && version == chartVersion(c.trees.Base, chart)
}

// chartVersion returns the version of a chart that is a folder of the tree, or "".
func chartVersion(tree fs.FS, chart string) string {
	if chart == "" {
		return ""
	}
	data, _ := fs.ReadFile(tree, path.Join(chart, "Chart.yaml"))
	return manifest.Parse(data).First().Text("version")
}
