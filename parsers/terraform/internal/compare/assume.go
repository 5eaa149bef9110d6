package compare

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// Some files feed a release only under an assumption: that an unknown path is
// theirs, or that they are passed with -var-file. Both sides are then evaluated
// under it, so that only an edit which would move a release is reported.

// maxAssumptions bounds the further evaluations for one root.
const maxAssumptions = 64

// outcomeOf compares two snapshots apart from all others. It keeps the changes that are harmful.
func (c *comparer) outcomeOf(base, head *deploy.Snapshot, delta *source.Delta) release.Comparison {
	step := &Step{Base: base, Head: head, Delta: delta, Apart: true}
	changes := Changes([]*Step{step}, func() []*deploy.Snapshot { return nil })
	found := step.Modules()
	found.Changes = slices.DeleteFunc(append(changes, found.Changes...), func(change release.Change) bool {
		return change.Before == nil || Harm(&change) == nil
	})
	c.result.Secrets = append(c.result.Secrets, step.Secrets()...)
	c.result.Sensitive = append(c.result.Sensitive, step.Sensitive()...)
	return found
}

// addUnknownPaths follows each changed file that a path with unknown parts could be.
func (c *comparer) addUnknownPaths(step *Step) {
	if step.Planned() || !step.Base.Exists() || !step.Head.Exists() || len(step.Head.Paths) == 0 {
		return
	}
	// A block that has a finding under no assumption needs no other.
	judged := map[string]bool{}
	for _, change := range c.result.Changes {
		if change.Before != nil && change.Before.Root == step.Base.Root.Name() {
			judged[blockOf(change.Before)] = true
		}
	}
	tried := map[string]bool{}
	for _, unknown := range step.Head.Paths {
		assume := unknown.Matcher()
		for _, name := range c.changed() {
			assumption, fits := assume(name)
			if !fits || tried[assumption.Clause] || config.IsConfig(path.Base(name)) {
				continue
			}
			if tried[assumption.Clause] = true; len(tried) > maxAssumptions {
				c.addFile(name, fmt.Sprintf("It is one of more than %d changed files that a path in %s could be.", maxAssumptions, step.Head.Root.Name()), passPlan)
				return
			}
			c.addAssumed(step, name, assumption, judged)
		}
	}
}

func blockOf(r *release.Release) string {
	address, _ := addr.Parse(r.Owner)
	return address.Blocks().String()
}

func (c *comparer) addAssumed(step *Step, name string, assumption eval.Assumption, judged map[string]bool) {
	base, head := step.Base.Assuming(assumption), step.Head.Assuming(assumption)
	if fault := cmp.Or(base.Fault, head.Fault); fault != nil {
		c.unread(step, name, fault)
		return
	}
	found := c.outcomeOf(base, head, step.Delta)
	if base.Failed() {
		// Base could not be applied so, as for a workspace whose file is new.
		return
	}
	changes := found.Changes
	found.Changes = nil
	for _, change := range changes {
		harm := Harm(&change)
		// Two paths may lead to one edit, as a fileset and a file of each of its names do.
		key := reported{harm.Cause, change.Before.Root + " " + change.Before.String()}
		if !judged[blockOf(change.Before)] && !c.reported[key] {
			c.reported[key] = true
			found.Changes = append(found.Changes, release.Change{
				Before: change.Before, After: change.After, PairedBy: change.PairedBy, Causes: change.Causes,
				Unresolved: (change.Differs | change.Unresolved) & release.IdentityFields,
				Doubt: &release.Effect{
					Outcome: release.UnknownOutcome, Cause: harm.Cause, Pruned: harm.Pruned,
					Detail: fmt.Sprintf("It reads %s where %s. %s", name, assumption.Clause, harm.Detail),
					Remedy: "Restore the file, or pass a plan with --terraform-plan to settle it.",
				},
			})
		}
	}
	c.add(found)
}
