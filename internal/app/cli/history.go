package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/report"
)

type historyFlags struct {
	limit          int
	format, config string
	full           bool
	fetch          fetchFlags
}

const defaultHistory = 500

func (a *app) historyCommand() *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use:   "history [RANGE]",
		Short: "Show what check would have said on each past commit",
		Long: "Show what check would have said on each first-parent commit of RANGE (default: HEAD), against its parent.\n" +
			"Findings do not change the exit code.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.history(command.Context(), &f, append(args, "HEAD")[0])
		},
	}
	command.Flags().IntVarP(&f.limit, "max-count", "n", defaultHistory, "the `number` of commits; 0 for all")
	command.Flags().BoolVar(&f.full, "full", false, "take no shortcuts; the findings are the same")
	registerPlainFormat(command, &f.format)
	registerConfig(command, &f.config)
	f.fetch.register(command)
	return command
}

func (a *app) history(ctx context.Context, f *historyFlags, revisions string) error {
	format, err := parsePlainFormat(f.format)
	if err != nil {
		return err
	}
	if f.limit < 0 {
		return fmt.Errorf("-n %d is not a number of commits: give 1 or more, or 0 for all", f.limit)
	}
	request := check.Request{Full: f.full}
	if request.Config, err = a.readConfig(f.config); err != nil {
		return err
	}
	repo, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer repo.Close()
	ids, err := repo.FirstParents(revisions, f.limit)
	if err != nil {
		return err
	}
	checker, err := a.newChecker(ctx, repo, &f.fetch, false)
	if err != nil {
		return err
	}
	heap.Relax()
	bar := progress{total: len(ids)}
	if isTerminal(a.Stderr) {
		bar.out = a.Stderr
	}
	history, err := checkCommits(ctx, repo, checker, ids, request, &bar)
	bar.clear()
	if err != nil {
		return err
	}
	return report.WriteHistory(a.Stdout, format, history, report.Options{Color: a.color()})
}

func checkCommits(ctx context.Context, repo *gittree.Repo, checker *check.Checker, ids []string, request check.Request, bar *progress) (*report.History, error) {
	history := &report.History{}
	var parent *gittree.Commit
	for i, id := range ids {
		bar.show(i)
		commit, err := parent, error(nil)
		if commit == nil || commit.ID != id {
			if commit, err = repo.Commit(id); err != nil {
				return nil, err
			}
		}
		if parent = nil; len(commit.Parents) > 0 {
			if parent, err = repo.Commit(commit.Parents[0]); err != nil {
				history.Stopped = "The clone is shallow, and ends there: `git fetch --unshallow` brings the rest."
				return history, ctx.Err()
			}
		}
		entry, err := checkCommit(ctx, repo, checker, request, parent, commit)
		if ctx.Err() != nil || repo.Err() != nil {
			return nil, err
		}
		if err != nil {
			entry.Failure = err.Error()
		}
		if history.Checked++; len(entry.Findings) > 0 || entry.Failure != "" {
			history.Commits = append(history.Commits, entry)
		}
	}
	return history, nil
}

func checkCommit(ctx context.Context, repo *gittree.Repo, checker *check.Checker, request check.Request, parent, commit *gittree.Commit) (report.Commit, error) {
	entry := report.Commit{ID: commit.ID, Subject: commit.Subject()}
	request.Base, request.Head = sideOf(repo, parent), sideOf(repo, commit)
	commits := []*gittree.Commit{commit}
	if len(commit.Parents) > 1 {
		var err error
		if commits, err = repo.Between(parent, commit); err != nil {
			return entry, err
		}
	}
	request.Statements = messagesOf(commits...)
	heap.SetTrees(request.Base.Tree, request.Head.Tree)
	result, err := checker.Check(ctx, request)
	if err != nil {
		return entry, err
	}
	entry.Subject, entry.Findings = result.Redact(entry.Subject), result.Findings
	return entry, nil
}

// progress draws a bar on a terminal, and nothing where out is nil.
type progress struct {
	out            io.Writer
	total, percent int
}

func (p *progress) show(done int) {
	const width = 30
	if percent := 100 * done / p.total; p.out != nil && (done == 0 || percent != p.percent) {
		p.percent = percent
		filled := width * done / p.total
		_, _ = fmt.Fprintf(p.out, "\r[%s%s] %d of %d commits", strings.Repeat("#", filled), strings.Repeat(".", width-filled), done, p.total)
	}
}

func (p *progress) clear() {
	if p.out != nil {
		_, _ = fmt.Fprint(p.out, "\r\x1b[K")
	}
}
