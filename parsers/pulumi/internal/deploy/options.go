package deploy

import (
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// applyOptions replaces a resource for its replacementTrigger, replaceWith or deletedWith. The engine
// does that without asking the provider, which so cannot have the old one deleted first.
func (s simulation) applyOptions(step *plan.Step, old, now *resource) {
	e := s.head.evaluator
	reason, found, deleteFirst := plan.ForTrigger, e.triggered(old, now), now.deleteFirst
	for _, with := range e.replacedWith(now) {
		var other replacement
		switch its := s.stepOf(with); {
		case with.state == nil:
			other = e.replacementOf(with)
		case its != nil && its.Op == plan.Replace && !its.Unsure:
			other = replacement{impact: cloud.Replaces, Edit: its.Edit}
			if deleteFirst = deleteFirst || its.DeleteFirst; its.Edit.What == "" {
				other.Edit = plan.Edit{What: with.name + " is replaced", Old: its.Old.Name, New: its.New.Name}
			}
		}
		if other.impact > found.impact && !other.created {
			reason, found = plan.ForOther, other
			deleteFirst = deleteFirst || e.option(with, "deleteBeforeReplace").Is("true")
		}
	}
	if e.err != nil || e.base.err != nil {
		found = replacement{impact: cloud.Unlisted, Edit: plan.Edit{What: "the options of " + now.name + " cannot be evaluated"}}
		e.err, e.base.err = nil, nil
	}
	switch {
	case found.impact == cloud.Keeps || step.Op == plan.Replace:
	case found.impact == cloud.Unlisted:
		s.plan.Others[now.state.URN] = plan.Other{Op: plan.Update, Edit: found.Edit, Unlisted: true}
	default:
		step.Op, step.DeleteFirst, step.Edit, step.ReplaceReasons = plan.Replace, deleteFirst, found.Edit, []string{reason}
		if found.impact == cloud.MayReplace {
			step.Assumes = mayKeepValue
		}
	}
}

const mayKeepValue = "the edit does not just restate the present value"

// addClusters adds each cluster that changes to the plan.
func (s simulation) addClusters() {
	e := s.head.evaluator
	if e == nil {
		return
	}
	for _, local := range slices.Sorted(maps.Keys(e.byURN)) {
		r := e.byURN[local]
		if !r.isCluster() {
			continue
		}
		found := e.replacementOf(r)
		other := plan.Other{Op: plan.Replace, Edit: found.Edit, Cluster: true, Unlisted: found.impact == cloud.Unlisted}
		switch {
		case found.impact == cloud.Keeps:
			continue
		case found.created:
			other.Op = plan.Create
		case other.Unlisted:
			other.Op = plan.Update
		case found.impact == cloud.MayReplace:
			other.Assumes = mayKeepValue
		}
		s.plan.Others[e.urn(r)] = other
	}
}

// replacesProvider is [plan.Replaces], for which a cluster that is made anew settles what is unknown.
func (s simulation) replacesProvider(old, now *plan.Settings, provider plan.URN) release.Relation {
	relation := plan.Replaces(old, now)
	if r := s.head.evaluator.byURN[provider.Local()]; r != nil && relation == release.Unresolved {
		for _, urn := range r.state.Needs {
			if other := s.plan.Others[urn]; other.Cluster && !other.Unlisted && other.Assumes == "" {
				return release.Different
			}
		}
	}
	return relation
}
