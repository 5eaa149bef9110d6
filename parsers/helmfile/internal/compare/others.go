package compare

import (
	"cmp"
	"fmt"

	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// keepBesideOthers fits a change to a repository in which Helmfile installs what Flux or Argo CD then
// takes over. It reports whether anything is left to say. Either entry may be nil.
func (c *comparison) keepBesideOthers(change *release.Change, before, after *deploy.Entry) bool {
	if before == nil {
		return c.head.Others.Declare(after) == nil && !c.head.Others.AreSeededBy(after.State)
	}
	owner := c.head.Others.Declare(before)
	uninstalls := change.Removal != nil && change.Removal.Outcome == release.Uninstalled
	switch wasOwned := c.base.Others.Declare(before) != nil; {
	case owner != nil && !wasOwned && change.Removal != nil && !c.base.Others.AreSeededBy(before.State):
		// That is a handover, which is judged across the tools.
		return true
	case owner != nil && uninstalls:
		change.After, change.Handover, change.Removal, change.PairedBy = owner, change.Removal, nil, "same namespace and name in another tool"
		change.Handover.Outcome, change.Handover.Remedy = release.Missing, change.Before.Custody.ToForget
		change.Handover.Detail = fmt.Sprintf("Its entry has `installed: false`, so a sync uninstalls the release that %s manages.", owner.Tool.Title())
		change.Handover.Assumes = cmp.Or(change.Handover.Assumes, "both tools manage the same cluster")
		return true
	case owner != nil, wasOwned:
		return false
	case c.base.Others.AreSeededBy(before.State):
		for _, effect := range change.Effects() {
			effect.Harmless, effect.Outcome, effect.Assumes, effect.Remedy = true, release.NoOutcome, "", ""
			effect.Detail = "The file only seeds a new cluster, so no release that runs is touched."
		}
		return after == nil || c.head.Others.Declare(after) == nil
	default:
		return true
	}
}
