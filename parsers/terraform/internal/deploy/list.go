package deploy

import (
	"path"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// List evaluates every root of a side.
func List(side discover.Side) release.Inventory {
	inventory := release.Inventory{Gaps: append(side.AbsentRoots(), discover.UnreadGaps(side.UnreadFiles())...)}
	for _, root := range discover.Roots(side)[0] {
		Evaluate(side.Tree, root).addTo(&inventory)
	}
	inventory.Gaps = discover.SortedGaps(inventory.Gaps)
	return inventory
}

// ListApplied is [List] without libraries and samples. It also returns the paths
// of the flux_bootstrap_git resources of each root, by the root's name.
func ListApplied(side discover.Side) (inventory release.Inventory, fluxPaths map[string][]string) {
	fluxPaths = map[string][]string{}
	for _, root := range slices.Concat(discover.Roots(side)[0], discover.NamespaceRoots(discover.NamespaceDirs(side), side)[0]) {
		if root.Confidence() == release.Declared {
			snapshot := Evaluate(side.Tree, root)
			snapshot.addTo(&inventory)
			fluxPaths[root.Name()] = snapshot.fluxPaths()
		}
	}
	return inventory, fluxPaths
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
