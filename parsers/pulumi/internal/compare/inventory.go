package compare

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/source"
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
		names = slices.AppendSeq(names, maps.Keys(side.Stacks))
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
	root := release.Root{Tool: release.Pulumi, Name: rootName(cmp.Or(p.Name, p.Dir), stack), Path: p.Dir, FoundBy: "stack file", Confidence: confidenceOf(p)}
	if p.Stacks[stack] == "" {
		root.FoundBy = "project file"
	}
	return root
}

// confidenceOf takes a project for a sample if it lies among examples, or is a template of `pulumi new` without a stack.
func confidenceOf(p *discover.Project) release.Confidence {
	isTemplate := len(p.Stacks) == 0 && (p.Top.Get("template").Exists() || p.Name == "${PROJECT}")
	if isTemplate || layout.IsScaffold(p.Dir) || layout.SampleFolder(p.Dir, len(p.Stacks) > 0, layout.Folders(p.Tree)) != "" {
		return release.Sample
	}
	return release.Declared
}

func runtimeOf(p *discover.Project) string {
	if p.Runtime == "yaml" {
		return "compiled YAML"
	}
	return cmp.Or(p.Runtime, "Pulumi")
}

func notRunGap(p *discover.Project) release.Gap {
	return release.Gap{Path: p.File, Reason: fmt.Sprintf("this %s program uses Helm releases and was not checked: %s", runtimeOf(p), makePreview)}
}

func brokenGap(err *source.Error) release.Gap {
	return release.Gap{Path: err.At.Path, Reason: "the stack cannot be evaluated: " + err.Error()}
}

// List returns the releases of a tree's YAML programs. Programs in other
// languages that use releases are gaps.
func List(cache *discover.Cache, tree fs.FS) release.Inventory {
	var inventory release.Inventory
	for _, project := range cache.Projects(tree) {
		if releases, _ := deploy.Inspect(project); !releases {
			if project.UsesReleases() {
				inventory.Gaps = append(inventory.Gaps, notRunGap(project))
			}
			continue
		}
		for _, name := range stackNames(project) {
			stack, err := deploy.Evaluate(project, name, nil)
			if err != nil {
				inventory.Gaps = append(inventory.Gaps, brokenGap(err))
				continue
			}
			root := stackRoot(project, name)
			diff := newStackDiff(stackDiff{Plan: deploy.Plan(&deploy.Stack{}, stack), root: root.Name, confidence: root.Confidence, files: stack.Files})
			for _, step := range diff.releases {
				inventory.Releases = append(inventory.Releases, *diff.Model(step.New, false))
			}
			inventory.Roots = append(inventory.Roots, root)
			inventory.Gaps = append(inventory.Gaps, stack.Gaps...)
			inventory.Secrets = append(inventory.Secrets, stack.Secrets...)
		}
	}
	inventory.Gaps, inventory.Secrets = distinct(inventory.Gaps), distinct(inventory.Secrets)
	return inventory
}

// hasStack reports whether a side has a stack. One without stack files has them all,
// since a stack needs no file.
func hasStack(side *discover.Project, stack string) bool {
	return side != nil && (side.Stacks[stack] != "" || len(side.Stacks) == 0)
}
