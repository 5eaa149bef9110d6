package appset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

func (s *set) git(settings yamlnode.Node) ([]parameters, error) {
	if len(settings.Items("directories"))+len(settings.Items("files")) == 0 {
		return nil, errors.New("a git generator has neither directories nor files")
	}
	top, ok := s.Repository(settings)
	if !ok || token.In(settings.Get("directories").Flow()+settings.Get("files").Flow()) {
		return s.withValues(settings, s.unseen("git", settings))
	}
	var all []parameters
	for _, name := range Matches(s.Tree, top, settings) {
		origin, objects := Origin{Path: path.Join(top, name)}, []table{nil}
		dir, file := name, ""
		if len(settings.Items("directories")) == 0 {
			dir, file, origin.Files = path.Dir(name), path.Base(name), []string{origin.Path}
			parsed := s.Files.Read(s.Tree, origin.Path)
			if parsed.Unreadable != "" {
				s.addUnknown("files", origin.Path+" "+source.ID(s.Tree, origin.Path))
				all = append(all, parameters{s.withPath(nil, settings, dir, file), []string{origin.Path}, origin})
				continue
			}
			var err error
			if objects, err = objectsOf(parsed.First()); parsed.Err != nil {
				return nil, parsed.Err.In(origin.Path)
			} else if err != nil {
				return nil, &source.Error{At: release.Location{Path: origin.Path, Line: 1}, Reason: "a git generator takes only a mapping, or a list of them"}
			}
		}
		for _, object := range objects {
			all = append(all, parameters{values: s.withPath(s.with(nil, object), settings, dir, file), Origin: origin})
		}
	}
	return s.withValues(settings, all...)
}

func objectsOf(document yamlnode.Node) ([]table, error) {
	if document.Node == nil || document.IsMapping() {
		object, err := decode[table](document)
		return []table{object}, err
	}
	return decode[[]table](document)
}

// withPath adds the parameters that name a folder, and a file in it.
func (s *set) withPath(values table, settings yamlnode.Node, dir, file string) table {
	segments, prefix := strings.Split(dir, "/"), settings.Text("pathParamPrefix")
	names := table{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		names["filename"], names["filenameNormalized"] = file, normalize(file)
	}
	added := table{"path": names}
	if s.goTemplate {
		names["path"], names["segments"] = dir, segments
	} else {
		added = flattened(added)
		added["path"] = dir
		for i, segment := range segments {
			added[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if prefix != "" {
		added = table{prefix: added}
	}
	return s.with(values, added)
}

// Matches returns, sorted, the folders or else the files that a git generator finds in the repository at top.
func Matches(tree fs.FS, top string, settings yamlnode.Node) []string {
	items, find := settings.Items("directories"), Folders
	if len(items) == 0 {
		items, find = settings.Items("files"), files
	}
	var found []string
	excluded := map[string]bool{}
	for _, item := range items {
		for _, name := range find(tree, top, item.Text("path")) {
			found, excluded[name] = append(found, name), excluded[name] || item.True("exclude")
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(name string) bool { return excluded[name] })
}

// Folders returns those that [path.Match] takes for a pattern, but for the hidden ones.
func Folders(tree fs.FS, top, pattern string) []string {
	names := []string{"."}
	for segment := range strings.SplitSeq(pattern, "/") {
		var below []string
		for _, dir := range names {
			entries, _ := fs.ReadDir(tree, path.Join(top, dir))
			for _, entry := range entries {
				if matches, _ := path.Match(segment, entry.Name()); matches && entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
					below = append(below, path.Join(dir, entry.Name()))
				}
			}
		}
		names = below
	}
	return names
}

var withoutBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// files returns those that `git ls-files` lists for a pathspec.
func files(tree fs.FS, top, pathspec string) (names []string) {
	pathspec = path.Clean(pathspec)
	start := pathspec
	if i := strings.IndexAny(pathspec, `*?[\`); i >= 0 {
		start = path.Dir(pathspec[:i] + "_")
	}
	if !source.ValidPath(start) || source.IsFetched(start) {
		return nil
	}
	// What cannot be read matches nothing.
	_ = fs.WalkDir(tree, path.Join(top, start), func(name string, entry fs.DirEntry, err error) error {
		name = strings.TrimPrefix(name, top+"/")
		if err == nil && !entry.IsDir() && (start == pathspec || MatchesAcrossFolders(withoutBraces.Replace(pathspec), name)) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// MatchesAcrossFolders matches a glob whose * also takes a slash.
func MatchesAcrossFolders(pattern, name string) bool {
	matches, _ := doublestar.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matches
}
