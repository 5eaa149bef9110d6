package deploy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

var (
	condition = regexp.MustCompile(`\{\{-?\s*if\s[^}]*`)
	valueUsed = regexp.MustCompile(`(not\s+\(?)?\$?\.Values\.(\w+(?:\.\w+)*)`)
)

// addSwitchedOff renders the chart again, for the templates that make no HelmRelease by
// default, with the values turned on that they ask for first.
func (repo *Repository) addSwitchedOff(rendering *Rendering, r request) {
	rendering.Switches = map[string][]string{}
	var all []string
	for _, template := range rendering.Templates {
		makes := slices.ContainsFunc(rendering.result.objects, func(o *Object) bool { return o.Path == template && o.Kind.IsRelease() })
		if switches := repo.switchesOf(rendering.Dir, template); !makes && !rendering.Failed[template] && switches != nil {
			rendering.Switches[template], all = switches, append(all, switches...)
		}
	}
	if all != nil {
		on := *r.install
		on.Values = append(slices.Clip(on.Values), release.Values{Set: strings.Join(all, "=true,") + "=true"})
		r.install = &on
		repo.addObjects(rendering, r, rendering.Switches)
	}
}

// switchesOf returns the values that are false by default, and that a template tests before its HelmRelease.
func (repo *Repository) switchesOf(chart, template string) (switches []string) {
	if !source.Under(template, path.Join(chart, "templates")) {
		return nil
	}
	defaults := repo.Read(path.Join(chart, "values.yaml")).First()
	before, _, _ := strings.Cut(strings.Join(source.Lines(repo.Tree, template), "\n"), "kind: HelmRelease")
	for _, test := range condition.FindAllString(before, -1) {
		for _, used := range valueUsed.FindAllStringSubmatch(test, -1) {
			if value := defaults.Get(strings.Split(used[2], ".")...); used[1] == "" && value.Text() == "false" && !slices.Contains(switches, used[2]) {
				switches = append(switches, used[2])
			}
		}
	}
	return switches
}
