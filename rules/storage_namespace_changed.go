package rules

import "github.com/helmguard/helmguard/release"

var storageNamespaceChanged = Rule{
	ID:      "storage-namespace-changed",
	Default: release.Error,
	Title:   "The namespace that holds a release's Helm record changes.",
	judge:   judgeMove(release.StorageNamespace, "The Helm record of release %s moves %s.", "namespace"),
}
