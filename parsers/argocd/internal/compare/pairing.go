package compare

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
)

type releasePair = pair.Pair[*deploy.Release]

// releaseKey holds the parts that one criterion compares.
type releaseKey struct {
	application                           *deploy.Owner
	cluster, namespace, name, chart, file string
}

// How alike two things must be to count as one: the lines of a renamed file or folder, and the specs of a lone pair.
const (
	renamedSimilarity = 0.5
	loneSimilarity    = 0.8
)

func (d *diff) pairReleases() []releasePair {
	var before, after []*deploy.Release
	for _, p := range d.owners {
		if p.Before != nil {
			before = append(before, p.Before.Releases()...)
		}
		if p.After != nil {
			after = append(after, p.After.Releases()...)
		}
	}
	type criterion = pair.Criterion[*deploy.Release, releaseKey]
	by := func(name string, score func(before, after *deploy.Release) float64, key func(*deploy.Release) releaseKey) criterion {
		return criterion{Name: name, Score: score, Key: func(r *deploy.Release) (releaseKey, bool) {
			k := key(r)
			return k, k != releaseKey{}
		}}
	}
	inApplication := func(key func(*deploy.Release) releaseKey) criterion {
		return by("same Application", d.inOneApplication, func(r *deploy.Release) releaseKey {
			k := key(r)
			// Both sides go by the one of head.
			if k.application = r.Application; r.Application.Root.Repository == d.base {
				k.application = cmp.Or(d.other[r.Application], r.Application)
			}
			return k
		})
	}
	cluster := func(r *deploy.Release) string { return r.Application.Cluster().Key() }
	return pair.Match(before, after,
		inApplication(func(r *deploy.Release) releaseKey {
			return releaseKey{namespace: r.Namespace, name: r.Name, chart: r.Chart}
		}),
		inApplication(func(r *deploy.Release) releaseKey { return releaseKey{namespace: r.Namespace, name: r.Name} }),
		inApplication(func(r *deploy.Release) releaseKey { return releaseKey{chart: r.Chart} }),
		by("same Helm identity", d.likeness, func(r *deploy.Release) releaseKey {
			return releaseKey{cluster: cluster(r), namespace: r.Namespace, name: r.Name}
		}),
		inApplication(func(r *deploy.Release) releaseKey { return releaseKey{name: r.Name} }),
		inApplication(func(r *deploy.Release) releaseKey { return releaseKey{file: cmp.Or(r.ChartPath, "chart "+r.Chart)} }),
		by("same file and chart", d.inSameFile, func(r *deploy.Release) releaseKey {
			return releaseKey{cluster: cluster(r), chart: r.Chart, file: homeOf(r)}
		}),
		by("same file and chart", d.inSameFile, func(r *deploy.Release) releaseKey { return releaseKey{chart: r.Chart, file: homeOf(r)} }),
		by("same chart folder", d.likeness, ownFolderKey),
		by("renamed file or folder, same chart", d.renamed, func(r *deploy.Release) releaseKey { return releaseKey{chart: r.Chart} }),
		by("renamed folder, same dependencies", d.renamed, func(r *deploy.Release) releaseKey { return releaseKey{chart: r.Dependencies} }),
		by("renamed chart folder", d.renamedChart, func(r *deploy.Release) releaseKey {
			return releaseKey{file: path.Dir(r.ChartPath)}
		}),
		by("same chart and a similar spec", d.lone, func(r *deploy.Release) releaseKey { return releaseKey{chart: r.Chart} }),
	)
}

// homeOf returns the file or the folder that a release is written in.
func homeOf(r *deploy.Release) string {
	if g := r.Application.Generated; g != nil && g.Path != "" {
		return g.Path
	}
	return r.Declared.Path
}

// ownFolderKey is the folder of a chart or a kustomization that is made for one release, and so holds its values.
func ownFolderKey(r *deploy.Release) releaseKey {
	switch {
	case r.Entry != nil:
		return releaseKey{cluster: r.Application.Cluster().Key(), chart: r.Chart, file: r.Output.Dir}
	case r.Dependencies != "" && len(r.ValueFiles()) == 0 && !r.Written.Get("helm", "valuesObject").Exists() && r.Written.Text("helm", "values") == "":
		return releaseKey{cluster: r.Application.Cluster().Key(), file: r.ChartPath}
	default:
		return releaseKey{}
	}
}

// inOneApplication reads no values where there is nothing to choose from.
func (d *diff) inOneApplication(before, after *deploy.Release) float64 {
	if len(before.Application.Releases()) == 1 && len(after.Application.Releases()) == 1 {
		return 1
	}
	return d.likeness(before, after)
}

// likeness chooses among several that one criterion takes.
func (d *diff) likeness(before, after *deploy.Release) float64 {
	was, is := before.Application, after.Application
	return 1 + 8*pair.ScoreIf(before.Name == after.Name) + 4*pair.ScoreIf(before.Chart == after.Chart) + 2*pair.ScoreIf(before.Namespace == after.Namespace) +
		2*pair.ScoreIf(was.Cluster() == is.Cluster()) + 2*pair.ScoreIf(was.Name == is.Name) + d.specSimilarity(before, after)
}

// inSameFile rules out two apps on an all-purpose chart or under one umbrella's name, and an Application that stands for clusters which are not seen against one that is known.
func (d *diff) inSameFile(before, after *deploy.Release) float64 {
	return pair.ScoreIf(runSameImage(before, after) && shareDependency(before, after) && before.Application.Unseen() == after.Application.Unseen()) * d.likeness(before, after)
}

func shareDependency(before, after *deploy.Release) bool {
	was, is := strings.Fields(before.Dependencies), strings.Fields(after.Dependencies)
	return len(was) == 0 || len(is) == 0 || slices.ContainsFunc(was, func(name string) bool { return slices.Contains(is, name) })
}

func runSameImage(before, after *deploy.Release) bool {
	was, is := install.FirstImage(before.Values()), install.FirstImage(after.Values())
	return was == is || was == "" || is == ""
}

func (d *diff) lone(before, after *deploy.Release) float64 {
	if d.specSimilarity(before, after) < loneSimilarity {
		return 0
	}
	return d.inSameFile(before, after)
}

// specSimilarity compares what an Application, or an entry, says and gives its chart.
func (d *diff) specSimilarity(before, after *deploy.Release) float64 {
	return pair.Similarity(d.scalarsOf(before), d.scalarsOf(after))
}

func (d *diff) scalarsOf(r *deploy.Release) map[string]int {
	return d.scalars.Get(r, func() map[string]int {
		scalars := map[string]int{}
		add := func(key string, scalar yamlnode.Node) { scalars[key+"="+scalar.Value]++ }
		if r.Application.Spec().Walk(add); r.Entry != nil {
			r.Written.Walk(add)
		}
		for _, name := range r.ValueFiles() {
			r.Application.Root.Repository.Read(name).First().Walk(add)
		}
		return scalars
	})
}

// renamed rates two releases whose files or folders git would take for one that is renamed.
func (d *diff) renamed(before, after *deploy.Release) float64 {
	similarity := max(d.renameSimilarity(homeOf(before), homeOf(after)), d.renameSimilarity(before.ChartPath, after.ChartPath))
	if similarity < renamedSimilarity {
		return 0
	}
	return (1 + similarity) * d.inSameFile(before, after)
}

// renamedChart takes a chart that changes its name with its folder. Nearly all else must stay.
func (d *diff) renamedChart(before, after *deploy.Release) float64 {
	if before.Dependencies != after.Dependencies || d.renameSimilarity(before.ChartPath, after.ChartPath) < loneSimilarity {
		return 0
	}
	return d.inSameFile(before, after)
}

// renameSimilarity is 0 unless one path is gone and the other is new.
func (d *diff) renameSimilarity(old, now string) float64 {
	if old == "" || now == "" || source.ID(d.trees.Head, old) != "" || source.ID(d.trees.Base, now) != "" {
		return 0
	}
	return pair.Similarity(d.linesAt(d.trees.Base, old), d.linesAt(d.trees.Head, now))
}

// linesAt counts the lines of the YAML at a path, with its own name left out, since that often changes with it.
func (c *comparison) linesAt(tree fs.FS, name string) map[string]int {
	return c.lineCounts.Get([2]string{name, source.ID(tree, name)}, func() map[string]int {
		var lines []string
		own := strings.TrimSuffix(path.Base(name), path.Ext(name))
		// What cannot be read has no lines.
		_ = fs.WalkDir(tree, name, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (manifest.IsYAML(file) || file == name) {
				lines = append(lines, source.Lines(tree, file)...)
			}
			return nil
		})
		for i, line := range lines {
			lines[i] = strings.TrimSpace(strings.ReplaceAll(line, own, ""))
		}
		return counts(slices.DeleteFunc(lines, func(line string) bool { return line == "" || line[0] == '#' }))
	})
}
