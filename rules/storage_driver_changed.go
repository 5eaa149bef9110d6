package rules

import "github.com/helmguard/helmguard/release"

var storageDriverChanged = Rule{
	ID:      "storage-driver-changed",
	Default: release.Error,
	Title:   "The backend that holds a release's Helm record changes.",
	judge:   judgeMove(release.StorageDriver, "The Helm record of release %s moves %s.", "storage driver"),
}
