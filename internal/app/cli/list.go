package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

// listFlags say which releases to list, and in what format.
type listFlags struct {
	revision, format, config string
	fetch                    fetchFlags
}

func (f *listFlags) register(command *cobra.Command) {
	command.Flags().Var((*revisionFlag)(&f.revision), "rev", "the `revision` to read (default: the work tree)")
	registerPlainFormat(command, &f.format)
	registerConfig(command, &f.config)
	f.fetch.register(command)
}

func (a *app) listCommand() *cobra.Command {
	var f listFlags
	var verbose bool
	command := &cobra.Command{
		Use:   "list",
		Short: "Show the releases of each root, and what could not be read",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withListing(command.Context(), &f, func(l *listing) error {
				return report.WriteInventory(a.Stdout, l.format, l.inventory, a.screen(verbose))
			})
		},
	}
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "also give each release's whole file name, its owner and what applies it")
	f.register(command)
	return command
}

func registerPlainFormat(command *cobra.Command, format *string) {
	command.Flags().StringVar(format, "format", "text", "the `format` of standard output: text or json")
	completeWith(command, "format", "text", "json")
}

func parsePlainFormat(name string) (report.Format, error) {
	if name != "text" && name != "json" {
		return "", fmt.Errorf("--format %q is not known to this command: use text or json", name)
	}
	return report.ParseFormat(name)
}

// listing is what one tree deploys, in a repository that is still open.
type listing struct {
	format    report.Format
	config    *config.Config
	repo      *gittree.Repo
	checker   *check.Checker
	inventory *release.Inventory
}

func (a *app) withListing(ctx context.Context, f *listFlags, use func(*listing) error) (err error) {
	var l listing
	if l.format, err = parsePlainFormat(f.format); err != nil {
		return err
	}
	if l.config, err = a.readConfig(f.config); err != nil {
		return err
	}
	if l.repo, err = a.open(ctx); err != nil {
		return err
	}
	defer l.repo.Close()
	tree, err := treeAt(l.repo, f.revision)
	if err != nil {
		return err
	}
	heap.SetTrees(tree)
	if l.checker, err = a.newChecker(ctx, l.repo, &f.fetch, true); err != nil {
		return err
	}
	if l.inventory, err = l.checker.List(ctx, tree, l.config); err != nil {
		return err
	}
	return use(&l)
}

func treeAt(repo *gittree.Repo, revision string) (*gittree.Tree, error) {
	if revision == "" {
		if !repo.Bare {
			return repo.WorkTree()
		}
		revision = "HEAD"
	}
	commit, err := repo.Commit(revision)
	if err != nil {
		return nil, fmt.Errorf("--rev: %w", err)
	}
	return commit.Tree, nil
}
