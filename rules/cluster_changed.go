package rules

import "github.com/helmguard/helmguard/release"

var clusterChanged = Rule{
	ID:      "cluster-changed",
	Default: release.Error,
	Title:   "A release now targets another cluster.",
	judge:   judgeMove(release.Cluster, "Release %s moves %s.", ""),
}
