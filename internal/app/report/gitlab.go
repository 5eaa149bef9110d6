package report

import "github.com/helmguard/helmguard/release"

// codeQualityIssue is an item of GitLab's Code Quality report.
type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var codeQualitySeverities = map[release.Severity]string{release.Error: "critical", release.Warning: "minor", release.Note: "info"}

func newCodeQualityIssue(f release.Finding) codeQualityIssue {
	issue := codeQualityIssue{
		Description: paragraph(&f), CheckName: f.Rule, Fingerprint: f.Fingerprint, Severity: codeQualitySeverities[f.Severity],
	}
	at := withPathAndLine(f.Location)
	issue.Location.Path, issue.Location.Lines.Begin = at.Path, at.Line
	return issue
}
