package cli

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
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
	if err := checkCount(f.limit); err != nil {
		return err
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
	h := &historyRun{repo: repo, checker: checker, request: request, bar: a.newProgress(len(ids)), result: report.History{Fetched: f.fetch.download}}
	write := sync.OnceValue(func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.bar.clear()
		if h.bar.out = nil; ctx.Err() != nil {
			h.result.Stopped = fmt.Sprintf("It was interrupted, with %d more to check.", len(ids)-h.result.Checked)
		}
		return report.WriteHistory(a.Stdout, format, &h.result, a.screen(false))
	})
	// The check under way may take longer than an interrupted process lives.
	defer context.AfterFunc(ctx, func() { _ = write() })()
	if err := h.checkCommits(ctx, ids); err != nil && ctx.Err() == nil {
		h.bar.clear()
		return err
	}
	return cmp.Or(write(), ctx.Err())
}

func checkCount(limit int) error {
	if limit < 0 {
		return fmt.Errorf("-n %d is not a number of commits: give 1 or more, or 0 for all", limit)
	}
	return nil
}

// historyRun checks one commit after another. Its result can be printed at any time, under mu.
type historyRun struct {
	repo    *gittree.Repo
	checker *check.Checker
	request check.Request
	// sawRelease is set once a commit has shown one.
	sawRelease bool

	mu     sync.Mutex
	bar    *progress
	result report.History
}

func (h *historyRun) update(change func(*report.History)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.result)
}

func (h *historyRun) checkCommits(ctx context.Context, ids []string) error {
	complete, err := eachCommit(h.repo, ids, func(i int, parent, commit *gittree.Commit) (bool, error) {
		h.update(func(*report.History) { h.bar.show(i) })
		entry, err := h.checkCommit(ctx, parent, commit)
		if ctx.Err() != nil || h.repo.Err() != nil {
			return false, err
		}
		if err != nil {
			entry.Failure = err.Error()
		}
		h.update(func(history *report.History) {
			if history.Checked++; len(entry.Findings) > 0 || entry.Failure != "" {
				history.Commits = append(history.Commits, entry)
			}
		})
		return true, nil
	})
	if err != nil || ctx.Err() != nil {
		return err
	}
	if !complete {
		h.update(func(history *report.History) { history.Stopped = shallowClone })
	}
	if h.sawRelease || len(ids) == 0 {
		return nil
	}
	// A commit that takes a shortcut counts no releases, so the newest is asked for its own.
	newest, err := h.repo.Commit(ids[0])
	if err != nil {
		return err
	}
	// If that fails, so has the commit's check, and the report says why.
	if inventory, err := h.checker.List(ctx, newest.Tree, h.request.Config); err == nil && len(inventory.Releases) == 0 {
		h.update(func(history *report.History) { history.Unseen = inventory })
	}
	return nil
}

const shallowClone = "The clone is shallow, and ends there: `git fetch --unshallow` brings the rest."

// eachCommit visits commits with their first parents, which is nil for a root, while visit returns true.
// It reports false if it came to the end of a shallow clone.
func eachCommit(repo *gittree.Repo, ids []string, visit func(i int, parent, commit *gittree.Commit) (bool, error)) (bool, error) {
	var parent *gittree.Commit
	for i, id := range ids {
		commit, err := parent, error(nil)
		if commit == nil || commit.ID != id {
			if commit, err = repo.Commit(id); err != nil {
				return true, err
			}
		}
		if parent = nil; len(commit.Parents) > 0 {
			if parent, err = repo.Commit(commit.Parents[0]); err != nil {
				return false, nil
			}
		}
		if more, err := visit(i, parent, commit); !more {
			return true, err
		}
	}
	return true, nil
}

func (h *historyRun) checkCommit(ctx context.Context, parent, commit *gittree.Commit) (report.Commit, error) {
	entry, request := report.Commit{ID: commit.ID, Subject: commit.Subject()}, h.request
	request.Base, request.Head = sideOf(h.repo, parent), sideOf(h.repo, commit)
	commits := []*gittree.Commit{commit}
	if len(commit.Parents) > 1 {
		var err error
		if commits, err = h.repo.Between(parent, commit); err != nil {
			return entry, err
		}
	}
	request.Statements = messagesOf(commits...)
	heap.SetTrees(request.Base.Tree, request.Head.Tree)
	result, err := h.checker.Check(ctx, request)
	if err != nil {
		return entry, err
	}
	if counts := result.Coverage.Releases; counts != nil && *counts != (release.Counts{}) {
		h.sawRelease = true
	}
	entry.Subject, entry.Findings = result.Redact(entry.Subject), result.Findings
	return entry, nil
}
