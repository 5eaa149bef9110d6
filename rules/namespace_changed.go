package rules

import "github.com/helmguard/helmguard/release"

var namespaceChanged = Rule{
	ID:      "namespace-changed",
	Default: release.Error,
	Title:   "A release's effective namespace changes.",
	judge:   judgeMove(release.Namespace, "Release %s moves %s.", "namespace"),
}
