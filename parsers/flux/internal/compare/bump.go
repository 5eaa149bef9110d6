package compare

import (
	"cmp"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

var refKeys = map[string]int{"tag": 6, "semver": 6, "commit": 6, "branch": 6, "digest": 6, "url": 5, "name": 4}

// editOf returns the edited line by which head takes other content than base, or the zero Location.
func (d *clusterDiff) editOf(p originPair) release.Location {
	was, is := p.Before, p.After
	if is.Object == nil || was.Object == nil {
		if source.IsFetched(is.At.Path) {
			return release.Location{}
		}
		return is.At
	}
	spans := func(o *deploy.Origin, in *deploy.Cluster) []cause.Span {
		spans := objectSpans(o.Object, in.Repository)
		// Whatever uses it may name another source.
		if o.Release != nil {
			return append(spans, buildSpans(in.Repository, o.Release.AppliedObject)...)
		} else if o.Applier.Object != nil {
			return append(spans, buildSpans(in.Repository, o.Applier.Object)...)
		}
		return spans
	}
	texts := func(o *deploy.Origin) []string {
		return []string{versionOf(o), o.Ref, path.Base(o.Address), o.Object.Name}
	}
	at, _ := d.causes.Find(cause.Query{Old: texts(was), New: texts(is), Keys: refKeys, Base: spans(was, d.base), Head: spans(is, d.head)})
	return at
}

// bumpAmong returns the line that gives the first of some origins other content, or the zero Location.
func (d *clusterDiff) bumpAmong(origins []*deploy.Origin) release.Location {
	for _, o := range origins {
		if p := d.origins().of[o]; p.Before != nil && p.After != nil && (p.Before.Dir != p.After.Dir || !p.Before.SameContentSettings(p.After)) {
			if at := d.bumps.Get(p.After, func() release.Location { return d.editOf(p) }); at.Path != "" {
				return at
			}
		}
	}
	return release.Location{}
}

// bumpOf returns the line that bumps a source which feeds one of some releases, or the zero Location. A release may be nil.
func (d *clusterDiff) bumpOf(releases ...*deploy.Release) release.Location {
	for _, r := range releases {
		if r == nil || len(r.Cluster.Origins()) == 0 {
			continue
		}
		paths := append([]string{r.Path, r.Chart.Install.ChartPath}, cause.Paths(releaseSpans(r))...)
		if at := d.bumpAmong(r.Cluster.OriginsOf(r.Applier(), r, paths...)); at.Path != "" {
			return at
		}
	}
	return release.Location{}
}

// bumpOfBuild is bumpOf for an applier of head, which may be nil.
func (d *clusterDiff) bumpOfBuild(applier *deploy.Applier) release.Location {
	return d.bumpAmong(slices.DeleteFunc(slices.Clone(d.head.Origins()), func(o *deploy.Origin) bool { return !o.Feeds(applier, nil) }))
}

// blame returns a location, or for one in a fetched file the line here that bumps that file's source, or else names it.
func (d *clusterDiff) blame(at release.Location, in *deploy.Cluster, applier *deploy.Applier) release.Location {
	if !source.IsFetched(at.Path) {
		return at
	}
	if bump := d.bumpAmong(in.OriginsOf(applier, nil, at.Path)); bump.Path != "" {
		return bump
	}
	if in == d.base {
		return d.causes.InHead(in.InRepository(applier, at))
	}
	return in.InRepository(applier, at)
}

// blameBumps puts each fact whose line the change does not edit on the line that bumps a source of the release.
func (d *clusterDiff) blameBumps(ch *change) {
	if len(d.origins().all) == 0 {
		return
	}
	bump := d.bumpOf(ch.after, ch.before)
	blame := func(at release.Location) release.Location {
		for _, r := range []*deploy.Release{ch.after, ch.before} {
			if r != nil && len(r.Cluster.OriginsOf(r.Applier(), r, at.Path)) > 0 {
				return d.blame(at, r.Cluster, r.Applier())
			}
		}
		if at.Path != "" && bump.Path != "" && !d.causes.Touched(at) {
			return bump
		}
		return at
	}
	for field, at := range ch.Causes {
		ch.Causes[field] = blame(at)
	}
	for _, effect := range ch.Effects() {
		effect.Cause = blame(effect.Cause)
	}
}

// blameFailure returns the line of the error of an applier of head.
func (d *clusterDiff) blameFailure(applier *deploy.Applier) release.Location {
	at := d.causes.failure(applier)
	if !source.IsFetched(at.Path) && !d.causes.Edited(at) {
		return cmp.Or(d.bumpOfBuild(applier), at)
	}
	return d.blame(at, d.head, applier)
}

// pathInHead returns the file of a release of base, in the version that head names if it is fetched.
func (d *clusterDiff) pathInHead(r *deploy.Release) string {
	if dir, name := source.CutFetched(r.Path); dir != "" {
		for _, o := range d.base.OriginsOf(r.Applier(), r, r.Path) {
			if is := d.origins().of[o].After; is != nil && o.Dir == dir {
				return path.Join(is.Dir, name)
			}
		}
	}
	return r.Path
}
