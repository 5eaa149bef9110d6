package rules

import "github.com/helmguard/helmguard/release"

var unreadChange = Rule{
	ID:      "unread-change",
	Default: release.Note,
	Title:   "The change edits something that may decide a release's identity, and that was not read or cannot be judged.",
}

// Unread returns the finding for an edit that was not checked, and false if its rule is off.
func (s Settings) Unread(edit release.Unread) (release.Finding, bool) {
	finding, applies := s.problem(unreadChange, release.UnknownOutcome, release.Problem{
		Tool: edit.Tool, Owner: edit.Owner, Location: edit.Location, Message: "Not checked: " + edit.Edit + ".", Remedy: edit.Remedy,
	})
	finding.Detail = edit.Reason
	if edit.Requested {
		finding.Severity = max(finding.Severity, release.Warning)
	}
	return finding, applies
}
