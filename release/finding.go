package release

import "fmt"

// Severity is how much a finding matters. The zero Severity is invalid.
type Severity int

// The severities, in rising order.
const (
	Note Severity = iota + 1
	Warning
	Error
)

// String returns "note", "warning" or "error".
func (s Severity) String() string {
	switch s {
	case Note:
		return "note"
	case Warning:
		return "warning"
	case Error:
		return "error"
	default:
		return fmt.Sprintf("Severity(%d)", int(s))
	}
}

// ParseSeverity is the inverse of [Severity.String].
func ParseSeverity(text string) (Severity, bool) {
	for s := Note; s <= Error; s++ {
		if s.String() == text {
			return s, true
		}
	}
	return 0, false
}

// Finding is what a rule says about one release in one cluster, or about a problem.
type Finding struct {
	Rule     string
	Severity Severity
	Outcome  Outcome
	// Tool is empty for a finding about helmguard's own input.
	Tool  Tool
	Owner string
	// Before and After are nil where there is no such release.
	Before, After *Release
	PairedBy      string
	// Changed holds every field that differs or is unresolved.
	Changed Field

	Location Location
	// Excerpt is the text of the location's line, or empty if it may hold a secret.
	Excerpt string
	// Deleted is set where the cause is a deletion, which the location is only the nearest line to.
	Deleted *Deletion
	Related []Related

	// Summary is one sentence that says what changed, from what to what.
	Summary string
	// Detail says what the apply does. It is equal for releases that share a cause.
	Detail string
	Remedy string
	// ToKeepData are the steps that make the change and keep the data, each as a clause.
	ToKeepData []string
	Fixes      []Fix
	// Effect is the fact that the rule judged; nil for a finding about no release.
	Effect *Effect
	// AtStake is nil where nothing is uninstalled.
	AtStake *Stake

	// Pattern is what an acknowledgement must name; empty if none can.
	Pattern string
	// Policy is set when the change is declared as intended.
	Policy *Policy
	// Unmerged is set in a git hook for a release that the default branch never had.
	Unmerged bool
	// Fingerprint identifies the finding across runs.
	Fingerprint string
}

// Deletion is a run of lines that head no longer has.
type Deletion struct {
	// Lines counts them all. Quoted holds the few that tell most, without any that may hold a secret.
	Lines  int
	Quoted []Line
	// Replaced is set where the location's own line takes their place.
	Replaced bool
}

// Line is a line of base.
type Line struct {
	Number int
	Text   string
}

// Message returns the summary and the detail as one text.
func (f *Finding) Message() string {
	if f.Detail == "" {
		return f.Summary
	}
	return f.Summary + " " + f.Detail
}

// Policy is the declaration that makes a change intended.
type Policy struct {
	Kind PolicyKind
	// Source says where it is declared: a location in a file, a flag or a setting.
	Source  string
	Pattern string
	// Reason is the author's own words.
	Reason string
}

// PolicyKind is one of the forms of a replace policy.
type PolicyKind string

// The forms of a replace policy.
const (
	Native          PolicyKind = "native"
	Acknowledgement PolicyKind = "acknowledgement"
	Standing        PolicyKind = "standing"
)
