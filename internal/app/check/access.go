package check

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// access is how one check reads beyond its commits.
type access struct {
	base, head release.Fetch
	// pull is nil where no chart is downloaded.
	pull, pullNested chart.PullFunc
}

func (c *Checker) accessOf(ctx context.Context, request *Request) *access {
	trusted := &config.Config{}
	if c.fetcher.Download {
		trusted = trustedConfig(request)
	}
	scope := c.fetcher.Scope(ctx, trusted.FetchHosts, func(fetch release.Fetch) {
		// The Checker's own tools are in use.
		for _, t := range newTools(c.repo) {
			_, _ = withRecover(func() (release.Inventory, error) { return t.list(ctx, request.Base.Tree, nil, trusted, fetch) })
		}
	})
	a := &access{base: scope.ForBase, head: scope.ForHead}
	if c.fetcher.Download {
		a.pull, a.pullNested = scope.Pull, scope.PullNested
		// Head's variables could spell any address into base, so with those base names nothing by itself.
		if used, _, err := configsOf(request); err != nil || !slices.EqualFunc(fluxVars(used), fluxVars(trusted), maps.Equal) {
			a.base, a.pull = scope.ForHead, scope.PullNested
		}
	}
	if request.PullCharts {
		a.pull, a.pullNested = scope.PullAnywhere, nil
	}
	return a
}

// fluxVars lists the variables that a configuration supplies.
func fluxVars(c *config.Config) (all []map[string]string) {
	if c.Flux != nil {
		all = append(all, c.Flux.Vars)
		for _, root := range c.Flux.Roots {
			all = append(all, root.Vars)
		}
	}
	return slices.DeleteFunc(all, func(vars map[string]string) bool { return len(vars) == 0 })
}

// trustedConfig returns the configuration that head cannot have written. One that is broken lists no host.
func trustedConfig(request *Request) *config.Config {
	trusted := request.Config
	if request.ConfigPath != "" {
		data, _ := fs.ReadFile(request.Base.Tree, request.ConfigPath)
		trusted, _ = config.Parse(request.ConfigPath, data)
	} else if trusted == nil {
		trusted, _ = config.Load(request.Base.Tree)
	}
	return cmp.Or(trusted, &config.Config{})
}

// inRepository keeps each finding on a line of this repository, and names the files of others in its related locations.
func inRepository(findings []release.Finding, in *inputs) {
	for i := range findings {
		f := &findings[i]
		r := cmp.Or(f.After, f.Before, &release.Release{})
		if source.IsFetched(f.Location.Path) {
			f.Location = r.Declared
			if r.Declared.Path == "" {
				f.Location = in.delta.FirstEdit(append(slices.Clip(in.delta.Changed()), ".")[0])
			}
		}
		f.Related = slices.Clone(f.Related)
		if r.Remote.Path != "" && !slices.ContainsFunc(f.Related, func(related release.Related) bool { return related.Location.Path == r.Remote.Path }) {
			f.Related = append(f.Related, release.Related{Location: r.Remote, Label: "the release"})
		}
		if r.Install != nil && source.IsFetched(r.Install.ChartPath) {
			f.Related = append(f.Related, release.Related{Location: release.Location{Path: r.Install.ChartPath}, Label: "the chart"})
		}
		for j, related := range f.Related {
			if source.IsFetched(related.Location.Path) {
				f.Related[j] = release.Related{Location: f.Location, Label: related.Label + " is in " + related.Location.String()}
			}
		}
	}
}
