package rules

import "github.com/helmguard/helmguard/release"

var releaseNameChanged = Rule{
	ID:      "release-name-changed",
	Default: release.Error,
	Title:   "A release's effective Helm name changes.",
	judge:   judgeMove(release.Name, "Release %s is renamed %s.", ""),
}
