package check

import (
	"context"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/stake"
	"github.com/helmguard/helmguard/internal/app/upgrade"
	"github.com/helmguard/helmguard/release"
)

// compareWithCharts adds to what the tools say all that takes a chart to tell.
func (c *Checker) compareWithCharts(ctx context.Context, charts *chart.Renderer, request *Request) (*inputs, release.Comparison, error) {
	in, comparison, err := c.compare(ctx, request)
	if err != nil {
		return nil, comparison, err
	}
	comparison.Updates = slices.DeleteFunc(comparison.Updates, func(u release.Update) bool { return in.ignores(u.Before) && in.ignores(u.After) })
	upgrade.Judge(ctx, upgrade.Request{Base: request.Base.Tree, Head: request.Head.Tree, Delta: in.delta, Charts: charts, Pulls: in.trees.PullsCharts, SkipsImages: in.trees.SkipsImages}, &comparison)
	charts.Renew()
	for i := range comparison.Changes {
		if change := &comparison.Changes[i]; !in.ignores(change.Before) || !in.ignores(change.After) {
			stake.AddFacts(ctx, charts, in.trees.Base, change)
		}
	}
	return in, comparison, nil
}

// addStakes says what each finding's release stands to lose, and how to keep it.
func addStakes(ctx context.Context, charts *chart.Renderer, base fs.FS, findings []release.Finding) {
	// Renderings are limited, so the most severe findings go first.
	for severity := release.Error; severity >= release.Note; severity-- {
		for i := range findings {
			if f := &findings[i]; f.Severity == severity {
				f.AtStake = stake.Assess(ctx, charts, base, f)
				stake.Explain(f)
			}
		}
	}
}
