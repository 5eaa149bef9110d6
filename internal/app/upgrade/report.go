package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/release"
)

const compareByHand = "Compare `helm template` of both sides."

// maxReasons is how many rejected objects a finding names.
const maxReasons = 3

// report states the worst of the harms as a change. Remediated is what an uninstall of the failed upgrade would delete.
func (u *upgrade) report(harms, remediated []harm, at release.Location, assumes string) {
	change := release.Change{}
	effect := &release.Effect{Cause: at, Assumes: cmp.Or(u.Assumes, assumes), Remedy: "Restore the line."}
	switch worst := harms[0].effect; {
	case worst == rejected && u.UninstalledBy != "" && remediated != nil:
		change.DataLoss, effect.Outcome, effect.Dropped = effect, release.DataDeleted, objectsOf(remediated, deleted)
		effect.Detail = u.rejectionDetail(harms) + " " + u.UninstalledBy + " then uninstalls the release."
		effect.Remedy = "Restore the line, or remediate by a rollback."
	case worst == rejected:
		change.Rejection, effect.Outcome = effect, release.Fails
		effect.Detail, effect.Remedy = u.rejectionDetail(harms)+u.afterRejection(harms), rejectionRemedy(harms)
		// Those who sync by hand run Jobs anew as a matter of course, and a Job holds no data.
		if u.base.Install.Templated && u.Deferred != "" && !slices.ContainsFunc(harms, func(h harm) bool { return h.object.Kind != "Job" }) {
			effect.Assumes = cmp.Or(effect.Assumes, "whoever syncs neither deletes the Job first nor forces its replacement")
		}
	case worst == deleted:
		change.DataLoss, effect.Outcome, effect.Dropped = effect, release.DataDeleted, append(objectsOf(harms, deleted), objectsOf(harms, detached)...)
		if effect.Detail = u.deletionDetail(harms[0]); harms[0].field == forced {
			effect.ToKeep = "add a PVC under a new name beside the old one, and copy the data into it"
		} else if harms[0].reason == "" {
			effect.Assumes = cmp.Or(effect.Assumes, u.PruneAssumes)
		}
	default:
		change.Detachment, effect.Outcome, effect.Dropped = effect, release.DataDetached, objectsOf(harms, detached)
		effect.Detail = "The PVC stays with its data, and the workload starts without it."
		effect.Remedy = "Restore the line, or have the workload mount the old PVC: most charts take `existingClaim`, and `fullnameOverride` keeps a StatefulSet's name."
	}
	u.add(change, effect)
}

func (u *upgrade) deletionDetail(h harm) string {
	switch {
	case strings.HasPrefix(h.field, retentionPolicy):
		return fmt.Sprintf("The StatefulSet's %s is Delete, and %s. The PVCs of the pods that go are deleted.", h.field, cmp.Or(h.reason, "it leaves the manifest"))
	case h.field == forced:
		return "An immutable field changes, so with " + forced + " it is deleted and made anew."
	case u.base.Install.Templated:
		return "It leaves the release's manifest, so " + u.Before.Tool.Title() + " prunes it. `" + kube.ResourcePolicy + ": keep` does not stop that."
	default:
		return "It leaves the release's manifest, so Helm deletes it and reports success."
	}
}

func (u *upgrade) add(change release.Change, effect *release.Effect) {
	change.Before, change.After, change.PairedBy = u.Before, u.After, u.PairedBy
	effect.Detail = strings.TrimSpace(effect.Detail + " " + u.Deferred)
	if declared := u.After.Declared; declared.Path != effect.Cause.Path && u.After.Remote.Path == "" {
		effect.Related = []release.Related{{Location: declared, Label: "the release"}}
	}
	u.comparison.Changes = append(u.comparison.Changes, change)
}

func objectsOf(harms []harm, what effect) []release.Object {
	var objects []release.Object
	for _, h := range harms {
		if h.effect == what && !slices.Contains(objects, h.object) {
			objects = append(objects, h.object)
		}
	}
	return objects
}

// rejectionDetail gives the first reason of each object.
func (u *upgrade) rejectionDetail(harms []harm) string {
	ending := ", with or without force"
	if u.base.Install.Templated {
		ending = ", so the sync fails"
	}
	var reasons []string
	objects := objectsOf(harms, rejected)
	for _, object := range objects[:min(len(objects), maxReasons)] {
		reasons = append(reasons, harms[slices.IndexFunc(harms, func(h harm) bool { return h.object == object })].reason)
	}
	if more := len(objects) - maxReasons; more > 0 {
		reasons = append(reasons, fmt.Sprintf("%d more objects change too", more))
	}
	return strings.Join(reasons, "; ") + ". The API server does not allow that" + ending + "."
}

func (u *upgrade) afterRejection(harms []harm) string {
	if u.UninstalledBy != "" {
		return " " + u.UninstalledBy + " then uninstalls the release, and it is installed anew."
	}
	if lost := objectsOf(harms, deleted); lost != nil {
		return fmt.Sprintf(" Once an upgrade succeeds, it deletes %s %s.", lost[0].Kind, lost[0].Name)
	}
	return ""
}

// rejectionRemedy never tells to get past a rejection where that would lose data.
func rejectionRemedy(harms []harm) string {
	is := func(kind string) func(release.Object) bool {
		return func(object release.Object) bool { return object.Kind == kind }
	}
	switch {
	case slices.ContainsFunc(objectsOf(harms, rejected), is(kube.Claim)):
		return "Restore the line. Do not delete the PVC: give the release a second one, and copy the data."
	case objectsOf(harms, deleted) != nil:
		return "Restore the line. Before you get past the rejection, annotate what would be deleted `helm.sh/resource-policy: keep`, in an earlier merge."
	case objectsOf(harms, detached) != nil:
		return "Restore the line. Past the rejection, the workload would start without its PVC " + objectsOf(harms, detached)[0].Name + "."
	case slices.ContainsFunc(objectsOf(harms, rejected), is("StatefulSet")):
		return "Restore the line. If the field must change, acknowledge it, and just before the upgrade delete the StatefulSet with `kubectl delete --cascade=orphan`, which keeps its pods and PVCs."
	default:
		return "Restore the line. If the field must change, acknowledge it, and delete that object just before the upgrade."
	}
}

// headFails blames the change only where nothing that is unknown here can be the reason.
func (u *upgrade) headFails(before, after chart.Rendering, err error) {
	rendersInCluster := func() bool {
		_, err := u.renderUpgrade(u.head, true)
		return err == nil
	}
	if notAtHand(err) || errors.Is(err, chart.ErrBudget) || after.Absent != nil || u.Assumes != "" || u.assumption(before, after) != "" ||
		slices.ContainsFunc(after.NotFound, func(object string) bool { return !slices.Contains(before.NotFound, object) }) || after.LacksAPI && rendersInCluster() {
		u.notJudged("In head", after, err)
		return
	}
	u.comparison.Failures = append(u.comparison.Failures, release.Problem{
		Tool: u.After.Tool, Owner: u.After.Owner, Files: u.files(),
		Message: strings.TrimSpace(fmt.Sprintf("The upgrade of release %s fails: %s. %s", u.After.Identity, err, u.Deferred)),
		Remedy:  "Run `helm template` with the release's values to see why.",
		Location: u.cause(func(undone chart.Side) bool {
			_, err := u.renderUpgrade(undone, false)
			return err == nil
		}),
	})
}

func notAtHand(err error) bool {
	return slices.ContainsFunc([]error{chart.ErrRemote, chart.ErrUnknown, chart.ErrNewAddress, chart.ErrPull}, func(kind error) bool { return errors.Is(err, kind) })
}

// notJudged says why a side has no rendering, and goes by convention instead.
func (u *upgrade) notJudged(side string, rendering chart.Rendering, err error) {
	u.judgeByConvention()
	if !u.Pulls && (notAtHand(err) || rendering.Absent != nil) {
		u.notRendered[u.declaration()] = true
	} else {
		u.unread(fmt.Sprintf("%s, %s.", side, err), compareByHand, errors.Is(err, chart.ErrPull))
	}
}

func (u *upgrade) lacksDependency(absent []string) {
	if u.Pulls {
		u.unread("The chart's dependency "+absent[0]+" could not be pulled.", compareByHand, false)
	} else {
		u.notRendered[u.declaration()] = true
	}
}

func (u *upgrade) unread(reason, remedy string, requested bool) {
	u.comparison.Unread = append(u.comparison.Unread, release.Unread{
		Tool: u.After.Tool, Owner: u.After.Owner, Edit: "the upgrade of release " + u.After.String(),
		Reason: reason, Remedy: remedy, Requested: requested, Location: u.firstEdit(), Files: u.files(),
	})
}

// files returns the paths that feed the upgrade.
func (u *upgrade) files() []string {
	return slices.Concat(u.After.Files, []string{u.After.Declared.Path}, u.editedChartFiles())
}
