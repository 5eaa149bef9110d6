package shortcut

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// HasReleaseTemplates reports whether a chart of head may make a HelmRelease.
func (c *Change) HasReleaseTemplates() bool { return c.umbrellas() != nil }

func (c *Change) findUmbrellas() (folders []string) {
	var charts, making []string
	for _, file := range c.files {
		if file.Has(discover.ChartFile) {
			charts = append(charts, path.Dir(file.Path))
		}
	}
	nested := false
	for _, file := range c.files {
		for i := 0; file.Has(discover.ReleaseTemplate) && i < len(charts); i++ {
			if chart := charts[i]; source.Under(file.Path, chart) && strings.Contains("/"+file.Path, "/templates/") {
				making, nested = append(making, chart), nested || file.Has(discover.LocalChart)
			}
		}
	}
	slices.Sort(making)
	for _, chart := range slices.Compact(making) {
		folders = append(folders, install.ChartPaths(c.head, chart)...)
	}
	if nested {
		// A release that a chart makes may install any other chart.
		folders = append(folders, charts...)
	}
	return folders
}

// feedsReleaseTemplate reports whether a file may be part of a chart that makes a HelmRelease, on either side.
func (c *Change) feedsReleaseTemplate(name string) bool {
	inChart := strings.Contains("/"+name, "/templates/") && c.evaluator.Scans.File(c.base, name).Has(discover.ReleaseTemplate)
	return inChart || slices.ContainsFunc(c.umbrellas(), func(dir string) bool { return source.Under(name, dir) })
}
