package deploy

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// flagIn returns the last value that a file gives to a boolean flag or a feature gate, outside comments.
func (repo *Repository) flagIn(file, name string) (on, set bool) {
	for _, line := range source.Lines(repo.Tree, file) {
		line, _, _ = strings.Cut(line, "#")
		_, rest, found := strings.Cut(line, name)
		if !found || strings.HasPrefix(rest, "-") {
			continue
		}
		value, hasValue := strings.CutPrefix(rest, "=")
		parsed, _ := strconv.ParseBool(value[:strings.IndexAny(value+" ", ` ,"'\]`)])
		on, set = parsed || !hasValue, true
	}
	return on, set
}

// gate returns how the cluster sets a feature gate. A file that no cluster is known to
// read may still install its Flux, unless it lies in the folder of a neighbour.
func (c *Cluster) gate(name string) (on, set, certain bool) {
	files := c.Repository.filesWith(discover.FeatureGate)
	reached, own := map[string]bool{c.Root.File: true}, c.Root.Folder()
	if len(files) > 0 {
		c.AddReached(reached)
	}
	for _, file := range files {
		value, found := c.Repository.flagIn(file.Path, name)
		switch isNeighbours := path.Dir(own) != "." && source.Under(path.Dir(file.Path), path.Dir(own)) && path.Dir(file.Path) != path.Dir(own); {
		case !found:
		case reached[file.Path] || own != "." && source.Under(file.Path, own):
			return value, true, true
		case !isNeighbours:
			on, set = value && (on || !set), true
		}
	}
	return on, set, false
}

// followFluxd marks the entry points that stand for Flux 1. It prunes only with a flag, which is
// assumed unless the repository has its Deployment.
func (c *Cluster) followFluxd() {
	if c.Root.UsesFlux() || !slices.ContainsFunc(c.Releases, (*Release).IsOperator) {
		return
	}
	repo := c.Repository
	keepsAll := len(repo.filesWith(discover.Fluxd)) > 0 && !slices.ContainsFunc(repo.filesWith(discover.GarbageCollection), func(file discover.File) bool {
		on, _ := repo.flagIn(file.Path, "-sync-garbage-collection")
		return on
	})
	for _, applier := range c.Appliers {
		if applier.undeclared {
			applier.fluxd, applier.keepsAll = true, keepsAll
		}
	}
}
