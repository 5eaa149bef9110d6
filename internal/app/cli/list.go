package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/app/heap"
	"github.com/helmguard/helmguard/internal/app/report"
)

type listFlags struct {
	revision, format, config string
	fetch                    fetchFlags
}

func (a *app) listCommand() *cobra.Command {
	var f listFlags
	command := &cobra.Command{
		Use:   "list",
		Short: "Show every release, how it is reached, and what could not be read",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return a.list(command, &f) },
	}
	command.Flags().Var((*revisionFlag)(&f.revision), "rev", "the `revision` to list (default: the work tree)")
	registerPlainFormat(command, &f.format)
	registerConfig(command, &f.config)
	f.fetch.register(command)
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

func (a *app) list(command *cobra.Command, f *listFlags) error {
	format, err := parsePlainFormat(f.format)
	if err != nil {
		return err
	}
	settings, err := a.readConfig(f.config)
	if err != nil {
		return err
	}
	repo, err := a.open(command.Context())
	if err != nil {
		return err
	}
	defer repo.Close()
	tree, err := treeAt(repo, f.revision)
	if err != nil {
		return err
	}
	heap.SetTrees(tree)
	checker, err := a.newChecker(command.Context(), repo, &f.fetch, true)
	if err != nil {
		return err
	}
	inventory, err := checker.List(command.Context(), tree, settings)
	if err != nil {
		return err
	}
	return report.WriteInventory(a.Stdout, format, inventory, report.Options{Color: a.color()})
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
