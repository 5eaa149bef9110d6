package compare

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

const (
	fetchRemedy  = "Run with --fetch, or give a clone with --source. Or check by hand that each HelmRelease there keeps its name and namespace, and is still applied."
	reviewRemedy = "Check by hand that each HelmRelease there keeps its name and namespace, and is still applied."
)

type reported struct {
	at   release.Location
	text string
}

// report takes an edit once, however many clusters and appliers share it.
func (c *comparison) report(edit release.Unread) {
	edit.Tool = release.Flux
	if key := (reported{edit.Location, edit.Edit + edit.Limit}); !c.reported[key] {
		c.reported[key], c.result.Unread = true, append(c.result.Unread, edit)
	}
}

// reportUnreadInputs names the edits to what a cluster applies and cannot read.
func (d *clusterDiff) reportUnreadInputs() {
	inputs := func(c, other *deploy.Cluster) []*deploy.UnreadInput {
		if c == nil {
			return nil
		}
		return slices.DeleteFunc(c.UnreadInputs(), func(u *deploy.UnreadInput) bool { return failsIn(u.Applier, other) })
	}
	type key struct {
		applier deploy.Ref
		text    string
	}
	type criterion = pair.Criterion[*deploy.UnreadInput, key]
	for _, p := range pair.Match(inputs(d.base, d.head), inputs(d.head, d.base),
		criterion{Key: func(u *deploy.UnreadInput) (key, bool) {
			return key{u.Applier.ID, fmt.Sprint(u.Key, u.Version, u.State, u.At.Path)}, true
		}},
		criterion{Key: func(u *deploy.UnreadInput) (key, bool) { return key{u.Applier.ID, u.Key + u.Version + u.State}, true }},
		criterion{Key: func(u *deploy.UnreadInput) (key, bool) { return key{u.Applier.ID, u.Key}, true }},
	) {
		switch {
		case p.Before != nil && p.After != nil:
			d.compareUnreadInputs(p.Before, p.After)
		case p.After != nil && p.After.Content:
			d.reportOn(p.After, "", " is added", locationOf(p.After))
		case p.After == nil && p.Before.Content && p.Before.Object != nil:
			d.reportOn(p.Before, "", " is removed", d.causes.removal(p.Before.Object, d.base))
		case p.After == nil && p.Before.Content:
			d.reportOn(p.Before, "", " is removed", d.causes.InHead(p.Before.At))
		}
	}
}

func locationOf(u *deploy.UnreadInput) release.Location {
	if u.Object != nil {
		return u.Object.Location()
	}
	return u.At
}

func (d *clusterDiff) reportOn(u *deploy.UnreadInput, prefix, suffix string, at release.Location) {
	in := d.head
	if in == nil || in.Applier(u.Applier.ID) != u.Applier {
		in = d.base
	}
	edit := release.Unread{
		Owner: u.Applier.Owner(), Edit: prefix + token.Show(u.Name) + suffix, Reason: u.Reason, Remedy: reviewRemedy,
		Location: d.blame(at, in, u.Applier), Files: []string{locationOf(u).Path},
	}
	if u.Err != nil {
		d.failureReported[fetchFailure{u.Applier.ID, u.Err.Error()}] = true
		edit.Requested, edit.Reason, edit.Remedy = true, fetchReason(u.Err), remote.FailureRemedy
	} else if u.Fetchable {
		edit.Remedy = fetchRemedy
	}
	d.report(edit)
}

func (d *clusterDiff) compareUnreadInputs(before, after *deploy.UnreadInput) {
	after.Err = cmp.Or(after.Err, before.Err)
	causeOf := func(key, was, is string) release.Location {
		q := cause.Query{
			Old: []string{was}, New: []string{is}, Keys: map[string]int{key: cause.MaxWeight}, Variables: []string{key},
			Base: d.causes.inputSpans(before, d.base.Repository), Head: d.causes.inputSpans(after, d.head.Repository),
		}
		if key == "namespace" {
			q.Keys = namespaceKeys
		}
		at, _ := d.causes.Find(q)
		return cmp.Or(at, locationOf(after))
	}
	if before.Version != after.Version || before.State != after.State {
		at := after.At
		if submodule := source.SubmoduleOf(d.trees.Head, after.Name); submodule != "" {
			at = release.Location{Path: submodule}
		} else if at.Line == 0 {
			at = causeOf("url", before.Version, after.Version)
		}
		suffix := " changes"
		if before.Version != after.Version {
			suffix = fmt.Sprintf(" %s -> %s", cmp.Or(before.Version, "unpinned"), cmp.Or(after.Version, "unpinned"))
		}
		d.reportOn(after, "", suffix, at)
	}
	// A variable's value may be a secret, so only names are given.
	keys := slices.DeleteFunc(pair.Keys(before.Settings, after.Settings), func(key string) bool { return before.Settings[key] == after.Settings[key] })
	// The remote bases of one build share their settings, so the first stands for all.
	if len(keys) > 0 && !d.settingsReported[after.Applier] {
		d.settingsReported[after.Applier] = true
		was, is := strings.Trim(before.Settings[keys[0]], `"`), strings.Trim(after.Settings[keys[0]], `"`)
		d.reportOn(after, strings.Join(keys, ", ")+" of ", "", causeOf(keys[0], was, is))
	}
}

// reportUnreadableBuilds covers the appliers whose own files need content that cannot be read.
func (d *clusterDiff) reportUnreadableBuilds() {
	for i := 0; d.head != nil && i < len(d.head.Appliers); i++ {
		applier := d.head.Appliers[i]
		if was := d.inBase(applier); applier.Unreadable != "" && applier.Plan != nil && applier.Plan.Err == nil && was != nil && was.Unreadable != "" {
			d.reportUnbuilt(was, applier, &source.Error{At: release.Location{Path: applier.Plan.Dir}, Reason: applier.Unreadable})
		}
	}
}

// reportUnbuilt names an edit that feeds an applier which does not build. One side may be nil.
func (d *clusterDiff) reportUnbuilt(was, is *deploy.Applier, err *source.Error) {
	applier := cmp.Or(is, was)
	files, holds := d.filesUnder(was, is)
	if !err.Limit && !holds.Has(discover.HelmRelease|discover.Kustomization|discover.ResourceSet) {
		return
	}
	edit := release.Unread{Owner: applier.Owner(), Files: slices.Sorted(maps.Keys(files))}
	if edit.Reason, edit.Remedy = prose.StillFailing(applier.String(), "did not build", err, release.Location{}); err.Limit {
		edit.Limit = err.At.Path
	}
	// What the Kustomizations of a broken build would apply looks as if nothing reached it.
	hides := holds.Has(discover.Kustomization | discover.ResourceSet | discover.TooLarge)
	within := "."
	if root := cmp.Or(d.head, d.base).Root; !err.Limit && (root.Confidence == release.Sample || !root.UsesFlux()) {
		// A sample or a base is no cluster, and says nothing of the rest of the repository.
		within = root.Folder()
	}
	i := slices.IndexFunc(d.causes.Changed(), func(name string) bool {
		return (files[name] || hides && source.Under(name, within) && !d.reached()[name] && d.mayBeApplied(name)) && d.shortcut.Matters(name)
	})
	switch bump := d.bumpOfBuild(is); {
	case i >= 0:
		edit.Edit, edit.Location = d.causes.Changed()[i], d.causes.FirstEdit(d.causes.Changed()[i])
	case bump.Path != "":
		edit.Edit, edit.Location = "the source of "+is.String(), bump
	case was != nil && is != nil && was.Spec.Flow() == is.Spec.Flow() && was.SameVariables(is):
		return
	case is != nil && is.Object != nil:
		edit.Edit, edit.Location = is.String(), is.Object.Location()
	case was != nil && was.Object != nil:
		edit.Edit, edit.Location = was.String(), d.causes.removal(was.Object, d.base)
	default:
		edit.Edit, edit.Location = applier.String(), d.causes.InHead(err.At)
	}
	if is != nil {
		edit.Location = d.blame(edit.Location, d.head, is)
	} else {
		edit.Location = d.blame(edit.Location, d.base, was)
	}
	d.report(edit)
}

// filesUnder returns the files that are known to feed the two sides of an applier, and what they may hold.
func (d *clusterDiff) filesUnder(was, is *deploy.Applier) (map[string]bool, *discover.Summary) {
	files, holds := map[string]bool{}, &discover.Summary{}
	for i, c := range []*deploy.Cluster{d.base, d.head} {
		top := []*deploy.Applier{was, is}[i]
		for n := 0; top != nil && n < len(c.Appliers); n++ {
			applier := c.Appliers[n]
			switch {
			case applier != top && applier.Failure() != top:
			case applier.Plan == nil:
				holds.Hints |= discover.Kustomization
			default:
				applier.Plan.Paths(func(name string) { files[name], holds.Hints = true, holds.Hints|c.Repository.Scan(name).Hints })
				if at := applier.Plan.Err; at != nil && at.At.Path != "" && len(applier.Plan.Resources) == 0 {
					// A kustomization that does not parse may list anything.
					holds.Hints |= discover.Kustomization
				}
			}
		}
	}
	return files, holds
}

// mayBeApplied reports whether a file is of a kind that a Kustomization could apply.
func (c *comparison) mayBeApplied(name string) bool {
	const hints = discover.Flux | discover.KustomizationFile
	if !discover.IsScanned(path.Base(name)) {
		return c.shortcut.Named(name)
	}
	return c.base.Scan(name).Has(hints) || c.head.Scan(name).Has(hints) || c.shortcut.Named(name)
}

// reportUnparsed covers the edited files of Flux that no build reads, and that a
// limit keeps from being parsed. Any of them could be an entry point.
func (c *comparison) reportUnparsed() {
	limitOf := func(repo *deploy.Repository, name string) *source.Error {
		if !manifest.IsYAML(name) || !repo.Scan(name).Has(discover.Flux) || repo.InChart(name) || c.reached()[name] {
			return nil
		}
		if err := repo.Read(name).Err; err.IsLimit() {
			return err
		}
		return nil
	}
	for _, name := range c.causes.Changed() {
		was, is := limitOf(c.base, name), limitOf(c.head, name)
		switch {
		case was != nil && c.shortcut.Matters(name):
			c.report(release.Unread{
				Edit: name, Limit: name, Location: release.Location{Path: name, InBase: source.ID(c.trees.Head, name) == ""},
				Reason: fmt.Sprintf("It is past a limit of helmguard: %s.", was.Reason), Remedy: prose.Shrink,
			})
		case is != nil:
			problem := release.Problem{Tool: release.Flux, Location: release.Location{Path: name, Line: is.At.Line}}
			problem.Message, problem.Remedy = prose.Failure(release.Flux, name, "", is.Reason, true)
			c.result.Failures = append(c.result.Failures, problem)
		}
	}
}
