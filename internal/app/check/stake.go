package check

import (
	"context"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/stake"
	"github.com/helmguard/helmguard/release"
)

// renderer returns a Renderer that the caller must Close. It is given only base's
// charts and their addresses, so a change cannot make the check fetch anything new.
func (c *Checker) renderer(in *inputs) *chart.Renderer {
	if !in.request.PullCharts {
		return chart.NewRenderer(nil)
	}
	return chart.NewRenderer(c.puller.Pull)
}

// applyRulesWithCharts first withdraws each native policy that its chart shows to fail.
func applyRulesWithCharts(ctx context.Context, charts *chart.Renderer, comparison release.Comparison, in *inputs) []release.Finding {
	for i := range comparison.Changes {
		stake.CheckPolicy(ctx, charts, in.trees.Base, &comparison.Changes[i])
	}
	return applyRules(comparison, in)
}

// findingsWithStakes also says what each finding's release stands to lose.
func (c *Checker) findingsWithStakes(ctx context.Context, comparison release.Comparison, in *inputs) []release.Finding {
	charts := c.renderer(in)
	defer charts.Close()
	findings := applyRulesWithCharts(ctx, charts, comparison, in)
	// Renderings are limited, so the most severe findings go first.
	for severity := release.Error; severity >= release.Note; severity-- {
		for i := range findings {
			if findings[i].Severity == severity {
				findings[i].AtStake = stake.Assess(ctx, charts, in.trees.Base, &findings[i])
			}
		}
	}
	return findings
}
