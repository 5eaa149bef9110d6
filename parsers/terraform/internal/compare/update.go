package compare

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// staysInPlace reports whether the apply leaves a release installed as it is, or upgrades it.
func staysInPlace(p releasePair, change *release.Change) bool {
	if p.Before == nil || p.After == nil || p.After.planned != nil && p.After.planned.Does("create") {
		return false
	}
	if cmp.Or(change.BadImport, change.Move, change.Doubt, change.Handover, change.NamespaceLoss, change.Replacement) != nil {
		return false
	}
	if p.Before.diff != p.After.diff {
		return true
	}
	_, clusterLost := p.After.diff.clusterLoss(p.Before, p.After)
	return !clusterLost
}

// updates returns the upgrades of a root. It must run after [releaseChanges].
func (c *comparison) updates(d *rootDiff) []release.Update {
	var updates []release.Update
	for _, p := range d.staying {
		// As with any other effect, an example's call says nothing about the module's users.
		if d.plan == nil && d.Head.Root.Example && len(p.After.Address) > 1 {
			continue
		}
		if update, differs := c.update(p.Before, p.After); differs {
			update.PairedBy = p.By
			updates = append(updates, update)
		}
	}
	return updates
}

func (c *comparison) update(before, after *instance) (update release.Update, differs bool) {
	old, now := before.side().Inputs(before.Release), slices.Clone(after.side().Inputs(after.Release))
	if old == nil || now == nil || after.Lifecycle.Ignores("all") {
		return update, false
	}
	for i := range now {
		if after.keeps(now[i].Argument) {
			now[i] = old[i]
		} else if update.Unread == "" {
			update.Unread = unreadInput(before, after, &old[i], &now[i])
		}
	}
	was, is := before.side().Install(old), after.side().Install(now)
	otherChart := source.Unversioned(was.ChartPath) != source.Unversioned(is.ChartPath) || is.ChartPath == "" && old.Reference() != now.Reference()
	// What is unknown has been compared by its value, and its name follows a moved block.
	otherValues := !install.Equal(&release.Install{Values: was.Values}, &release.Install{Values: is.Values})
	edited := c.installs.ChartEdited(was, is)
	if !otherChart && !otherValues && !edited && update.Unread == "" {
		return update, false
	}
	if !otherChart && !otherValues && update.Unread == "" && !c.plansUpgrade(before, after, was.ChartPath, is.ChartPath) {
		update.Deferred = "Terraform plans nothing for an edit of a local chart that keeps its version, so this waits for the release's next upgrade."
	}
	update.ReusesValues, update.Assumes = now.ReusesValues() && old.GiveValues(), after.assumes()
	if (otherChart || edited) && now.ReusesChartDefaults() {
		update.Assumes = cmp.Or(update.Assumes, "this does not come from the chart's new default values, which reuse_values keeps out")
	}
	update.Before, update.After = before.withInstall(was, old), after.withInstall(is, now)
	return update, true
}

// keeps reports whether an argument of a release of head keeps the value that the state has.
func (inst *instance) keeps(argument string) bool {
	return inst.Lifecycle.Ignores(argument) || inst.planned != nil && inst.planned.Does("no-op")
}

// unreadInput names a part of an input that changes, and is unknown or secret.
func unreadInput(before, after *instance, old, now *deploy.Input) string {
	for _, input := range []*deploy.Input{now, old} {
		if input.Err.IsLimit() {
			return input.Hidden[len(input.Hidden)-1].What
		}
	}
	type part struct {
		place string
		value release.Value
	}
	surplus := map[part]int{}
	partOf := func(inst *instance, hidden deploy.Hidden) part {
		return part{hidden.Place, inst.diff.comparable(hidden.Field, inst.inBase)}
	}
	for _, hidden := range old.Hidden {
		surplus[partOf(before, hidden)]++
	}
	for _, hidden := range now.Hidden {
		key := partOf(after, hidden)
		if surplus[key]--; surplus[key] < 0 {
			return hidden.What
		}
	}
	if i := slices.IndexFunc(old.Hidden, func(hidden deploy.Hidden) bool { return surplus[partOf(before, hidden)] > 0 }); i >= 0 {
		return old.Hidden[i].What
	}
	return ""
}

// plansUpgrade reports whether the provider upgrades a release whose local chart is
// edited. It sees only the chart's version, and then upgrades for any argument.
func (c *comparison) plansUpgrade(before, after *instance, was, is string) bool {
	if after.planned != nil {
		return after.planned.Does("update")
	}
	version := func(tree fs.FS, chart string) string {
		data, _ := fs.ReadFile(tree, path.Join(chart, "Chart.yaml"))
		return manifest.Parse(data).First().Text("version")
	}
	// With upgrade_install and no version, it plans the one that is installed.
	followsChart := !after.UpgradeInstall || after.side().Argument(after.Instance, "version").Set
	if followsChart && !after.keeps("version") && version(c.trees.Base, was) != version(c.trees.Head, is) || after.imported() != nil || after.side().PlansManifests(after.Target) {
		return true
	}
	old, now := before.side().Arguments(before.Instance), after.side().Arguments(after.Instance)
	return slices.ContainsFunc(pair.Keys(old, now), func(name string) bool {
		changes := before.diff.comparable(old[name], true) != after.diff.comparable(now[name], false) || now[name].Text.Unreliable()
		return changes && !after.keeps(name)
	})
}

// assumes names what must hold for a release of head to be deployed as it was evaluated.
func (inst *instance) assumes() string {
	switch root := inst.side().Root; {
	case inst.diff.plan != nil || inst.diff.Assumes != "":
		return inst.diff.Assumes
	case inst.Presence == eval.Disabled:
		return "a user of this module turns the release on, and keeps the other defaults"
	case inst.Presence == eval.Possible:
		return mayExist(&inst.Resource)
	case root.Library && len(root.VarFiles) == 0:
		return "a user of this module keeps its defaults"
	default:
		return ""
	}
}

// withInstall returns one side of an update.
func (inst *instance) withInstall(with *release.Install, inputs deploy.Inputs) *release.Release {
	model, chain := inst.model(nil), inst.Chain()
	ranges := append([]hcl.Range{inst.Instance.Block.Range()}, inputs.Ranges()...)
	// A call that no longer passes an argument is in no trace.
	for _, call := range slices.Backward(chain[:len(chain)-1]) {
		ranges = append(ranges, call.Block.Range())
	}
	with.Bump = inst.diff.bumpAbove(inst.Address)
	for _, at := range ranges {
		lines := release.Lines{Path: at.Filename, First: at.Start.Line, Last: at.End.Line}
		if isWholeFile(at) {
			lines = release.Lines{Path: at.Filename}
		}
		covers := func(wider release.Lines) bool {
			return wider.Path == lines.Path && (wider.Last == 0 || lines.Last > 0 && wider.First <= lines.First && lines.Last <= wider.Last)
		}
		if at.Filename != "" && !slices.ContainsFunc(with.Sources, covers) {
			with.Sources, model.Files = append(with.Sources, lines), append(model.Files, at.Filename)
		}
	}
	if with.ChartPath != "" && !source.IsFetched(with.ChartPath) {
		model.Files = append(model.Files, with.ChartPath)
	}
	slices.Sort(model.Files)
	model.Install, model.Files = with, slices.Compact(model.Files)
	return model
}
