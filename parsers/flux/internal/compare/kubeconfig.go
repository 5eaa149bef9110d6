package compare

import (
	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// compareRemotes corrects what the names of two releases' kubeConfigs say by what the repository holds under them.
func compareRemotes(ch *change) {
	was, is := ch.before.Remotes(), ch.after.Remotes()
	if len(was) != len(is) || len(was) == 0 {
		return
	}
	allSame := ch.before.Ref == ch.after.Ref
	for i := range was {
		switch relation := relateRemotes(was[i], is[i]); {
		case was[i].Key == "" || is[i].Key == "":
			allSame = false
		case relation == release.Different:
			ch.Differs, ch.Unresolved, ch.remotes = ch.Differs|release.Cluster, ch.Unresolved&^release.Cluster, [2]deploy.Remote{was[i], is[i]}
			return
		case relation == release.Unresolved && !ch.Differs.Has(release.Cluster):
			allSame, ch.Unresolved, ch.remotes = false, ch.Unresolved|release.Cluster, [2]deploy.Remote{was[i], is[i]}
		case relation == release.Unresolved:
			allSame = false
		}
	}
	if allSame {
		ch.Differs, ch.Unresolved = ch.Differs&^release.Cluster, ch.Unresolved&^release.Cluster
	}
}

// relateRemotes knows that a cloud gives a cluster one name, and that it may have several addresses and Secrets.
func relateRemotes(was, is deploy.Remote) release.Relation {
	relation := token.Value(was.Text).Compare(token.Value(is.Text))
	if was.Key != is.Key || was.Key == "address" && relation == release.Different {
		return release.Unresolved
	}
	return relation
}

// showRemotes spells out the clusters that differ behind their kubeConfigs.
func (ch *change) showRemotes() {
	for i, model := range []*release.Release{ch.Before, ch.After} {
		if remote := ch.remotes[i]; remote.Key != "" {
			model.Cluster = token.Value(redact.Address(remote.Text))
		}
	}
}

// remoteCause returns the line that changes the cluster behind a kubeConfig.
func (d *clusterDiff) remoteCause(ch *change) (release.Location, bool) {
	was, is := ch.remotes[0], ch.remotes[1]
	if was.Key == "" {
		return release.Location{}, false
	}
	q := cause.Query{Old: []string{was.Text}, New: []string{is.Text}, Keys: map[string]int{was.Key: cause.MaxWeight}}
	q.Keys[is.Key] = cause.MaxWeight
	for _, object := range was.From {
		q.Base = append(q.Base, objectSpans(object, d.base.Repository)...)
	}
	for _, object := range is.From {
		q.Head = append(q.Head, objectSpans(object, d.head.Repository)...)
	}
	return d.causes.Find(q)
}
