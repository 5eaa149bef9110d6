package compare

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/subst"
	"github.com/helmguard/helmguard/release"
)

const (
	reviewRemedy = "Check by hand that each HelmRelease there keeps its name and namespace, and is still applied."
	limitRemedy  = "Make that smaller, or give it a Kustomization of its own."
)

type reported struct {
	at   release.Location
	text string
}

// report takes an edit once, however many clusters and units share it.
func (c *comparer) report(edit release.Unread) {
	edit.Tool = release.Flux
	if key := (reported{edit.Location, edit.Edit + edit.Limit}); !c.reported[key] {
		c.reported[key], c.result.Unread = true, append(c.result.Unread, edit)
	}
}

// reportUnseen names the edits to what a cluster applies and cannot read.
func (d *diff) reportUnseen() {
	unseen := func(c, other *deploy.Cluster) []*deploy.Unseen {
		if c == nil {
			return nil
		}
		return slices.DeleteFunc(c.Unseen(), func(u *deploy.Unseen) bool { return failsIn(u.Unit, other) })
	}
	type key struct {
		unit deploy.Ref
		text string
	}
	type step = pair.Criterion[*deploy.Unseen, key]
	for _, p := range pair.Match(unseen(d.base, d.head), unseen(d.head, d.base),
		step{Key: func(u *deploy.Unseen) (key, bool) {
			return key{u.Unit.ID, fmt.Sprint(u.Key, u.Version, u.State, u.At.Path)}, true
		}},
		step{Key: func(u *deploy.Unseen) (key, bool) { return key{u.Unit.ID, u.Key + u.Version + u.State}, true }},
		step{Key: func(u *deploy.Unseen) (key, bool) { return key{u.Unit.ID, u.Key}, true }},
	) {
		switch {
		case p.Before != nil && p.After != nil:
			d.compareUnseen(p.Before, p.After)
		case p.After != nil && p.After.Content:
			d.reportOn(p.After, "", " is added", placeOf(p.After))
		case p.After == nil && p.Before.Content && p.Before.Object != nil:
			d.reportOn(p.Before, "", " is removed", d.locator().Removal(p.Before.Object, d.base))
		case p.After == nil && p.Before.Content:
			d.reportOn(p.Before, "", " is removed", d.locator().Delta().InHead(p.Before.At))
		}
	}
}

func placeOf(u *deploy.Unseen) release.Location {
	if u.Object != nil {
		return u.Object.Place()
	}
	return u.At
}

func (d *diff) reportOn(u *deploy.Unseen, prefix, suffix string, at release.Location) {
	d.report(release.Unread{
		Owner: u.Unit.Owner(), Edit: prefix + subst.Show(u.Name) + suffix, Reason: u.Reason, Remedy: reviewRemedy, Location: at, Files: []string{placeOf(u).Path},
	})
}

func (d *diff) compareUnseen(before, after *deploy.Unseen) {
	place := func(key, was, is string) release.Location {
		return cmp.Or(d.locator().Setting(before, after, d.base.Fleet, d.head.Fleet, key, [2]string{was, is}), placeOf(after))
	}
	if before.Version != after.Version || before.State != after.State {
		at := after.At
		if submodule := source.SubmoduleOf(d.trees.Head, after.Name); submodule != "" {
			at = release.Location{Path: submodule}
		} else if at.Line == 0 {
			at = place("url", before.Version, after.Version)
		}
		suffix := " changes"
		if before.Version != after.Version {
			suffix = fmt.Sprintf(" %s -> %s", cmp.Or(before.Version, "unpinned"), cmp.Or(after.Version, "unpinned"))
		}
		d.reportOn(after, "", suffix, at)
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.Settings)), maps.Keys(after.Settings))
	slices.Sort(keys)
	// A variable's value may be a secret, so only names are given.
	keys = slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return before.Settings[key] == after.Settings[key] })
	// The remote bases of one build share their settings, so the first stands for all.
	if len(keys) > 0 && !d.settingsReported[after.Unit] {
		d.settingsReported[after.Unit] = true
		was, is := strings.Trim(before.Settings[keys[0]], `"`), strings.Trim(after.Settings[keys[0]], `"`)
		d.reportOn(after, strings.Join(keys, ", ")+" of ", "", place(keys[0], was, is))
	}
}

// reportOpaqueBuilds covers the units whose own files need content that cannot be read.
func (d *diff) reportOpaqueBuilds() {
	for i := 0; d.head != nil && i < len(d.head.Units); i++ {
		unit := d.head.Units[i]
		if was := d.inBase(unit); unit.Opaque != "" && unit.Plan != nil && unit.Plan.Err == nil && was != nil && was.Opaque != "" {
			d.unjudged(was, unit, &kustomize.Error{At: release.Location{Path: unit.Plan.Dir}, Reason: unit.Opaque})
		}
	}
}

// unjudged names an edit that feeds a unit which does not build. One side may be nil.
func (d *diff) unjudged(was, is *deploy.Unit, fault *kustomize.Error) {
	unit := cmp.Or(is, was)
	files, holds := d.filesUnder(was, is)
	if !fault.Limit && !holds.Has(discover.Release|discover.Kustomization|discover.Template) {
		return
	}
	edit := release.Unread{
		Owner: unit.Owner(), Remedy: "Mend that file.", Files: slices.Sorted(maps.Keys(files)),
		Reason: fmt.Sprintf("It feeds %s, which does not build: in %s, %s.", unit, fault.At.Path, fault.Reason),
	}
	if fault.Limit {
		edit.Limit, edit.Remedy = fault.At.Path, limitRemedy
		edit.Reason = fmt.Sprintf("It feeds %s, which is past a limit of helmguard: in %s, %s.", unit, fault.At.Path, fault.Reason)
	}
	// What the Kustomizations of a broken build would apply looks as if nothing reached it.
	hides := holds.Has(discover.Kustomization | discover.Template | discover.TooLarge)
	i := slices.IndexFunc(d.changed, func(name string) bool {
		return (files[name] || hides && !d.reached()[name] && d.mayBeApplied(name)) && d.judge.Bears(name)
	})
	switch {
	case i >= 0:
		edit.Edit, edit.Location = d.changed[i], d.locator().Delta().FirstEdit(d.changed[i])
	case was != nil && is != nil && was.Spec.Flow() == is.Spec.Flow() && was.SameVariables(is):
		return
	case is != nil && is.Object != nil:
		edit.Edit, edit.Location = is.String(), is.Object.Place()
	case was != nil && was.Object != nil:
		edit.Edit, edit.Location = was.String(), d.locator().Removal(was.Object, d.base)
	default:
		edit.Edit, edit.Location = unit.String(), d.locator().Delta().InHead(fault.At)
	}
	d.report(edit)
}

// filesUnder returns the files that are known to feed the two sides of a unit, and what they may hold.
func (d *diff) filesUnder(was, is *deploy.Unit) (map[string]bool, *discover.Facts) {
	files, holds := map[string]bool{}, &discover.Facts{}
	for i, c := range []*deploy.Cluster{d.base, d.head} {
		top := []*deploy.Unit{was, is}[i]
		for n := 0; top != nil && n < len(c.Units); n++ {
			unit := c.Units[n]
			switch {
			case unit != top && unit.Failure() != top:
			case unit.Plan == nil:
				holds.Marks |= discover.Kustomization
			default:
				unit.Plan.Paths(func(name string) { files[name], holds.Marks = true, holds.Marks|c.Fleet.Survey(name).Marks })
				if at := unit.Plan.Err; at != nil && at.At.Path != "" && len(unit.Plan.Entries) == 0 {
					// A kustomization that does not parse may list anything.
					holds.Marks |= discover.Kustomization
				}
			}
		}
	}
	return files, holds
}

// mayBeApplied reports whether a file is of a kind that a Kustomization could apply.
func (c *comparer) mayBeApplied(name string) bool {
	const marks = discover.Flux | discover.Layer
	if !discover.Wanted(path.Base(name)) {
		return c.judge.Named(name)
	}
	return c.base.Survey(name).Has(marks) || c.head.Survey(name).Has(marks) || c.judge.Named(name)
}

// reportUnparsed covers the edited files of Flux that no build reads, and that a
// limit keeps from being parsed. Any of them could be an entry point.
func (c *comparer) reportUnparsed() {
	limitOf := func(fleet *deploy.Fleet, name string) *yamlnode.Error {
		if !manifest.IsYAML(name) || !fleet.Survey(name).Has(discover.Flux) || fleet.InChart(name) || c.reached()[name] {
			return nil
		}
		if fault := fleet.Read(name).Err; fault != nil && fault.Limit {
			return fault
		}
		return nil
	}
	for _, name := range c.changed {
		was, is := limitOf(c.base, name), limitOf(c.head, name)
		switch {
		case was != nil && c.judge.Bears(name):
			c.report(release.Unread{
				Edit: name, Limit: name, Location: release.Location{Path: name, InBase: source.ID(c.trees.Head, name) == ""},
				Reason: fmt.Sprintf("It is past a limit of helmguard: %s.", was.Reason), Remedy: "Split the file.",
			})
		case is != nil:
			c.result.Failures = append(c.result.Failures, release.Problem{
				Tool: release.Flux, Location: release.Location{Path: name, Line: is.Line}, Remedy: "Split the file.",
				Message: fmt.Sprintf("%s is past a limit of helmguard: %s. Its releases are not checked.", name, is.Reason),
			})
		}
	}
}
