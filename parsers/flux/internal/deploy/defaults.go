package deploy

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

var (
	condition = regexp.MustCompile(`\{\{-?\s*if\s[^}]*`)
	// valueUsed matches a value, with the function before it and a pipe into required after it.
	valueUsed = regexp.MustCompile(`(?:(not|index|required\s+"[^"]*")\s+\(?)?\$?\.Values\.(\w+(?:\.\w+)*)(\s*\|\s*required)?`)
)

// defaultsOf returns a chart that nothing is known to install, with the least that its installer must give: each value
// that it requires, as an unknown, and each table that it reads from and does not define, as an empty one.
func (repo *Repository) defaultsOf(chart string) *release.Install {
	install, defaults := &release.Install{ChartPath: chart}, repo.Read(path.Join(chart, "values.yaml")).First()
	given := manifest.ParseOne("{}")
	_ = fs.WalkDir(repo.Tree, path.Join(chart, "templates"), func(name string, _ fs.DirEntry, _ error) error {
		for _, used := range valueUsed.FindAllStringSubmatch(strings.Join(source.Lines(repo.Tree, name), "\n"), -1) {
			keys, value := strings.Split(used[2], "."), manifest.ParseOne("{}")
			unknown := "${.Values." + used[2] + "}"
			if isRequired := strings.HasPrefix(used[1], "required") || used[3] != ""; isRequired {
				value = yamlnode.String(unknown)
			} else if used[1] != "index" {
				keys = keys[:len(keys)-1]
			}
			if own := defaults.Get(keys...); len(keys) == 0 || given.Get(keys...).Exists() || own.Exists() && (!own.IsScalar() || own.Value != "") {
				continue
			}
			if given = given.With(value, keys...); value.IsScalar() {
				install.Unknown = append(install.Unknown, unknown)
			}
		}
		return nil
	})
	install.Values = []release.Values{{YAML: []byte(given.Flow())}}
	return install
}

// addSwitchedOff renders the chart again, for the templates that make no HelmRelease by
// default, with the values turned on that they ask for first.
func (repo *Repository) addSwitchedOff(rendering *Rendering, r request) {
	rendering.Switches = map[string][]string{}
	var all []string
	for _, template := range rendering.Templates {
		makes := slices.ContainsFunc(rendering.result.objects, func(o *Object) bool { return o.Path == template && o.Kind.IsRelease() })
		if switches := repo.switchesOf(rendering.Dir, template); !makes && switches != nil {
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

// switchesOf returns the values that are false or missing by default, and that a template tests before its HelmRelease.
func (repo *Repository) switchesOf(chart, template string) (switches []string) {
	if !source.Under(template, path.Join(chart, "templates")) {
		return nil
	}
	defaults := repo.Read(path.Join(chart, "values.yaml")).First()
	before, _, _ := strings.Cut(strings.Join(source.Lines(repo.Tree, template), "\n"), "kind: HelmRelease")
	for _, test := range condition.FindAllString(before, -1) {
		for _, used := range valueUsed.FindAllStringSubmatch(test, -1) {
			value := defaults.Get(strings.Split(used[2], ".")...)
			if used[1] == "" && (!value.Exists() || value.Text() == "false") && !slices.Contains(switches, used[2]) {
				switches = append(switches, used[2])
			}
		}
	}
	return switches
}
