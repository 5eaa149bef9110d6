package artifact

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/token"
)

// Copy is one rule of an ArtifactGenerator, without the @alias and @artifact.
type Copy struct {
	// Source is nil for content that cannot be had.
	Source   kustomize.View
	From, To string
	Exclude  []string
	// Merge lays a YAML file over the one that is there.
	Merge bool
}

// Generated is the artifact that an ArtifactGenerator puts together.
type Generated struct {
	// Err says what keeps the generator from making a new artifact, as a predicate.
	Err     error
	files   map[string]kustomize.PathInfo
	folders map[string][]string
	// partial is set when some content comes from elsewhere.
	partial bool
}

// Generate applies copy rules in order. It mirrors applyCopyOperation of source-watcher v2.2.
func Generate(rules []Copy) *Generated {
	g := &Generated{files: map[string]kustomize.PathInfo{}, folders: map[string][]string{".": nil}}
	for _, rule := range rules {
		switch {
		case rule.Source == nil:
			g.partial = true
		case isGlob(rule.From):
			g.copyMatches(rule)
		default:
			g.copyPath(rule)
		}
	}
	for _, names := range g.folders {
		slices.Sort(names)
	}
	return g
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[]") }

func (g *Generated) copyMatches(rule Copy) {
	start := rule.From
	for isGlob(start) {
		start = path.Dir(start)
	}
	matches := slices.DeleteFunc(Glob(rule.Source, rule.From), func(name string) bool { return rule.excludes(name, start) })
	if len(matches) == 0 {
		g.missing(rule, start)
	}
	for _, name := range matches {
		kept := name
		if dir, ok := strings.CutSuffix(rule.From, "/**"); ok {
			kept = strings.TrimPrefix(name, dir+"/")
		}
		g.copy(rule, name, path.Join(rule.To, kept), start)
	}
}

// copyPath works as cp -r does.
func (g *Generated) copyPath(rule Copy) {
	from, to := Clean(rule.From), rule.To
	_, intoFolder := g.folders[Clean(to)]
	switch kind := rule.Source.Stat(from).Type; {
	case kind == kustomize.Folder:
		g.copy(rule, from, path.Join(to, path.Base(from)), from)
	case kind != kustomize.File:
		g.missing(rule, from)
	case rule.excludes(from, "."):
	case intoFolder || strings.HasSuffix(to, "/"):
		g.copy(rule, from, path.Join(to, path.Base(from)), ".")
	default:
		g.copy(rule, from, to, ".")
	}
}

// missing is for a rule that finds nothing at or under a name.
func (g *Generated) missing(rule Copy, name string) {
	if rule.Source.Stat(Clean(name)).Type == kustomize.Foreign || token.In(rule.From) {
		g.partial = true
	} else if g.Err == nil {
		g.Err = fmt.Errorf("finds nothing to copy from %s", rule.From)
	}
}

// copy takes a file, or a folder with all that is not excluded. Only a file that the rule itself matches is merged.
func (g *Generated) copy(rule Copy, from, to, start string) {
	switch info := rule.Source.Stat(from); info.Type {
	case kustomize.File:
		if there, ok := g.files[Clean(to)]; ok && rule.Merge {
			info = there.MergedWith(info)
		}
		g.add(Clean(to), info)
	case kustomize.Folder:
		rule.Merge = false
		for _, child := range rule.Source.List(from) {
			if name := path.Join(from, child); !rule.excludes(name, start) {
				g.copy(rule, name, path.Join(to, child), start)
			}
		}
	case kustomize.Foreign:
		g.partial = true
	default:
	}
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

// IsPartial reports whether some of the content comes from elsewhere.
func (g *Generated) IsPartial() bool { return g.partial }
