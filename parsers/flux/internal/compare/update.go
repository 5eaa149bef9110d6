package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// updateOf returns the upgrade of a release that stays, and nil if Helm gets the same as before.
func (d *clusterDiff) updateOf(ch *change) *release.Update {
	before, after := ch.before, ch.after
	replaced := ch.Move != nil || ch.Doubt != nil || ch.ChartSwap != nil || ch.NamespaceLoss != nil || ch.Handover != nil && !ch.Handover.Harmless
	if !d.trees.WantUpdates || replaced || before.Refused != "" || after.Refused != "" || !d.mayUpgrade(before, after) || d.chartFailed(after) {
		return nil
	}
	was, _ := before.Install()
	is, _ := after.Install()
	unread := unreadValues(before, after)
	if !d.installs.Differs(was, is) && unread == "" {
		return nil
	}
	complete, _ := after.Complete()
	settings := complete.Get("spec", "upgrade")
	update := &release.Update{
		Before: d.model(before, true), After: d.model(after, true), PairedBy: ch.PairedBy, Unread: unread,
		ReusesValues: settings.True("preserveValues") || after.IsOperator() && complete.Text("spec", "resetValues") == "false",
		Deferred:     strings.TrimSpace(waitsFor(before, after)),
	}
	if uninstallsOnFailure(settings, d.head.Version) {
		update.UninstalledBy = "spec.upgrade.remediation"
	}
	if update.Deferred == "" && install.Equal(was, is) && d.waitsForVersion(before, after) {
		update.Deferred = "This happens when the chart's version next changes."
	}
	return update
}

// mayUpgrade is a quick test, which spares most releases the merging of their values.
func (d *clusterDiff) mayUpgrade(before, after *deploy.Release) bool {
	if d.editedData == nil {
		d.editedData = map[deploy.Ref]bool{}
		for _, sides := range [][2]*deploy.Cluster{{d.base, d.head}, {d.head, d.base}} {
			for _, object := range sides[0].Objects {
				if object.Kind != kinds.ConfigMap && object.Kind != kinds.Secret {
					continue
				}
				// What a ResourceSet applies may be the copy of one in any namespace.
				if other := sides[1].Find(object.Ref); other == nil || other.Object != object.Object || object.Applier().ID.Kind == kinds.ResourceSet {
					d.editedData[deploy.Ref{KubeConfig: object.Ref.KubeConfig, Namespace: object.Ref.Namespace}] = true
				}
			}
		}
	}
	return !before.BuiltAlike(after) || before.Chart.Generated != after.Chart.Generated || d.editedData[deploy.Ref{KubeConfig: after.Ref.KubeConfig, Namespace: after.Ref.Namespace}] ||
		d.installs.Differs(&before.Chart.Install, &after.Chart.Install)
}

// unreadValues names the first source of values that changes and cannot be read, or is "".
func unreadValues(before, after *deploy.Release) string {
	if was, is := before.Chart.Generated, after.Chart.Generated; was != is {
		return "the chart that an ArtifactGenerator puts together"
	}
	was := before.ValuesFrom()
	for i, from := range after.ValuesFrom() {
		if !from.Readable && from.Original != nil && (i >= len(was) || was[i].Text != from.Text) {
			return fmt.Sprintf("%s %s", from.Ref.Kind, from.Ref)
		}
	}
	return ""
}

// uninstallsOnFailure mirrors actionForState of helm-controller v1.6.
func uninstallsOnFailure(upgrade yamlnode.Node, version deploy.Version) bool {
	remediation := upgrade.Get("remediation")
	retries := cmp.Or(remediation.Text("retries"), "0") != "0"
	onlyRetries := upgrade.Text("strategy", "name") == "RetryOnFailure" || version.RetriesByDefault && !upgrade.Get("strategy").Exists()
	return remediation.Text("strategy") == "uninstall" && !onlyRetries && (retries || remediation.True("remediateLastFailure"))
}

// waitsForVersion reports whether source-controller passes over an edit of a chart in git.
func (d *clusterDiff) waitsForVersion(before, after *deploy.Release) bool {
	template := after.Spec().Get("chart", "spec")
	if source := after.Chart.Source; source != nil {
		template = source.Node.Get("spec")
	}
	version := func(r *deploy.Release) string { return r.Cluster.Repository.Read(r.Chart.File).First().Text("version") }
	return after.Chart.File != "" && template.Exists() && template.Text("reconcileStrategy") != "Revision" && version(before) == version(after)
}

// valueSources lists the lines that feed a release's chart and values.
func (d *clusterDiff) valueSources(r *deploy.Release) []release.Lines {
	spans := releaseSpans(r)
	for _, from := range r.ValuesFrom() {
		for _, object := range slices.Backward(from.Objects) {
			spans = append(spans, objectSpans(object, r.Cluster.Repository)...)
		}
	}
	var lines []release.Lines
	for _, span := range append(spans, d.causes.changedFilesOf(r.Applier())...) {
		if d.causes.Differs(span.Path) {
			lines = append(lines, release.Lines{Path: span.Path, First: span.First, Last: span.Last})
		}
	}
	return lines
}
