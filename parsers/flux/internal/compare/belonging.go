package compare

import (
	"path"

	"github.com/helmguard/helmguard/internal/shared/beside"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// owners tells which releases an object belongs to.
type owners struct {
	byApplier   map[*deploy.Applier][]*deploy.Release
	byNamespace map[deploy.Ref][]*deploy.Release
	mentions    memo.Map[*deploy.Release, beside.Mentions]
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
	q := beside.Query[*deploy.Release]{
		Name: object.Name, Dir: path.Dir(object.Path), Beside: o.byApplier[object.Applier()], Mentions: o.mentionsOf,
		Describe: func(r *deploy.Release) ([]string, string) {
			return []string{r.Name, r.Text(release.Name)}, path.Dir(r.Path)
		},
	}
	if q.Candidates = q.Beside; object.Kind == kinds.PVC {
		q.Candidates = o.byNamespace[deploy.Ref{KubeConfig: object.Ref.KubeConfig, Kind: kinds.Namespace, Name: object.Ref.Namespace}]
	}
	return beside.Owners(q)
}

func (o *owners) mentionsOf(r *deploy.Release) beside.Mentions {
	return o.mentions.Get(r, func() beside.Mentions {
		mentions := beside.Mentions{}
		r.WalkValues(mentions.Add)
		return mentions
	})
}
