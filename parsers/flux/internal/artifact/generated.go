package artifact

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
)

// Copy is one rule of an ArtifactGenerator, without the @alias and @artifact.
type Copy struct {
	// Source is nil for content that cannot be had.
	Source   kustomize.View
	From, To string
	Exclude  []string
}

// Generated is the artifact that an ArtifactGenerator puts together.
type Generated struct {
	files   map[string]kustomize.PathInfo
	folders map[string][]string
	// partial is set when some content comes from elsewhere.
	partial bool
}

// Generate applies copy rules in order. It mirrors fluxcd/source-watcher v2,
// internal/builder.
func Generate(rules []Copy) *Generated {
	g := &Generated{files: map[string]kustomize.PathInfo{}, folders: map[string][]string{".": nil}}
	for _, rule := range rules {
		if rule.Source == nil {
			g.partial = true
			continue
		}
		start, _ := doublestar.SplitPattern(rule.From)
		if !isGlob(rule.From) {
			start = rule.From
		}
		for _, name := range Files(rule.Source, Clean(start)) {
			if target, ok := rule.target(name, g); ok && !rule.excludes(name, Clean(start)) {
				g.add(Clean(target), rule.Source.Stat(name))
			}
		}
	}
	for _, names := range g.folders {
		slices.Sort(names)
	}
	return g
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[]{") }

func (c Copy) target(name string, g *Generated) (string, bool) {
	from := Clean(c.From)
	if isGlob(from) {
		matches := doublestar.MatchUnvalidated(from, name)
		if dir, ok := strings.CutSuffix(from, "/**"); ok {
			name = strings.TrimPrefix(name, dir+"/")
		}
		return path.Join(c.To, name), matches
	}
	if from == "." {
		return path.Join(c.To, name), true
	}
	if name != from {
		// A folder is copied into the target, as by cp -r.
		return path.Join(c.To, path.Base(from), strings.TrimPrefix(name, from)), true
	}
	if _, isFolder := g.folders[Clean(c.To)]; isFolder || strings.HasSuffix(c.To, "/") {
		return path.Join(c.To, path.Base(name)), true
	}
	return c.To, true
}

func (c Copy) excludes(name, start string) bool {
	return slices.ContainsFunc(c.Exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) ||
			doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(name, start+"/")) ||
			!strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(name))
	})
}

func (g *Generated) add(name string, info kustomize.PathInfo) {
	_, known := g.files[name]
	g.files[name] = info
	for !known && name != "." {
		dir := path.Dir(name)
		_, known = g.folders[dir]
		g.folders[dir] = append(g.folders[dir], path.Base(name))
		name = dir
	}
}

// Stat implements [kustomize.View].
func (g *Generated) Stat(name string) kustomize.PathInfo {
	if info, ok := g.files[name]; ok {
		return info
	}
	if names, ok := g.folders[name]; ok && (len(names) > 0 || !g.partial) {
		// A folder has no path of its own; that of its first entry is the best guess.
		info := kustomize.PathInfo{Type: kustomize.Folder, Path: name}
		if len(names) > 0 {
			info.Path = path.Dir(g.Stat(path.Join(name, names[0])).Path)
		}
		return info
	}
	if g.partial {
		return kustomize.PathInfo{Type: kustomize.Foreign, Path: name}
	}
	return kustomize.PathInfo{Path: name}
}

// List implements [kustomize.View].
func (g *Generated) List(dir string) []string { return g.folders[dir] }
