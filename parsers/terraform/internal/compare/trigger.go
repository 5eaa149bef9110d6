package compare

import (
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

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
	fed := func(field deploy.Field) bool {
		return slices.Contains(field.Trace.Refs(), value.Ref{Address: lost.address, Computed: true})
	}
	result := notTriggered
	for _, trigger := range after.Triggers {
		if trigger.Address == lost.address {
			// Creating a resource, as at a new address, is no trigger.
			if lost.changed != nil && (trigger.Attribute == "" || trigger.Computed || slices.Contains(lost.changed, trigger.Attribute)) {
				result = max(result, triggered)
			}
			continue
		}
		was, watched := d.baseDependency(trigger.Address), d.Head.Dependencies[trigger.Address]
		if was == nil || watched == nil {
			continue
		}
		switch {
		case fed(watched.Replace) || d.relate(was.Replace, watched.Replace) == release.Different:
			result = triggerCycle
		case trigger.Attribute != "id" && (fed(watched.Input) || d.relate(was.Input, watched.Input) == release.Different):
			result = max(result, triggered)
		}
	}
	return result
}

// baseDependency returns what a resource of head was in base, where no release may
// have watched it yet. It returns nil for a new resource.
func (d *rootDiff) baseDependency(address string) *deploy.Dependency {
	if was := d.Base.Dependencies[d.baseAddresses[address]]; was != nil {
		return was
	}
	return d.Base.Counterpart(d.Head.Dependencies[address])
}
