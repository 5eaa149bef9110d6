package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var remoteStorageNamespace = Rule{
	ID:      "remote-storage-namespace",
	Default: release.Warning,
	Title:   "A new or newly remote Flux release stores in a namespace that the remote cluster is not given.",
	judge: func(change *release.Change) *match {
		if change.StorageMissing == nil {
			return nil
		}
		after := change.After
		return &match{effect: *change.StorageMissing, summary: fmt.Sprintf(
			"Release %s stores its Helm record in namespace %s, which nothing here creates in cluster %s.",
			after.Identity, after.StorageNamespace, after.Cluster)}
	},
}
