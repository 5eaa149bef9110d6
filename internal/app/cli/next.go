package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/ci"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/redact"
)

// next returns the commands that a report may suggest. Each sees the change as this run does.
func (a *app) next(j *job, f *requestFlags, paths []string) report.Next {
	var next report.Next
	if j.isForPullRequest() {
		next.Reads = report.Description
	} else if j.request.Head.Name == report.Index {
		next.Reads = report.FilesOnly
	}
	shared, repeatable := a.sharedFlags(j, f)
	program := a.programName()
	command := func(name string, more ...[]string) string {
		return strings.Join(slices.Concat([]string{program, name}, shared, slices.Concat(more...)), " ")
	}
	if !repeatable {
		next.List = command("list")
		return next
	}
	var revision, head []string
	if id := j.request.Head.Name; j.event == nil && id != report.WorkTree && id != report.Index {
		if tip, err := j.repo.Head(); err != nil || tip == nil || tip.ID != id || j.repo.Bare {
			revision, head = []string{"--rev", report.Abbreviated(id)}, []string{"--head", report.Abbreviated(id), "--dry-run"}
		}
	}
	next.List = command("list", revision)
	// A plan that came through a pipe, or that a runner made, cannot be given again.
	piped := slices.ContainsFunc(slices.Concat(j.request.Plans, j.request.Previews), func(file *check.InputFile) bool { return file.Name == standardInput })
	if piped || j.event != nil && j.hasPlans() {
		return next
	}
	change := slices.Concat(j.baseFlags(f), head, flagEach("--replace", f.replace), flagEach("--terraform-plan", f.plans), flagEach("--pulumi-preview", f.previews))
	if f.pullCharts {
		change = append(change, "--pull-charts")
	}
	next.Fix, next.FixOnlyPrints = command("fix", change, flagEach("", paths)), head != nil
	// It takes no paths, and would accept what the report does not show.
	if head == nil && len(paths) == 0 {
		next.Accept = command("accept", change)
	}
	return next
}

func (j *job) isForPullRequest() bool {
	return j.event != nil && (j.event.Kind == ci.PullRequest || j.event.Kind == ci.MergeQueue)
}

// sharedFlags returns the flags that every command takes, and false if they name what only a CI runner has.
func (a *app) sharedFlags(j *job, f *requestFlags) ([]string, bool) {
	var flags []string
	config := f.config
	if j.event != nil {
		if config = j.request.ConfigPath; len(f.fetch.sources) > 0 || f.config != "" && config == "" {
			return nil, false
		}
	} else if a.directory != "." {
		flags = flagEach("-C", []string{a.directory})
	}
	if config != "" {
		flags = append(flags, "--config", prose.ShellWord(config))
	}
	if f.fetch.download {
		flags = append(flags, "--fetch")
	}
	for _, value := range f.fetch.sources {
		address, dir, _ := strings.Cut(value, "=")
		flags = append(flags, "--source", prose.ShellWord(redact.Address(address)+"="+dir))
	}
	return flags, true
}

// baseFlags returns the flags by which the author's own checkout gets this run's base.
func (j *job) baseFlags(f *requestFlags) []string {
	var flags []string
	if j.request.Head.Name == report.Index {
		flags = []string{"--staged"}
	}
	isPull := j.isForPullRequest() && f.base == ""
	switch {
	case isPull && j.event.OtherTarget != "":
		return append(flags, "--base", `"$(git merge-base `+prose.ShellWord("origin/"+j.event.OtherTarget)+` HEAD)"`)
	case isPull || j.request.Base.Name == report.EmptyTree:
		return flags
	case j.event != nil || j.change.Base != nil:
		return append(flags, "--base", report.Abbreviated(j.request.Base.Name))
	case f.base != "":
		return append(flags, "--base", prose.ShellWord(f.base))
	default:
		return flags
	}
}

// flagEach gives each value after the flag, which is empty for arguments.
func flagEach(flag string, values []string) []string {
	var words []string
	for _, value := range values {
		words = append(words, strings.TrimSpace(flag+" "+prose.ShellWord(value)))
	}
	return words
}

// programName is what to type for this program. The one that pre-commit runs is not on the user's PATH.
func (a *app) programName() string {
	file := filepath.Base(a.Program)
	if a.getenv("PRE_COMMIT") == "" || strings.TrimSuffix(file, ".exe") != "helmguard" {
		return "helmguard"
	}
	for _, dir := range filepath.SplitList(a.getenv("PATH")) {
		// pre-commit puts the hook's own Go environment first.
		if _, err := os.Stat(filepath.Join(dir, file)); err == nil && !strings.Contains(dir, "golangenv-") {
			return "helmguard"
		}
	}
	if home := a.getenv("HOME"); home != "" && strings.HasPrefix(a.Program, home+"/") {
		return "~/" + prose.ShellWord(strings.TrimPrefix(a.Program, home+"/"))
	}
	return prose.ShellWord(filepath.ToSlash(a.Program))
}
