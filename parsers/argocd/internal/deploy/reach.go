package deploy

import (
	"iter"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// chooseRoots keeps the candidates that no other reaches. Of those that reach each other, the first stays.
func (repo *Repository) chooseRoots(candidates []*Root) {
	var followed []*Root
	// reachedBy holds the last root that reads each file.
	reachedBy := map[string]*Root{}
	repo.Roots, repo.Dormant = nil, nil
	for _, root := range candidates {
		if root.sample || reachedBy[root.entry] != nil && !root.configured {
			continue
		}
		root.Follow()
		followed = append(followed, root)
		for output := range root.Outputs() {
			for _, name := range output.Files {
				reachedBy[name] = root
			}
		}
	}
	followed = slices.DeleteFunc(followed, func(root *Root) bool {
		by := reachedBy[root.entry]
		return !root.configured && (by != nil && by != root || len(root.Owners) == 1 && root.Top().Err() == nil)
	})
	folders := reachedFolders(followed)
	for _, root := range followed {
		if root.isDormant(folders) {
			repo.Dormant = append(repo.Dormant, root)
		} else {
			repo.Roots = append(repo.Roots, root)
		}
	}
	for _, root := range candidates {
		if root.sample && reachedBy[root.entry] == nil {
			repo.Dormant = append(repo.Dormant, root)
		}
	}
	markSeparate(repo.Roots)
}

// Outputs yields those of all its owners.
func (r *Root) Outputs() iter.Seq[*Output] {
	return func(yield func(*Output) bool) {
		for _, owner := range r.Owners {
			for _, output := range owner.Outputs {
				if !yield(output) {
					return
				}
			}
		}
	}
}

// reachedFolders returns the roots that apply something from each folder. The top one holds everything, and so tells nothing.
func reachedFolders(roots []*Root) map[string][]*Root {
	folders := map[string][]*Root{}
	for _, root := range roots {
		for output := range root.Outputs() {
			for _, dir := range []string{output.Dir, output.Pinned} {
				if last := len(folders[dir]) - 1; dir != "" && dir != "." && (last < 0 || folders[dir][last] != root) {
					folders[dir] = append(folders[dir], root)
				}
			}
		}
	}
	return folders
}

// isDormant reports whether a root lies in a folder that another root applies without it.
func (r *Root) isDormant(folders map[string][]*Root) bool {
	liesUnder := func(inner, outer *Root) bool {
		for dir := range source.Folders(inner.entry) {
			if slices.Contains(folders[dir], outer) {
				return true
			}
		}
		return false
	}
	for dir := range source.Folders(r.entry) {
		// Other values for the same chart are another environment.
		if r.configured || r.kind == chartRoot && dir == path.Dir(r.entry) {
			continue
		}
		if slices.ContainsFunc(folders[dir], func(other *Root) bool { return other != r && !liesUnder(other, r) }) {
			return true
		}
	}
	return false
}

// markSeparate finds the roots that cannot share an installation, which has each name once.
func markSeparate(roots []*Root) {
	type name struct {
		ownerKey
		namespace string
	}
	holders := map[name]*Root{}
	for _, root := range roots {
		root.Separate = root.valueFiles != nil
	}
	for _, root := range roots {
		for _, owner := range root.Owners[1:] {
			key := name{owner.key(), owner.Namespace}
			if other := holders[key]; other != nil && other != root {
				other.Separate, root.Separate = true, true
			}
			holders[key] = root
		}
	}
}

// Reads reports whether one of some files is or lies in the root itself.
func (r *Root) Reads(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool { return source.Under(name, r.Path) })
}
