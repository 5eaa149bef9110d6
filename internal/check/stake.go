package check

import (
	"context"

	"github.com/helmguard/helmguard/internal/chart"
	"github.com/helmguard/helmguard/internal/stake"
	"github.com/helmguard/helmguard/release"
)

// judgeWithStakes also says what each finding's release stands to lose. Charts and
// their addresses come from base, so a change cannot make the check fetch anything new.
func (c *Checker) judgeWithStakes(ctx context.Context, comparison release.Comparison, in *inputs) []release.Finding {
	var puller *chart.Puller
	if in.request.PullCharts {
		if c.puller == nil {
			c.puller = chart.NewPuller()
		}
		puller = c.puller
	}
	charts := chart.NewRenderer(in.trees.Base, puller)
	defer charts.Close()
	for i := range comparison.Changes {
		stake.CheckPolicy(ctx, charts, &comparison.Changes[i])
	}
	findings := judge(comparison, in)
	// Renderings are limited, so the gravest findings go first.
	for severity := release.Error; severity >= release.Note; severity-- {
		for i := range findings {
			if findings[i].Severity == severity {
				findings[i].AtStake = stake.Assess(ctx, charts, &findings[i])
			}
		}
	}
	return findings
}
