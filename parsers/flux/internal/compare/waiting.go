package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
)

// addWaiting adds what the change does once the tags of this repository that the cluster follows
// hold it. It returns that comparison, and nil if the cluster follows none.
func (d *clusterDiff) addWaiting() *clusterDiff {
	base, head := d.base.AtNextTag(), d.head.AtNextTag()
	if base == nil || head == nil {
		return nil
	}
	later := newClusterDiff(d.comparison, base, head, d.causes)
	later.run()
	later.reportUnreadInputs()
	judged := map[deploy.Ref]bool{}
	for _, ch := range d.changes {
		judged[cmp.Or(ch.before, ch.after).Ref] = len(ch.Effects()) > 0
	}
	for _, u := range d.updates {
		judged[u.after.Ref] = true
	}
	for _, ch := range later.changes {
		r := cmp.Or(ch.before, ch.after)
		tag := ownTagOf(r.Cluster, r.Applier(), r)
		if tag == nil && ch.NamespaceLoss == nil && ch.DataLoss == nil || judged[r.Ref] || len(ch.Effects()) == 0 {
			continue
		}
		ch.addDetail(" " + takesEffect(cmp.Or(tag, ownTagOf(head, nil, nil))))
		for _, effect := range ch.Effects() {
			effect.Deferred = true
		}
		d.changes = append(d.changes, ch)
	}
	for _, u := range later.updates {
		if tag := ownTagOf(head, u.after.Applier(), u.after); tag != nil && !judged[u.after.Ref] {
			u.Deferred, u.Assumes = takesEffect(tag), cmp.Or(u.Assumes, "nothing else changes before then")
			d.updates = append(d.updates, u)
		}
	}
	for _, applier := range failed(head) {
		if was, tag := later.inBase(applier), ownTagOf(head, applier, nil); tag != nil && was != nil && was.Failure() == nil && !failsIn(applier, d.head) {
			problem := problemOf(later.blameFailure(applier), []failure{later.newFailure(was, applier)})
			problem.Message, problem.Assumes = problem.Message+" "+takesEffect(tag), "nothing else changes before then"
			d.result.Failures = append(d.result.Failures, problem)
		}
	}
	d.secrets = slices.Concat(d.secrets, later.secrets, base.Secrets, head.Secrets)
	d.result.Sensitive = slices.Concat(d.result.Sensitive, base.Sensitive(), head.Sensitive())
	return later
}

// ownTagOf returns the tag of this repository behind which an applier or a release waits, or nil. Without either, it is any of the cluster.
func ownTagOf(c *deploy.Cluster, applier *deploy.Applier, r *deploy.Release) *deploy.Origin {
	for _, o := range c.Origins() {
		if o.OwnTag && (applier == nil || o.Feeds(applier, r)) {
			return o
		}
	}
	return nil
}

func takesEffect(tag *deploy.Origin) string {
	if tag.Range != "" {
		return fmt.Sprintf("This takes effect with the next tag of this repository that matches %s, which %s follows.", tag.Range, tag.Name)
	}
	return fmt.Sprintf("This takes effect when %s moves from %s to a tag or a commit that has this change.", tag.Name, versionOf(tag))
}
