package pulumi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/preview"
	"github.com/helmguard/helmguard/release"
)

const makePreview = "run `" + preview.Command + " > preview.json` and pass `--pulumi-preview preview.json`"

// stackNames returns the stacks of any side, sorted, and the one stack "" if there is none.
func stackNames(sides ...*discover.Project) []string {
	var names []string
	for _, side := range sides {
		if side != nil {
			names = slices.AppendSeq(names, maps.Keys(side.Stacks))
		}
	}
	if names == nil {
		return []string{""}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func rootName(project, stack string) string {
	if stack == "" {
		return project
	}
	return project + "/" + stack
}

func stackRoot(p *discover.Project, stack string) release.Root {
	root := release.Root{Tool: release.Pulumi, Name: rootName(cmp.Or(p.Name, p.Dir), stack), Path: p.Dir, FoundBy: "stack file"}
	if p.Stacks[stack] == "" {
		root.FoundBy = "project file"
	}
	return root
}

func runtimeOf(p *discover.Project) string {
	if p.Runtime == "yaml" {
		return "compiled YAML"
	}
	return cmp.Or(p.Runtime, "Pulumi")
}

func unreadable(p *discover.Project) release.Gap {
	return release.Gap{Path: p.File, Reason: fmt.Sprintf("this %s program uses Helm releases and was not checked: %s", runtimeOf(p), makePreview)}
}

func broken(err *discover.Error) release.Gap {
	return release.Gap{Path: err.At.Path, Reason: "the stack cannot be evaluated: " + err.Error()}
}

func imports(p *discover.Project, stack *deploy.Stack) []release.Gap {
	if !stack.Imports {
		return nil
	}
	return []release.Gap{{Path: p.Stacks[stack.Name], Reason: "the ESC environments that this stack imports cannot be read offline"}}
}
