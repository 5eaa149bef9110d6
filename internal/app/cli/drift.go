package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/drift"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

type driftFlags struct {
	list               listFlags
	installed, cluster string
	roots, ignore      []string
	limit              int
}

// defaultSearch is how many commits are searched for the one that dropped a release.
const defaultSearch = 2000

func (a *app) driftCommand() *cobra.Command {
	var f driftFlags
	command := &cobra.Command{
		Use:   "drift --installed FILE",
		Short: "Compare the declared releases with those that run",
		Long: "Compare the releases of one root with the output of `helm list`. No cluster is contacted.\n\n" +
			"Exit 0: no drift. Exit 1: a release runs undeclared, or is declared and does not run. Exit 2: could not compare.",
		Example: "  " + drift.ListCommand + " | helmguard drift --installed -",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.drift(command.Context(), &f) },
	}
	flags := command.Flags()
	flags.StringVar(&f.installed, "installed", "", "the `file` with Helm's list as JSON; - is standard input")
	flags.StringArrayVar(&f.roots, "root", nil, "the `name` or folder of the root that deploys to this cluster, where there are several; repeatable")
	flags.StringVar(&f.cluster, "cluster", "", "the `name` of the cluster, where the root deploys to several")
	flags.StringArrayVar(&f.ignore, "ignore", nil, "leave out the releases with this NAMESPACE/NAME `pattern`; repeatable")
	flags.IntVarP(&f.limit, "max-count", "n", defaultSearch, "the `number` of commits to search for what dropped a release; 0 for all")
	f.list.register(command)
	return command
}

func (a *app) drift(ctx context.Context, f *driftFlags) error {
	if err := checkCount(f.limit); err != nil {
		return err
	}
	for _, pattern := range f.ignore {
		if err := policy.CheckSyntax(pattern); err != nil {
			return fmt.Errorf("--ignore: %w", err)
		}
	}
	installed, err := a.readInstalled(f.installed)
	if err != nil {
		return err
	}
	return a.withListing(ctx, &f.list, func(l *listing) error {
		scope, err := drift.Choose(l.inventory, f.roots, f.cluster)
		if err != nil {
			return err
		}
		result := drift.Compare(scope, installed, func(r *release.Release) bool {
			return slices.ContainsFunc(f.ignore, func(pattern string) bool { return policy.MatchesRelease(pattern, r) })
		})
		if result.Gaps = l.inventory.Gaps; result.Searching() {
			if err := a.searchHistory(ctx, l, f, result); err != nil {
				return err
			}
		}
		result.PairMoves()
		check.RedactDrift(result, l.inventory)
		if err := report.WriteDrift(a.Stdout, l.format, result, a.screen(false)); err != nil || !result.HasDrift() {
			return err
		}
		return errFindings
	})
}

func (a *app) readInstalled(name string) (drift.List, error) {
	input := a.Stdin
	switch name {
	case "":
		return nil, errors.New("--installed is missing: run `" + drift.ListCommand + " | helmguard drift --installed -`")
	case "-":
		name = standardInput
	default:
		file, err := os.Open(a.inputPath(name))
		if err != nil {
			return nil, fmt.Errorf("--installed: %w: make it with `%s`", err, drift.ListCommand)
		}
		defer file.Close()
		input = file
	}
	list, err := drift.Read(input)
	if err != nil {
		return nil, fmt.Errorf("%s is not Helm's list of releases: %w", name, err)
	}
	return list, nil
}

// searchHistory looks for the commits that dropped the undeclared releases, from the newest on.
func (a *app) searchHistory(ctx context.Context, l *listing, f *driftFlags, result *drift.Result) error {
	revision := f.list.revision
	if revision == "" {
		if tip, err := l.repo.Head(); err != nil || tip == nil {
			return err
		}
		revision = "HEAD"
	}
	ids, err := l.repo.FirstParents(revision, f.limit)
	if err != nil {
		return err
	}
	heap.Relax()
	bar := a.newProgress(len(ids))
	defer bar.clear()
	complete, err := eachCommit(l.repo, ids, func(i int, parent, commit *gittree.Commit) (bool, error) {
		bar.show(i)
		request := check.Request{Base: sideOf(l.repo, parent), Head: sideOf(l.repo, commit), Config: l.config}
		heap.SetTrees(request.Base.Tree, request.Head.Tree)
		changes, subject, err := l.checker.Changes(ctx, request, commit.Subject())
		if ctx.Err() != nil || l.repo.Err() != nil {
			return false, err
		}
		// A commit that cannot be checked explains nothing.
		result.Explain(drift.Commit{ID: commit.ID, Subject: subject}, changes)
		return result.Searching(), nil
	})
	switch {
	case !result.Searching():
	case !complete:
		result.Notes = append(result.Notes, "History does not show what dropped each release. "+shallowClone)
	case len(ids) == f.limit:
		result.Notes = append(result.Notes, fmt.Sprintf("The last %d commits do not show what dropped each release: -n 0 searches them all.", f.limit))
	}
	return err
}
