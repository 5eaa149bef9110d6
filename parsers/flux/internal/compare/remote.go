package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

type originPair = pair.Pair[*deploy.Origin]

// originPairs holds the places at which the two sides of a cluster name other repositories.
type originPairs struct {
	all []originPair
	of  map[*deploy.Origin]originPair
	// editedIn holds the namespaces in which a ConfigMap or a Secret has other content.
	editedIn func() map[string]bool
	// deletes reports whether Flux deletes a Namespace or a claim, which any release may have.
	deletes func() bool
}

func (d *clusterDiff) pairOrigins() *originPairs {
	type key struct {
		user deploy.Ref
		text string
	}
	by := func(withUser bool, text func(*deploy.Origin) string) pair.Criterion[*deploy.Origin, key] {
		return pair.Criterion[*deploy.Origin, key]{Key: func(o *deploy.Origin) (key, bool) {
			switch {
			case !withUser:
				return key{text: fmt.Sprint(o.Release != nil, text(o))}, true
			case o.Release != nil:
				return key{o.Release.Ref, "chart " + text(o)}, true
			default:
				return key{o.Applier.ID, text(o)}, true
			}
		}}
	}
	file := func(o *deploy.Origin) string {
		if o.Object != nil {
			return ""
		}
		return source.Unversioned(o.At.Path)
	}
	exact := func(o *deploy.Origin) string { return fmt.Sprint(o.Key, file(o), o.Source) }
	named := func(o *deploy.Origin) string { return o.Key }
	pairs := &originPairs{of: map[*deploy.Origin]originPair{}, editedIn: sync.OnceValue(d.editedNamespaces)}
	pairs.deletes = sync.OnceValue(func() bool { return len(d.namespaceLosses())+len(d.lostClaims()) > 0 })
	pairs.all = pair.Match(d.base.Origins(), d.head.Origins(),
		by(true, exact), by(true, func(o *deploy.Origin) string { return o.Key + file(o) }), by(true, named), by(true, file), by(false, named))
	for _, p := range pairs.all {
		pairs.of[p.Before], pairs.of[p.After] = p, p
	}
	return pairs
}

func contentsOf(p originPair) (contents remote.Pair) {
	if p.Before != nil {
		contents.Before = p.Before.Content
	}
	if p.After != nil {
		contents.After = p.After.Content
	}
	return contents
}

// remotesOf says which sources the change needs.
func remotesOf(diffs []*clusterDiff) []remote.Pair {
	var all []remote.Pair
	for _, d := range diffs {
		for _, p := range d.origins().all {
			contents := contentsOf(p)
			contents.Needed = contents.Pending() && d.needs(p)
			all = append(all, contents)
		}
	}
	return all
}

// needs reports whether the change may alter what a source deploys, or what becomes of that.
func (d *clusterDiff) needs(p originPair) bool {
	was, is := p.Before, p.After
	if was == nil || is == nil || was.Source != is.Source || !was.SameContentSettings(is) || d.origins().deletes() {
		return true
	}
	if is.Release != nil {
		before, _ := was.Release.Install()
		after, _ := is.Release.Install()
		return !install.Equal(before, after) || was.Release.ID != is.Release.ID || was.Release.Ref != is.Release.Ref || was.Applier.ID != is.Applier.ID ||
			was.Release.Spec().Get("chart").Flow() != is.Release.Spec().Get("chart").Flow()
	}
	applier := is.Applier
	if !applier.SameSettings(was.Applier) || applier.Plan != nil && !applier.Plan.Equal(was.Applier.Plan) && patchesOthers(was, is) {
		return true
	}
	// What the source applies may take variables and values from there.
	return d.origins().editedIn()[applier.ID.Namespace] || d.origins().editedIn()[applier.Spec.Text("targetNamespace")]
}

// patchesOthers reports whether a build that differs may differ in what it does to a source's objects: more has changed than plain resources.
func patchesOthers(was, is *deploy.Origin) bool {
	return was.Applier.Plan == nil || is.Object != nil || was.Applier.Plan.Settings() != is.Applier.Plan.Settings()
}

func (d *clusterDiff) editedNamespaces() map[string]bool {
	edited := map[string]bool{}
	for _, sides := range [][2]*deploy.Cluster{{d.base, d.head}, {d.head, d.base}} {
		for _, object := range sides[0].Objects {
			other := sides[1].Find(object.Ref)
			if object.Kind != kinds.ConfigMap && object.Kind != kinds.Secret || other != nil && other.Object == object.Object {
				continue
			}
			if other == nil || !maps.Equal(object.Data(), other.Data()) {
				edited[object.Ref.Namespace] = true
			}
		}
	}
	delete(edited, "")
	return edited
}

// fetchFailure is why a source of an applier was not fetched.
type fetchFailure struct {
	applier deploy.Ref
	reason  string
}

func fetchReason(err error) string { return fmt.Sprintf("It could not be read: %s.", err) }

// reportUnfetched names each source that the change needs, that could not be had, and that no edit is reported for yet.
func (d *clusterDiff) reportUnfetched() {
	reported := maps.Clone(d.failureReported)
	for _, p := range d.origins().all {
		contents, o := contentsOf(p), cmp.Or(p.After, p.Before)
		err := cmp.Or(contents.After.Failure(), contents.Before.Failure())
		if err == nil || o.Release == nil && reported[fetchFailure{o.Applier.ID, err.Error()}] || !d.needs(p) {
			continue
		}
		edit := release.Unread{Owner: o.Applier.Owner(), Edit: o.Name + ", which the change reaches", Requested: true, Reason: fetchReason(err), Remedy: remote.FailureRemedy}
		switch {
		case p.After == nil:
			edit.Location = d.blame(d.causes.InHead(o.At), d.base, o.Applier)
		case p.Before != nil && p.Before.Source != o.Source:
			edit.Edit = fmt.Sprintf("%s %s -> %s", o.Name, versionOf(p.Before), versionOf(o))
			edit.Location = d.blame(cmp.Or(d.editOf(p), o.At), d.head, o.Applier)
		default:
			edit.Location = d.blame(o.At, d.head, o.Applier)
		}
		edit.Files = d.causes.Changed()
		d.report(edit)
	}
}

func versionOf(o *deploy.Origin) string {
	return cmp.Or(o.Range, strings.TrimPrefix(strings.TrimPrefix(o.Ref, "refs/tags/"), "refs/heads/"), "unpinned")
}

// chartFailed reports whether the chart of a release of head was to be fetched, and could not be.
func (d *clusterDiff) chartFailed(r *deploy.Release) bool {
	return r.Chart.Install.ChartPath == "" && slices.ContainsFunc(d.head.Origins(), func(o *deploy.Origin) bool { return o.Release == r && o.Err != nil })
}

// nowUnfetched reports whether head gives a build above a release of base a new source, which could not be had.
func (d *clusterDiff) nowUnfetched(r *deploy.Release) bool {
	return slices.ContainsFunc(d.origins().all, func(p originPair) bool {
		if p.Before != nil || p.After.Err == nil || p.After.Release != nil {
			return false
		}
		return slices.ContainsFunc(chain(r.AppliedObject), func(at *deploy.AppliedObject) bool { return counterpart(at.Applier(), d.head) == p.After.Applier })
	})
}
