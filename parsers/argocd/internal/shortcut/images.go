package shortcut

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
)

// bumpsOnlyImages reports whether the edit of a YAML file only changes images, in a way that no sync refuses. Chart may be "".
func (c *Change) bumpsOnlyImages(name, chart string) bool {
	was, is := c.Builder.Files.Read(c.trees.Base, name), c.Builder.Files.Read(c.trees.Head, name)
	file, base := c.Scans.File(c.trees.Head, name), path.Base(name)
	switch {
	case was.Err != nil || is.Err != nil || len(was.Docs) != len(is.Docs) || file.Has(discover.Application|discover.ClusterSecret):
		return false
	case strings.Contains(was.Text+is.Text, "+argocd:"):
		return false
	case file.Has(discover.KustomizationFile):
		return kustomize.OnlyImagesDiffer(was, is)
	}
	// Values outside a chart may be for any chart.
	isValues := chart != "" && install.IsChart(c.trees.Head, path.Dir(name)) && (strings.HasPrefix(base, "values") || base == install.ChartFile)
	for i, doc := range is.Docs {
		if doc.JSONErr != nil || was.Docs[i].JSONErr != nil || !isValues && (chart != "" || doc.Invalid() != "") || !sameButForImages(nil, was.Docs[i].Node, doc.Node) {
			return false
		}
	}
	if !isValues {
		return true
	}
	if c.needsDownload(chart) {
		if c.trees.PullsCharts && !c.trees.SkipsImages {
			return false
		}
		c.skipped[chart] = true
	}
	return c.takesImagesPlainly(chart)
}

// sameButForImages reports whether two nodes differ only in strings that name an image. A chart's appVersion is its default tag.
func sameButForImages(keys []string, before, after yamlnode.Node) bool {
	if before.Kind != after.Kind || len(before.Content) != len(after.Content) || before.Tag != after.Tag {
		return false
	}
	if after.IsScalar() {
		isImage := len(keys) > 0 && (kube.NamesImage(keys) || slices.Equal(keys, []string{"appVersion"}))
		return before.Value == after.Value && before.Style == after.Style || isImage && imageText.MatchString(before.Value) && imageText.MatchString(after.Value)
	}
	for i := range after.Content {
		below := keys
		if after.IsMapping() && i%2 == 1 {
			below = append(below, after.Content[i-1].Value)
		} else if after.IsMapping() {
			below = nil
		}
		if !sameButForImages(below, yamlnode.Node{Node: before.Content[i]}, yamlnode.Node{Node: after.Content[i]}) {
			return false
		}
	}
	return true
}

var (
	imageText = regexp.MustCompile(`^[\w][\w.:/@+-]*$`)
	// The pods of a Job cannot change, nor can a selector or a claim template, whose labels may hold the tag.
	job       = regexp.MustCompile(`(?m)^kind: *["']?Job\b`)
	allLabels = regexp.MustCompile(`(matchLabels|volumeClaimTemplates):\s*\n(.*(metadata|name|labels):.*\n){0,3}.*[.-]labels"`)
	imageUse  = regexp.MustCompile(`(?m)^.*(AppVersion|[iI]mage\w*\.(tag|repository|digest)).*$`)
	plainUse  = regexp.MustCompile(`image:|app\.kubernetes\.io/version:|value:|^\s*\{\{-? *if \.Chart\.AppVersion *-?\}\}\s*$`)
)

// takesImagesPlainly reports whether a chart uses its images only where they can change, and makes no Application.
func (c *Change) takesImagesPlainly(chart string) bool {
	plain := true
	for _, dir := range install.ChartPaths(c.trees.Head, chart) {
		plain = plain && !slices.ContainsFunc(c.files, func(file discover.File) bool {
			return file.Has(discover.Application|discover.AppsChart) && source.Under(file.Path, dir)
		})
		// What cannot be read fails the chart on both sides.
		_ = fs.WalkDir(c.trees.Head, dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && plain && !entry.IsDir() {
				plain = path.Ext(name) != ".tgz" && (!strings.Contains("/"+name, "/templates/") || isPlain(c.trees.Head, name))
			}
			return nil
		})
	}
	return plain
}

func isPlain(tree fs.FS, template string) bool {
	data, _ := fs.ReadFile(tree, template)
	text := string(source.Text(data))
	if job.MatchString(text) && !strings.Contains(text, "/hook") || allLabels.MatchString(text) {
		return false
	}
	return !slices.ContainsFunc(imageUse.FindAllString(text, -1), func(line string) bool { return !plainUse.MatchString(line) })
}

func (c *Change) needsDownload(chart string) bool {
	return slices.ContainsFunc(c.Builder.Files.Read(c.trees.Head, path.Join(chart, install.ChartFile)).First().Items("dependencies"), install.IsRemoteDependency)
}
