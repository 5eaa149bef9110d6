package compare

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
)

// firing returns the edit for which replace_triggered_by fires, with an impact that says how certain that is.
// It mirrors EvaluateReplaceTriggeredBy of Terraform 1.16: a resource that is created fires nothing.
func (d *rootDiff) firing(triggers []deploy.Trigger) argumentEdit {
	var fired []argumentEdit
	for _, trigger := range triggers {
		for _, edit := range d.editsOf(trigger.Address) {
			names := strings.Split(edit.path, ".")
			isOutput := trigger.Attribute == "output" && names[0] == "input"
			switch {
			case trigger.Attribute == "" || isOutput || !trigger.Computed && slices.Contains(names, trigger.Attribute):
				edit.impact = edit.changes
			case !trigger.Computed:
				continue
			}
			edit.path, edit.changes = "", edit.impact
			fired = append(fired, edit)
		}
	}
	return worstEdit(fired)
}

// triggerResult is what replace_triggered_by does when the cluster is replaced.
type triggerResult int

const (
	notTriggered triggerResult = iota
	triggered
	// triggerCycle fires through a resource that is replaced in turn, which Terraform
	// cannot order while the release is in the state.
	triggerCycle
)

func (d *rootDiff) triggerResult(after *instance, lost *lostCluster) triggerResult {
	result := notTriggered
	for i, trigger := range after.Triggers {
		switch {
		case d.firing(after.Triggers[i:i+1]).impact < cloud.MayReplace:
		case trigger.Address != lost.address && worstEdit(d.editsOf(trigger.Address)).impact >= cloud.MayReplace:
			return triggerCycle
		default:
			result = triggered
		}
	}
	return result
}
