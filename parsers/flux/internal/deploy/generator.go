package deploy

import (
	"fmt"
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// generators returns the ArtifactGenerators beside an artifact: those that this
// pass has met, and those of the pass before.
func (c *Cluster) generators(beside Ref) []*AppliedObject {
	var found []*AppliedObject
	for _, pass := range []*Cluster{c, c.previous} {
		for i := 0; pass != nil && i < len(pass.generatorRefs); i++ {
			if ref := pass.generatorRefs[i]; ref.KubeConfig == beside.KubeConfig && ref.Namespace == beside.Namespace {
				found = append(found, c.lookup(ref))
			}
		}
	}
	return found
}

// generated returns a planner for an ExternalArtifact, or nil if no generator
// makes it from this repository.
func (c *Cluster) generated(ref Ref) *kustomize.Planner {
	for _, generator := range c.generators(ref) {
		spec := generator.Node.Get("spec")
		sources := map[string]kustomize.View{}
		for _, item := range spec.Items("sources") {
			if from := sourceRef(generator.Ref, item); from.Kind != kinds.ExternalArtifact {
				if planner := c.planner(from); planner != nil {
					sources[item.Text("alias")] = planner.View
				}
			}
		}
		for _, captured := range captures(spec.Text("pathPattern"), sources) {
			fill := strings.NewReplacer(captured...)
			for _, item := range spec.Items("artifacts") {
				if len(sources) > 0 && strings.ToLower(fill.Replace(item.Text("name"))) == ref.Name {
					return c.Repository.generatedPlanner(copyRules(item, sources, fill))
				}
			}
		}
	}
	c.missedArtifact = true
	return nil
}

func copyRules(item yamlnode.Node, sources map[string]kustomize.View, fill *strings.Replacer) []artifact.Copy {
	var rules []artifact.Copy
	for _, rule := range item.Items("copy") {
		alias, from, _ := strings.Cut(strings.TrimPrefix(fill.Replace(rule.Text("from")), "@"), "/")
		to := strings.TrimPrefix(fill.Replace(rule.Text("to")), "@artifact")
		view := sources[alias]
		if rule.Text("strategy") == "Extract" {
			view = nil
		}
		rules = append(rules, artifact.Copy{Source: view, From: from, To: to, Exclude: rule.Texts("exclude")})
	}
	return rules
}

func (repo *Repository) generatedPlanner(rules []artifact.Copy) *kustomize.Planner {
	var key strings.Builder
	for _, rule := range rules {
		fmt.Fprintf(&key, "generated %p %q %q %q", rule.Source, rule.From, rule.To, rule.Exclude)
	}
	return repo.planners.Get(key.String(), func() *kustomize.Planner {
		return repo.evaluator.Builder.Planner(artifact.Generate(rules), kustomize.Current)
	})
}

// captures returns, for each folder that matches a pattern such as
// @repo/apps/{app}, its placeholders and their values in turn. Without a pattern
// there is one match, with none.
func captures(pattern string, sources map[string]kustomize.View) [][]string {
	if pattern == "" {
		return [][]string{nil}
	}
	alias, segments, _ := strings.Cut(strings.TrimPrefix(pattern, "@"), "/")
	view := sources[alias]
	if view == nil {
		return nil
	}
	var all [][]string
	var match func(dir, segments string, captured []string)
	match = func(dir, segments string, captured []string) {
		segment, rest, _ := strings.Cut(segments, "/")
		before, name, isCapture := strings.Cut(segment, "{")
		name, after, _ := strings.Cut(name, "}")
		switch {
		case view.Stat(dir).Type != kustomize.Folder:
		case segments == "":
			all = append(all, captured)
		case !isCapture:
			match(path.Join(dir, segment), rest, captured)
		default:
			for _, child := range view.List(dir) {
				if value, ok := strings.CutPrefix(child, before); ok && strings.HasSuffix(value, after) {
					match(path.Join(dir, child), rest, append(captured[:len(captured):len(captured)], "{"+name+"}", strings.TrimSuffix(value, after)))
				}
			}
		}
	}
	match(".", segments, nil)
	return all
}
