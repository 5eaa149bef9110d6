package deploy

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
)

// urlKey is equal for the spellings of one git repository, and "" for what is unknown or in a registry.
func urlKey(url string) string {
	if token.In(url) || strings.ContainsAny(url, "${}<>") || isOCI(url) {
		return ""
	}
	return strings.ToLower(remote.KeyOf(url))
}

func isOCI(url string) bool { return strings.HasPrefix(url, "oci://") }

// evidence is what the paths that are read from one URL say of it.
type evidence struct {
	// exists holds those that this tree has, and leadsFurther counts the ones with Applications in them.
	exists       map[string]bool
	leadsFurther int
	// appliesItself is set where one holds the file that names it. Top is set where one is the top, which any repository has.
	appliesItself, top bool
}

// ownURLs returns the keys of the URLs that stand for this repository.
func (repo *Repository) ownURLs(candidates []*Root) map[string]bool {
	own := map[string]bool{}
	for _, url := range repo.options.URLs {
		own[urlKey(url)] = true
	}
	all := repo.evidenceOf(candidates)
	if len(own) == 0 && len(all) > 0 {
		for i := 0; repo.options.Remotes != nil && i < len(repo.options.Remotes()); i++ {
			own[urlKey(repo.options.Remotes()[i])] = true
		}
		for key, e := range all {
			own[key] = own[key] || e.appliesItself
		}
		maps.DeleteFunc(own, func(_ string, is bool) bool { return !is })
		if !slices.ContainsFunc(slices.Collect(maps.Keys(own)), func(key string) bool { return all[key] != nil }) {
			maps.Copy(own, likeliest(all))
		}
	}
	delete(own, "")
	for key, e := range all {
		if len(e.exists) > 0 && isMirror(key, own) {
			own[key] = true
		}
	}
	return own
}

// isMirror reports whether a repository has the name of one of some others.
func isMirror(key string, others map[string]bool) bool {
	for other := range others {
		if path.Base(other) == path.Base(key) {
			return true
		}
	}
	return false
}

// likeliest returns the URLs with the most paths that exist.
func likeliest(all map[string]*evidence) map[string]bool {
	order := func(a, b *evidence) int {
		return cmp.Or(cmp.Compare(len(a.exists), len(b.exists)), cmp.Compare(a.leadsFurther, b.leadsFurther))
	}
	best, found := slices.MaxFunc(slices.Collect(maps.Values(all)), order), map[string]bool{}
	for key, e := range all {
		if order(e, best) == 0 && (len(e.exists) > 0 || e.top) {
			found[key] = true
		}
	}
	return found
}

func (repo *Repository) evidenceOf(candidates []*Root) map[string]*evidence {
	all, withApplications := map[string]*evidence{}, map[string]bool{}
	for _, file := range repo.files {
		for dir := range source.Folders(file.Path) {
			withApplications[dir] = withApplications[dir] || file.Has(discover.Application|discover.AppsChart)
		}
	}
	for _, root := range candidates {
		for _, object := range root.output(&Owner{Root: root}).Objects {
			repo.eachRead(object, func(url, pattern string, found []string) {
				key := urlKey(url)
				if key == "" {
					return
				}
				if all[key] == nil {
					all[key] = &evidence{exists: map[string]bool{}}
				}
				e := all[key]
				if e.top = e.top || pattern == "."; pattern == "." || len(found) == 0 {
					return
				}
				e.exists[pattern] = true
				e.appliesItself = e.appliesItself || slices.ContainsFunc(found, func(dir string) bool { return source.Under(object.Path, dir) })
				if withApplications[found[0]] {
					e.leadsFurther++
				}
			})
		}
	}
	return all
}

// eachRead calls visit for each path and pattern that an object reads from a URL, with what that matches in this tree.
func (repo *Repository) eachRead(object *kustomize.Object, visit func(url, pattern string, found []string)) {
	spec := object.Node.Get("spec")
	var generators func(yamlnode.Node)
	generators = func(parent yamlnode.Node) {
		for _, generator := range parent.Items("generators") {
			if git := generator.Get("git"); git.IsMapping() {
				visit(git.Text("repoURL"), git.Flow(), appset.Matches(repo.Tree, ".", git))
			}
			generators(generator.Get("matrix"))
			generators(generator.Get("merge"))
		}
	}
	if generators(spec); object.Kind == ApplicationSet {
		spec = spec.Get("template", "spec")
	}
	sources := sourcesOf(spec)
	for _, written := range sources {
		switch name := clean(expression.ReplaceAllString(written.Text("path"), "*")); {
		case written.Text("chart") != "" || written.Text("path") == "" || strings.Trim(name, "*/") == "":
		case name != "." || repo.mayRenderTop(written):
			visit(written.Text("repoURL"), name, repo.existing(name))
		}
		for _, file := range written.Texts("helm", "valueFiles") {
			if ref, name := referredSource(sources, expression.ReplaceAllString(file, "*")); ref.Node != nil {
				visit(ref.Text("repoURL"), name, repo.existing(name))
			}
		}
	}
}

// mayRenderTop reports whether the top of this repository is of the type that a source says.
func (repo *Repository) mayRenderTop(written yamlnode.Node) bool {
	return !isSet(written.Get("helm")) || source.ID(repo.Tree, "Chart.yaml") != ""
}

// existing returns the paths of the tree that a pattern matches.
func (repo *Repository) existing(pattern string) []string {
	// A pattern that is not valid matches nothing.
	found, _ := fs.Glob(repo.Tree, pattern)
	return found
}

// clean turns a path of a source into a name, which starts at the top of its repository.
func clean(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }
