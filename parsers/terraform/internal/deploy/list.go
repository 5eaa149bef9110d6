package deploy

import (
	"io/fs"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// List evaluates every root of a tree.
func List(cache *Cache, tree, checkout fs.FS, options discover.Options) release.Inventory {
	session := remote.NewSession(options.Fetch, options.Fetch)
	side := cache.Open(tree, checkout, session.Base, options)
	inventory := release.Inventory{Gaps: append(side.AbsentRoots(), discover.StackGaps(side.Stacks())...)}
	for _, root := range discover.Roots(side)[0] {
		evaluateFetched(session, side.Tree, root).addTo(&inventory)
	}
	inventory.Gaps = discover.SortedGaps(inventory.Gaps)
	return inventory
}

// ListApplied is [List] without libraries and samples. It also returns the paths
// of the flux_bootstrap_git resources of each root, by the root's name.
func ListApplied(cache *Cache, tree, checkout fs.FS, options discover.Options) (inventory release.Inventory, fluxPaths map[string][]string) {
	session := remote.NewSession(options.Fetch, options.Fetch)
	side := cache.Open(tree, checkout, session.Base, options)
	fluxPaths = map[string][]string{}
	for _, root := range slices.Concat(discover.Roots(side)[0], discover.NamespaceRoots(discover.NamespaceDirs(side), side)[0]) {
		if root.Confidence() == release.Declared {
			snapshot := evaluateFetched(session, side.Tree, root)
			snapshot.addTo(&inventory)
			fluxPaths[root.Name()] = snapshot.fluxPaths()
		}
	}
	return inventory, fluxPaths
}

// evaluateFetched evaluates a root with every module that may make a release.
func evaluateFetched(session *remote.Session, tree *discover.Tree, root discover.Root) *Snapshot {
	for depth := 0; ; depth++ {
		snapshot := Evaluate(tree, root)
		var pairs []remote.Pair
		for _, call := range snapshot.Calls {
			pairs = append(pairs, remote.Pair{Before: call.Remote, Needed: call.Matters()})
		}
		if !session.Settle(pairs, depth) {
			return snapshot
		}
	}
}

func (s *Snapshot) addTo(inventory *release.Inventory) {
	if known := summarise(s); known.Listed {
		inventory.Roots = append(inventory.Roots, known.Root)
		inventory.Gaps = append(inventory.Gaps, known.Gaps...)
	}
	inventory.Secrets = append(inventory.Secrets, s.Secrets...)
	for _, r := range s.Releases {
		inventory.Releases = append(inventory.Releases, r.Model(s.Root))
	}
}

func (s *Snapshot) fluxPaths() (paths []string) {
	_ = s.aside(func() {
		for _, scope := range s.scopes {
			for _, name := range scope.Module.Names {
				if (addr.Segment{Block: name}).Type() != "flux_bootstrap_git" {
					continue
				}
				for _, in := range scope.Instances(name) {
					if dir, known := s.field(in.Argument("path")).Text.Known(); known {
						paths = append(paths, path.Clean(dir))
					}
				}
			}
		}
	})
	return paths
}
