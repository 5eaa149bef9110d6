package catalog

import (
	"regexp"

	"github.com/hashicorp/go-version"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

var writtenVersion = regexp.MustCompile(`\d+(\.\d+)*`)

// commitID also matches one that is all digits, and so would pass for a version.
var commitID = regexp.MustCompile(`^[0-9a-f]{6,40}$`)

// covers reports whether a ref or a constraint may mean a version that the stand-in was read from,
// or a later one that promises to be compatible. No version at all means the newest.
func (s standIn) covers(wanted string) bool {
	if wanted == "" || wanted == "main" || wanted == "master" {
		return true
	}
	constraint, err := version.NewConstraint(wanted)
	if err != nil || commitID.MatchString(wanted) {
		return false
	}
	oldest, newest := version.Must(version.NewVersion(s.oldest)), version.Must(version.NewVersion(s.newest))
	if constraint.Check(oldest) || constraint.Check(newest) {
		return true
	}
	written, err := version.NewVersion(writtenVersion.FindString(wanted))
	if err != nil || written.LessThan(oldest) {
		return false
	}
	is, read := written.Segments(), newest.Segments()
	return written.LessThan(newest) || is[0] == read[0] && (is[0] > 0 || is[1] == read[1])
}

// major returns the highest major version that a ref or a constraint may mean, up to the newest that was read.
func (s standIn) major(wanted string) int {
	return min(version.Must(version.NewVersion(s.newest)).Segments()[0], config.AllowedMajors([]string{wanted}).Highest)
}
