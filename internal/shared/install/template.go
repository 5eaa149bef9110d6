package install

import (
	"io/fs"
	"path"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// ChartFile makes a folder a chart.
const ChartFile = "Chart.yaml"

// IsChart reports whether a folder is a chart.
func IsChart(tree fs.FS, dir string) bool { return source.ID(tree, path.Join(dir, ChartFile)) != "" }

// IsTemplate reports whether a file lies among the templates of a chart.
func IsTemplate(tree fs.FS, file string) bool {
	for dir := range source.Folders(file) {
		if path.Base(dir) == "templates" && IsChart(tree, path.Dir(dir)) {
			return true
		}
	}
	return false
}

// OutermostChart returns the chart of a file or, if that is a subchart, the one that vendors it. It is "" for none.
func OutermostChart(tree fs.FS, file string) (chart string) {
	for dir := range source.Folders(file) {
		if IsChart(tree, dir) && (chart == "" || path.Dir(chart) == path.Join(dir, "charts")) {
			chart = dir
		}
	}
	return chart
}

// FileOf returns the file that Helm has under a name, or else the Chart.yaml, as for one in an archive.
// It takes the [ChartPaths] of the chart.
func FileOf(tree fs.FS, chartPaths []string, template string) string {
	candidates := []string{path.Join(chartPaths[0], template)}
	if i := strings.LastIndex(template, "/templates/"); i >= 0 {
		for _, dependency := range chartPaths[1:] {
			candidates = append(candidates, path.Join(dependency, template[i:]))
		}
	}
	for _, name := range candidates {
		if resolved, err := source.Resolve(tree, name); err == nil && template != "" {
			return resolved
		}
	}
	return path.Join(chartPaths[0], ChartFile)
}

// KindLines holds the lines at which a template starts an object, by its kind.
type KindLines map[string][]int

// KindLinesOf reads a template.
func KindLinesOf(tree fs.FS, file string) KindLines {
	lines := KindLines{}
	for i, line := range source.Lines(tree, file) {
		if kind, ok := strings.CutPrefix(line, "kind:"); ok {
			kind = strings.Trim(kind, ` "'`)
			lines[kind] = append(lines[kind], i+1)
		}
	}
	return lines
}

// Next returns the line of the next object of a kind that the template makes, or 0.
func (l KindLines) Next(kind string) int {
	written := l[kind]
	if len(written) == 0 {
		return 0
	}
	// A loop makes many objects of its one line.
	l[kind] = written[min(1, len(written)-1):]
	return written[0]
}

// IsPartial reports whether a file has the name that charts give their helpers.
func IsPartial(name string) bool {
	return strings.HasPrefix(name, "_") && strings.HasSuffix(name, ".tpl")
}
