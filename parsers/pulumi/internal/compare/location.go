package compare

import (
	"cmp"
	"io/fs"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// locator finds the lines of the repository that a preview's positions mean.
type locator struct {
	*comparison
	project *discover.Project
	// declared holds a YAML program's resources, for which a preview has no locations.
	declared map[string]*plan.State
}

func (c *comparison) locator(project projectPair) locator {
	return locator{comparison: c, project: project.subject()}
}

// locate returns a copy of the steps whose states say where they are declared.
func (p locator) locate(steps []*plan.Step) []*plan.Step {
	located := make([]*plan.Step, len(steps))
	for i, original := range steps {
		step := *original
		at := p.find(step.New)
		if at.Path == "" {
			at = cmp.Or(p.find(step.Old), release.Location{Path: p.project.File})
		}
		for _, state := range []**plan.State{&step.Old, &step.New} {
			if *state != nil {
				declared := **state
				declared.Declared, *state = at, &declared
			}
		}
		located[i] = &step
	}
	return located
}

// findsSources reports whether the project has a file that the plan points at.
func (p locator) findsSources(of plan.Plan) bool {
	return slices.ContainsFunc(of.Steps, func(step *plan.Step) bool { return p.find(step.Subject()).Path != "" })
}

// find returns the innermost position that lies in the repository's own code.
func (p locator) find(state *plan.State) release.Location {
	if state == nil {
		return release.Location{}
	}
	for _, position := range state.Positions {
		at := parsePosition(p.project.Dir, position)
		if at.Path == "" || strings.Contains("/"+at.Path, "/node_modules/") || strings.Contains(at.Path, "/site-packages/") {
			continue
		}
		if resolved, ok := resolveFile(p.trees.Head, at.Path); ok {
			// An old state's line dates from an earlier run, and the file may have shrunk.
			at.Path = resolved
			if lines := len(p.delta.File(resolved).Head); at.Line > lines {
				at.Line, at.Column = max(lines, 1), 0
			}
			return at
		}
		if resolved, ok := resolveFile(p.trees.Base, at.Path); ok {
			at.Path, at.InBase = resolved, true
			return at
		}
	}
	if declared := p.declared[state.URN.Local()]; declared != nil {
		return declared.Declared
	}
	return release.Location{}
}

func resolveFile(tree fs.FS, name string) (string, bool) {
	resolved, err := source.Resolve(tree, name)
	return resolved, err == nil && discover.IsFile(tree, resolved)
}

// parsePosition reads project:///PATH#LINE[,COLUMN], whose path is relative to dir.
func parsePosition(dir, position string) release.Location {
	parsed, err := url.Parse(position)
	if err != nil || parsed.Scheme != "project" {
		return release.Location{}
	}
	at := release.Location{Path: discover.Inside(dir, strings.ReplaceAll(strings.TrimPrefix(parsed.Path, "/"), `\`, "/"))}
	line, column, _ := strings.Cut(parsed.Fragment, ",")
	at.Line, _ = strconv.Atoi(line)
	at.Column, _ = strconv.Atoi(column)
	at.Line, at.Column = max(at.Line, 0), max(at.Column, 0)
	return at
}
