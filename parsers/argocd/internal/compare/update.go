package compare

import (
	"slices"

	"github.com/helmguard/helmguard/release"
)

// addUpdate states the upgrade of a release that stays, unless Helm gets the same as before.
func (d *diff) addUpdate(ch *change) {
	before, after := ch.before, ch.after
	replaced := ch.Differs.Has(release.Name|release.StorageNamespace|release.Cluster) || ch.Doubt != nil || ch.Handover != nil
	if !d.trees.WantUpdates || replaced || ch.NamespaceLoss != nil {
		return
	}
	if before.Inputs() == after.Inputs() && (after.ChartPath == "" || !d.installs.Edited(after.ChartPath)) {
		return
	}
	update := release.Update{PairedBy: ch.PairedBy}
	if i := slices.IndexFunc(after.Unreadable, func(values [2]string) bool { return !slices.Contains(before.Unreadable, values) }); i >= 0 {
		update.Unread = after.Unreadable[i][0]
	}
	if !d.installs.Differs(before.Install(), after.Install()) && update.Unread == "" {
		return
	}
	was, is := before.Application, after.Application
	update.Before, update.After, update.Assumes = d.model(before), d.model(after), after.Assumes()
	switch f := d.pruning(was, is, nil); {
	case d.other[was] != is || f.state == kept:
		update.KeepsDropped = true
	case f.state == byHand:
		update.PruneAssumes = "whoever syncs also prunes"
	}
	if !is.SyncsItself() {
		update.Deferred = "This happens when someone next syncs the Application."
	}
	d.updates = append(d.updates, update)
}
