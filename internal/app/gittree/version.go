package gittree

import (
	"fmt"
	"regexp"

	"github.com/Masterminds/semver/v3"
)

// oldestGit is the first with `rev-parse --show-object-format`.
const oldestGit = "2.25"

// OldGitError says that the git on PATH lacks something.
type OldGitError struct{ Found, Needed string }

func (e *OldGitError) Error() string {
	return fmt.Sprintf("git %s is too old: install git %s or later", e.Found, e.Needed)
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Require returns an [*OldGitError] if git is older than a version. It starts a process, so it is for explaining a failure.
func (r *Repo) Require(needed string) error {
	out, _ := r.Git("version")
	found, err := semver.NewVersion(versionNumber.FindString(out))
	if err == nil && found.LessThan(semver.MustParse(needed)) {
		return &OldGitError{found.String(), needed}
	}
	return nil
}
