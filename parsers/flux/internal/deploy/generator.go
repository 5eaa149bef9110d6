package deploy

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// generated returns a planner for an ExternalArtifact, or nil if no generator
// makes it from a source that is read.
func (c *Cluster) generated(ref Ref) *kustomize.Planner {
	for _, generator := range c.lookupAll(kinds.ArtifactGenerator, ref) {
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
		rules = append(rules, artifact.Copy{Source: view, From: from, To: to, Exclude: rule.Texts("exclude"), Merge: rule.Text("strategy") == "Merge"})
	}
	return rules
}

func (repo *Repository) generatedPlanner(rules []artifact.Copy) *kustomize.Planner {
	var key strings.Builder
	for _, rule := range rules {
		fmt.Fprintf(&key, "generated %p %q %q %q %t", rule.Source, rule.From, rule.To, rule.Exclude, rule.Merge)
	}
	return repo.planners.Get(key.String(), func() *kustomize.Planner {
		return repo.newPlanner(artifact.Generate(rules), kustomize.Current)
	})
}

// captures returns, for each folder that matches a pattern such as
// @repo/apps/{app}, its placeholders and their values in turn. Without a pattern
// there is one match, with none. It mirrors buildArtifactRequests of source-watcher v2.2.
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
	names := placeholder().FindAllString(segments, -1)
	literals := placeholder().Split(segments, -1)
	for i := range literals {
		literals[i] = regexp.QuoteMeta(literals[i])
	}
	matcher, err := regexp.Compile("^" + strings.Join(literals, "([^/]+)") + "$")
	if err != nil {
		return nil
	}
	for _, dir := range artifact.Glob(view, placeholder().ReplaceAllString(segments, "*")) {
		values := matcher.FindStringSubmatch(dir)
		if values == nil || view.Stat(dir).Type != kustomize.Folder {
			continue
		}
		var captured []string
		for i, name := range names {
			captured = append(captured, name, values[i+1])
		}
		all = append(all, captured)
	}
	return all
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\w+\}`) })
