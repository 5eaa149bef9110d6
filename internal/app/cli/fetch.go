package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/check"
	"github.com/helmguard/helmguard/internal/app/fetch"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/redact"
)

// fetchFlags say how other repositories are read.
type fetchFlags struct {
	download bool
	sources  []string
}

func (f *fetchFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.download, "fetch", false, "download the modules, repositories, artifacts and charts that are needed, from the hosts that base names")
	command.Flags().StringArrayVar(&f.sources, "source", nil, "read a repository or a registry module from a local clone, given as `URL=DIR`; repeatable")
}

// newChecker returns a Checker that must not be used after [gittree.Repo.Close]. With showProgress, a terminal is told of downloads.
func (a *app) newChecker(ctx context.Context, repo *gittree.Repo, f *fetchFlags, showProgress bool) (*check.Checker, error) {
	options := fetch.Options{Env: a.Env, Download: f.download, Clones: map[string]string{}}
	for _, value := range f.sources {
		address, dir, _ := strings.Cut(value, "=")
		if address == "" || dir == "" || strings.Contains(address, "?") {
			return nil, fmt.Errorf("--source %s is not URL=DIR: give a repository's address without a ref, and the folder of a clone", redact.Address(value))
		}
		options.Clones[address] = a.inputPath(dir)
	}
	if showProgress && isTerminal(a.Stderr) {
		options.Progress = func(done, total int) {
			if _, _ = fmt.Fprint(a.Stderr, "\r\x1b[K"); done < total {
				_, _ = fmt.Fprintf(a.Stderr, "Fetching: %d of %d done", done, total)
			}
		}
	}
	fetcher, err := fetch.New(ctx, repo, options)
	repo.OnClose(fetcher.Close)
	return check.New(repo, fetcher), err
}
