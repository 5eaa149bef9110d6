package rules

import "github.com/helmguard/helmguard/release"

var namespaceDeleted = Rule{
	ID:      "namespace-deleted",
	Default: release.Error,
	Title:   "The Namespace is deleted or replaced under a release that stays.",
	judge: func(change *release.Change) *match {
		return matchLoss(change, change.NamespaceLoss, release.Namespace, "A namespace is deleted under release %s.")
	},
}
