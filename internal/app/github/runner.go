package github

import (
	"fmt"
	"os"
	"strings"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

// maxSummary is the size above which the runner drops a step's summary whole.
const maxSummary = 1 << 20

// RunURL returns the address of the job's run, or "" outside Actions.
func RunURL(getenv func(string) string) string {
	server, repository, run := getenv("GITHUB_SERVER_URL"), getenv("GITHUB_REPOSITORY"), getenv("GITHUB_RUN_ID")
	if server == "" || repository == "" || run == "" {
		return ""
	}
	return fmt.Sprintf("%s/%s/actions/runs/%s", server, repository, run)
}

// WriteSummary adds the report to the step's summary, if the runner keeps one.
func WriteSummary(getenv func(string) string, r *report.Report) error {
	file := getenv("GITHUB_STEP_SUMMARY")
	if file == "" {
		return nil
	}
	room := maxSummary
	if info, err := os.Stat(file); err == nil {
		room -= int(info.Size())
	}
	summary := report.MarkdownText(r, report.Options{MaxBytes: max(1, room), RunURL: RunURL(getenv)})
	if len(summary) > room {
		return nil
	}
	return edit.Append(file, []byte(summary))
}

// WriteOutputs sets the step's outputs, if the runner takes any. The path of the
// SARIF file may be empty.
func WriteOutputs(getenv func(string) string, r *report.Report, sarif string) error {
	file := getenv("GITHUB_OUTPUT")
	if file == "" {
		return nil
	}
	outputs := fmt.Sprintf("errors=%d\nwarnings=%d\nnotes=%d\n", r.Count(release.Error), r.Count(release.Warning), r.Count(release.Note))
	if sarif != "" && !strings.ContainsAny(sarif, "\r\n") {
		outputs += "sarif=" + sarif + "\n"
	}
	return edit.Append(file, []byte(outputs))
}
