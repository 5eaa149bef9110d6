package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// chain returns an object and those of the appliers above it.
func chain(object *deploy.AppliedObject) (objects []*deploy.AppliedObject) {
	for at := object; at != nil; at = at.Applier().Object {
		if objects = append(objects, at); at.Applier().IsEntryPoint() {
			break
		}
	}
	return objects
}

// fromChart reports whether a chart makes an object, or an applier above it.
func fromChart(object *deploy.AppliedObject) bool {
	return slices.ContainsFunc(chain(object), func(at *deploy.AppliedObject) bool { return at.Applier().Rendering != nil })
}

// unrenderedIn reports whether the other side cannot render the template that a release comes from.
func unrenderedIn(r *deploy.Release, other *deploy.Cluster) bool {
	return slices.ContainsFunc(chain(r.AppliedObject), func(at *deploy.AppliedObject) bool {
		if at.Applier().Rendering == nil {
			return false
		}
		now := counterpart(at.Applier(), other)
		return now != nil && !now.Rendering.Knows(at.Path)
	})
}

// valuesAssumed names what had to be assumed of the values of the chart that makes a release, or is "".
func valuesAssumed(r *deploy.Release) string {
	for _, at := range chain(r.AppliedObject) {
		switch rendering := at.Applier().Rendering; {
		case rendering == nil:
		case rendering.Switches[at.Path] != nil:
			return fmt.Sprintf("something installs chart %s with %s turned on", rendering.Dir, strings.Join(rendering.Switches[at.Path], " and "))
		case at.Applier().IsEntryPoint() && r.Cluster.Root.HasDefaults():
			return fmt.Sprintf("something installs chart %s with its defaults", rendering.Dir)
		case rendering.Guessed[at.Path]:
			return fmt.Sprintf("what %s looks up in the cluster does not decide it", at.Path)
		case len(rendering.Unknown) > 0:
			return fmt.Sprintf("chart %s makes the same HelmReleases with %s", rendering.Dir, rendering.Unknown[0])
		}
	}
	return ""
}

// assumeValues leaves out a removal, which an assumption would raise from a note to a warning.
func (ch *change) assumeValues() {
	if ch.after == nil {
		return
	}
	assumes := valuesAssumed(ch.after)
	if ch.before != nil {
		assumes = cmp.Or(valuesAssumed(ch.before), assumes)
	}
	ch.assume(assumes)
}

// chartSpans lists the files by which a chart may change an object that it makes.
func chartSpans(object *deploy.AppliedObject) []cause.Span {
	rendering := object.Applier().Rendering
	if rendering == nil {
		return nil
	}
	spans := []cause.Span{cause.WholeFile(object.Path)}
	spans[0].Own = true
	for _, name := range rendering.Inputs {
		spans = append(spans, cause.WholeFile(name))
	}
	return spans
}

// nowRemote reports whether the release of a chart that made HelmReleases stays, with a chart from elsewhere.
func (d *clusterDiff) nowRemote(applier *deploy.Applier) bool {
	return applier.Rendering != nil && d.head != nil && slices.ContainsFunc(d.head.Releases, func(r *deploy.Release) bool {
		return r.Ref == applier.ID && r.Chart.Install.ChartPath == ""
	})
}

// reportUnrendered names an edit that feeds a template which makes HelmReleases, and which a side cannot render.
func (d *clusterDiff) reportUnrendered() {
	for i := 0; d.head != nil && i < len(d.head.Appliers); i++ {
		applier := d.head.Appliers[i]
		if applier.Rendering == nil {
			continue
		}
		was := d.inBase(applier)
		if was == nil || was.Rendering == nil {
			continue
		}
		before, after := was.Rendering, applier.Rendering
		unknown := slices.DeleteFunc(slices.Concat(after.Templates, before.Templates), func(name string) bool { return before.Knows(name) && after.Knows(name) })
		if len(unknown) == 0 {
			continue
		}
		edit := release.Unread{Owner: applier.Owner(), Remedy: reviewRemedy, Files: unknown}
		edit.Reason = fmt.Sprintf("The template %s makes HelmReleases, and does not render offline.", unknown[max(0, slices.IndexFunc(unknown, d.causes.Differs))])
		if err := cmp.Or(after.Err, before.Err); err != nil {
			edit.Reason = fmt.Sprintf("Chart %s makes HelmReleases, and %s.", after.Dir, err.Reason)
			if err.Limit {
				edit.Limit, edit.Remedy = after.Dir, "Make the chart smaller."
			}
		}
		feeding := slices.Concat(unknown, after.Inputs, before.Inputs)
		if n := slices.IndexFunc(feeding, d.causes.Differs); n >= 0 {
			edit.Edit, edit.Location = feeding[n], d.causes.FirstEdit(feeding[n])
		} else if bump := d.bumpAmong(d.head.OriginsOf(applier, nil, after.Dir)); bump.Path != "" {
			edit.Edit, edit.Location = "the chart of "+applier.String(), bump
		} else if before.Given != after.Given && applier.Object != nil {
			edit.Edit, edit.Location = "the values of "+applier.String(), d.blame(applier.Object.Location(), d.head, applier)
		} else {
			continue
		}
		d.report(edit)
	}
}
