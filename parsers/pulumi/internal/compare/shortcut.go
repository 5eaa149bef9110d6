package compare

import (
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// touchesProgram reports whether the change can affect the releases of a YAML program.
func (c *comparison) touchesProgram(project projectPair) bool {
	if !project.hasReleases || project.base == nil || project.head == nil {
		return project.hasReleases
	}
	if !discover.SameFiles(project.base, project.head) {
		return true
	}
	return source.ID(c.trees.Base, ".") != source.ID(c.trees.Head, ".") && (project.readsFiles || c.trees.WantUpdates && c.editsChartOf(project.base))
}

// editsChartOf reports whether the change edits a chart that a YAML program installs.
func (c *comparison) editsChartOf(p *discover.Project) bool {
	for _, name := range stackNames(p) {
		// A program that is broken on both sides installs nothing.
		stack, _ := deploy.Evaluate(p, name, nil)
		for _, state := range stack.States() {
			if state.URN.Type() == plan.ReleaseType && c.installs.ChartEdited(state.Install, state.Install) {
				return true
			}
		}
	}
	return false
}

// editsChart reports whether the change edits the chart that a preview names.
func (c *comparison) editsChart(p *discover.Project, named *release.Install) bool {
	located := deploy.WithLocalChart(p, *named)
	return c.installs.ChartEdited(&located, &located)
}
