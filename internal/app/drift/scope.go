package drift

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// Scope is the part of a repository that is compared with one cluster.
type Scope struct {
	Roots []string
	// Releases are those of the roots, in the clusters that the list may be of.
	Releases []release.Release
	// Clusters names those clusters. Of several, nothing says which is meant.
	Clusters []string
	// Elsewhere holds the releases of the other roots and clusters.
	Elsewhere []release.Release
	// Unrecorded holds those of which Helm has no record, since their tool only renders the chart.
	Unrecorded []release.Release
}

// Choose returns the scope of the named roots and cluster. Either may be left out where there is one to choose.
func Choose(inventory *release.Inventory, roots []string, cluster string) (*Scope, error) {
	s := &Scope{}
	var err error
	if s.Roots, err = chooseRoots(inventory, roots); err != nil {
		return nil, err
	}
	for _, r := range inventory.Releases {
		if slices.Contains(s.Roots, r.Root) {
			s.Clusters = append(s.Clusters, clusterOf(r))
		}
	}
	slices.Sort(s.Clusters)
	s.Clusters = slices.Compact(s.Clusters)
	switch {
	case cluster != "" && !slices.Contains(s.Clusters, cluster):
		return nil, fmt.Errorf("--cluster %q is not known in that root: use one of%s", cluster, choices(s.Clusters))
	case cluster != "":
		s.Clusters = []string{cluster}
	case len(s.Roots) == 1 && slices.Contains(s.Clusters, s.Roots[0]):
		// That is the cluster which Flux itself runs in.
		s.Clusters = s.Roots
	}
	for _, r := range inventory.Releases {
		switch {
		case !r.Tool.KeepsRecords():
			s.Unrecorded = append(s.Unrecorded, r)
		case slices.Contains(s.Roots, r.Root) && slices.Contains(s.Clusters, clusterOf(r)):
			s.Releases = append(s.Releases, r)
		default:
			s.Elsewhere = append(s.Elsewhere, r)
		}
	}
	return s, nil
}

func clusterOf(r release.Release) string {
	text, _ := release.ClusterWords(r.Cluster)
	return text
}

func chooseRoots(inventory *release.Inventory, given []string) ([]string, error) {
	holds := map[string]bool{}
	for _, r := range inventory.Releases {
		holds[r.Root] = holds[r.Root] || r.Tool.KeepsRecords()
	}
	if len(given) == 0 {
		if len(holds) > 0 && !slices.Contains(slices.Collect(maps.Values(holds)), true) {
			// Whichever is meant, it has nothing for Helm's list.
			return slices.Sorted(maps.Keys(holds)), nil
		}
		// Neither a sample nor a root without a release competes with one that is deployed.
		for _, fits := range []func(release.Root) bool{
			func(root release.Root) bool { return holds[root.Name] && root.Confidence != release.Sample },
			func(root release.Root) bool { return holds[root.Name] },
			func(release.Root) bool { return true },
		} {
			if names := rootNames(inventory, fits); len(names) == 1 {
				return names, nil
			} else if len(names) > 1 {
				return nil, fmt.Errorf("there are %d roots: name the one that deploys to this cluster with --root%s", len(names), choices(names))
			}
		}
		return nil, errors.New("no Helm release was seen in the repository, and no root: `helmguard list` says what was not read")
	}
	var chosen []string
	for _, name := range given {
		names := rootNames(inventory, func(root release.Root) bool { return root.Name == name })
		if names == nil {
			names = rootNames(inventory, func(root release.Root) bool { return root.Path == path.Clean(name) })
		}
		switch {
		case len(names) > 1:
			return nil, fmt.Errorf("--root %s is the folder of %d roots: name one of%s", name, len(names), choices(names))
		case names == nil:
			return nil, fmt.Errorf("--root %s is not known: use one of%s", name, choices(rootNames(inventory, func(release.Root) bool { return true })))
		}
		chosen = append(chosen, names...)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

func rootNames(inventory *release.Inventory, fits func(release.Root) bool) []string {
	var names []string
	for _, root := range inventory.Roots {
		if fits(root) {
			names = append(names, root.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// choices ends an error with one name a line.
func choices(names []string) string {
	const most = 30
	if len(names) > most {
		names = append(names[:most:most], "and more: see `helmguard list`")
	}
	return ":\n  " + strings.Join(names, "\n  ")
}
