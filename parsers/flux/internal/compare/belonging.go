package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// owners tells which releases an object belongs to.
type owners struct {
	byApplier   map[*deploy.Applier][]*deploy.Release
	byNamespace map[deploy.Ref][]*deploy.Release
	// named holds the scalars of a release's values, each with whether its key speaks of a claim.
	named memo.Map[*deploy.Release, map[string]bool]
}

func newOwners(releases []*deploy.Release) *owners {
	o := &owners{byApplier: map[*deploy.Applier][]*deploy.Release{}, byNamespace: map[deploy.Ref][]*deploy.Release{}}
	for _, r := range releases {
		namespace := namespaceRef(r, release.Namespace)
		o.byApplier[r.Applier()], o.byNamespace[namespace] = append(o.byApplier[r.Applier()], r), append(o.byNamespace[namespace], r)
	}
	return o
}

// of returns the releases whose values name an object, or else the one that it lies beside.
func (o *owners) of(object *deploy.AppliedObject) (releases []*deploy.Release, named bool) {
	beside := o.byApplier[object.Applier()]
	candidates := beside
	if object.Kind == kinds.PVC {
		candidates = o.byNamespace[deploy.Ref{KubeConfig: object.Ref.KubeConfig, Kind: kinds.Namespace, Name: object.Ref.Namespace}]
	}
	for _, r := range candidates {
		// A short name such as "data" is in many values by chance.
		if asClaim, mentioned := o.scalars(r)[object.Name]; asClaim || mentioned && len(beside) == 1 && beside[0] == r {
			releases = append(releases, r)
		}
	}
	if releases != nil {
		return releases, true
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(r *deploy.Release) bool { return r.Applier() != object.Applier() })
	if len(beside) == 1 {
		return candidates, false
	}
	// In an applier of many releases, only a name or a folder tells whose an object is.
	var best []*deploy.Release
	longest := 0
	for _, r := range candidates {
		for _, name := range []string{r.Name, r.Text(release.Name)} {
			if len(name) > longest && strings.Contains(object.Name, name) {
				best, longest = []*deploy.Release{r}, len(name)
			}
		}
	}
	inFolder := slices.DeleteFunc(slices.Clone(beside), func(r *deploy.Release) bool { return path.Dir(r.Path) != path.Dir(object.Path) })
	if best == nil && len(inFolder) == 1 && slices.Contains(candidates, inFolder[0]) {
		return inFolder, false
	}
	return best, false
}

func (o *owners) scalars(r *deploy.Release) map[string]bool {
	return o.named.Get(r, func() map[string]bool {
		scalars := map[string]bool{}
		r.WalkValues(func(key string, scalar yamlnode.Node) {
			key = strings.ToLower(key)
			scalars[scalar.Value] = scalars[scalar.Value] || strings.Contains(key, "claim") || strings.Contains(key, "pvc") || key == "existingvolume"
		})
		return scalars
	})
}
