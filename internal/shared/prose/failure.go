package prose

import (
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

const (
	// Mend is the remedy for a file that newly fails.
	Mend = "Mend the file, and check again."
	// Shrink is the remedy for what is past a limit.
	Shrink = "Make it smaller, or split it."
	// SinceAncestor ends the detail of a change that comes with a repair.
	SinceAncestor = " Base is broken, so this is measured against the last commit that was not."
)

// Reason returns an error's clause, with its place unless a finding shows that anyway.
func Reason(err *source.Error, shown release.Location) string {
	if err.At.Path != "" && (err.At.Path != shown.Path || err.At.Line != 0 && err.At.Line != shown.Line) {
		return fmt.Sprintf("at %s, %s", err.At, err.Reason)
	}
	return err.Reason
}

// Failure returns the message and the remedy of a new failure. Fails is what the subject does, such as "does not build".
func Failure(tool release.Tool, subject, fails, reason string, isLimit bool) (message, remedy string) {
	if isLimit {
		return fmt.Sprintf("%s is past a limit of helmguard: %s. Its releases are not checked.", subject, reason), Shrink
	}
	return fmt.Sprintf("%s %s: %s. %s applies nothing of it, so its releases are not checked.", subject, fails, reason, tool.Title()), Mend
}

// StillFailing returns the reason and the remedy of an edit to what fails in base too. Failed is such as "did not build".
func StillFailing(subject, failed string, err *source.Error, shown release.Location) (reason, remedy string) {
	if err.Limit {
		return fmt.Sprintf("It feeds %s, which is past a limit of helmguard: %s.", subject, Reason(err, shown)), Shrink
	}
	return fmt.Sprintf("It feeds %s, which %s before this change either: %s.", subject, failed, Reason(err, shown)),
		"Mend it. The check of that change goes back to the last commit that was not broken."
}
