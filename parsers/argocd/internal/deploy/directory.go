package deploy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
	"github.com/helmguard/helmguard/release"
)

const skipMarker = "+argocd:skip-file-rendering"

// directory mirrors findManifests of Argo CD v3.5.
func (repo *Repository) directory(out *Output, settings yamlnode.Node) {
	include, exclude := settings.Text("include"), settings.Text("exclude")
	var files []string
	// A folder that cannot be listed is a submodule.
	_ = fs.WalkDir(repo.Tree, out.Dir, func(name string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, out.Dir+"/")
		switch {
		case name == out.Dir:
		case err != nil || entry.IsDir() && !settings.True("recurse"):
			return fs.SkipDir
		case source.IsSubmodule(repo.Tree, name) && settings.True("recurse"):
			out.Unread = append(out.Unread, Unread{Name: "the submodule " + name, Reason: "it is another repository", Path: name})
		case entry.IsDir() || exclude != "" && appset.MatchesAcrossFolders(exclude, relative) || include != "" && !appset.MatchesAcrossFolders(include, relative):
		case path.Ext(name) == ".jsonnet":
			out.Unread = append(out.Unread, Unread{
				Name: name, Version: settings.Get("jsonnet").Flow(), Reason: "Jsonnet is not evaluated", Path: path.Dir(name), At: release.Location{Path: name, Line: 1},
			})
		case manifest.IsYAML(name) || path.Ext(name) == ".json":
			if target, err := source.Resolve(repo.Tree, name); err == nil {
				files = append(files, target)
			}
		}
		return nil
	})
	repo.manifests(out, files)
}

// manifests reads the files that lead further now, and the others on demand.
func (repo *Repository) manifests(out *Output, files []string) {
	key := sha256.New()
	for _, name := range files {
		_, _ = fmt.Fprintln(key, name, source.ID(repo.Tree, name))
		if repo.Scans.File(repo.Tree, name).Has(discover.Application | discover.ClusterSecret) {
			objects, err := repo.objectsIn(name)
			out.add(objects)
			out.fail(err)
		}
	}
	out.Key, out.Files = string(key.Sum(nil)), append(out.Files, files...)
	out.complete = sync.OnceValues(func() (all []*kustomize.Object, first *source.Error) {
		for _, name := range files {
			objects, err := repo.objectsIn(name)
			all, first = append(all, objects...), cmp.Or(first, err)
		}
		return all, first
	})
}

// objectsIn mirrors getObjsFromYAMLOrJSON, which passes over a file that does not look like a manifest.
func (repo *Repository) objectsIn(name string) (objects []*kustomize.Object, err *source.Error) {
	file := repo.Read(name)
	if file.Unreadable != "" || strings.Contains(file.Text, skipMarker) {
		return nil, nil
	}
	err = file.Err.In(name)
	for _, doc := range file.Docs {
		object := &kustomize.Object{Node: doc.Node, Doc: doc, Path: name}
		if doc.JSONErr != nil {
			object.Node = doc.LastKeyWins()
		}
		if object.Meta = manifest.MetaOf(object.Node); object.Kind != "" {
			objects = append(objects, object)
		} else if err == nil {
			err = &source.Error{At: release.Location{Path: name, Line: max(doc.Line, 1)}, Reason: "a document has no kind"}
		}
	}
	lacks := func(key string) bool { return !strings.Contains(file.Text, key) }
	isBrokenJSON := path.Ext(name) == ".json" && file.Err != nil
	if objects == nil && !err.IsLimit() && !isBrokenJSON && slices.ContainsFunc([]string{"apiVersion:", "kind:", "metadata:"}, lacks) {
		return nil, nil
	}
	return objects, err
}
