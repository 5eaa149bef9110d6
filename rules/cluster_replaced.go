package rules

import "github.com/helmguard/helmguard/release"

var clusterReplaced = Rule{
	ID:      "cluster-replaced",
	Default: release.Error,
	Title:   "The cluster under a release is replaced, and nothing effective ties the release to it.",
	judge: func(change *release.Change) *match {
		return matchLoss(change, change.ClusterLoss, release.Cluster, "The cluster under release %s is replaced.")
	},
}
