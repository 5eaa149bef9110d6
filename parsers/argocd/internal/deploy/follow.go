package deploy

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
)

// The limits of one root.
const (
	maxDepth  = 32
	maxOwners = appset.MaxApplications
)

// defaultNamespace is where Argo CD mostly runs.
const defaultNamespace = "argocd"

// Follow finds all that a root leads to, unless that is known.
func (r *Root) Follow() {
	if r.Owners != nil && !r.outdated {
		return
	}
	r.Owners, r.own, r.credentials, r.outdated = []*Owner{{Root: r, Home: localCluster}}, nil, nil, false
	known := map[ownerKey][]*Owner{}
	for i := 0; i < len(r.Owners); i++ {
		owner := r.Owners[i]
		owner.Outputs = r.outputsOf(owner)
		for _, child := range r.childrenOf(owner) {
			if !r.isNew(child, known[child.key()]) {
				continue
			}
			if err := r.pastLimit(child); err != nil {
				child.From.Err = source.NewError(owner.Location(), err)
				return
			}
			r.Owners, known[child.key()] = append(r.Owners, child), append(known[child.key()], child)
		}
	}
}

func (r *Root) pastLimit(child *Owner) error {
	switch {
	case child.depth > maxDepth:
		return source.Limit("Applications nest deeper than the limit of %d", maxDepth)
	case len(r.Owners) > maxOwners:
		return source.Limit("the root leads to more than the limit of %d Applications", maxOwners)
	default:
		return nil
	}
}

func (r *Root) outputsOf(owner *Owner) []*Output {
	switch owner.Kind {
	case Application:
		return r.Repository.sources(owner)
	case ApplicationSet:
		return []*Output{r.generate(owner)}
	default:
		return []*Output{r.output(owner)}
	}
}

// childrenOf returns the owners among an owner's objects, and notes its cluster Secrets.
func (r *Root) childrenOf(parent *Owner) (children []*Owner) {
	at := map[[3]string]int{}
	for _, output := range parent.Outputs {
		for i, object := range output.Objects {
			if !isOwner(object.Meta) {
				c, credentials := clusterOf(object.WithBody(object.Body()), object.Path)
				r.own, r.credentials = append(r.own, c), append(r.credentials, credentials...)
				continue
			}
			child := r.newOwner(parent, output, i)
			if child == nil {
				continue
			}
			// Of an object that is repeated, a sync takes the last, and a set the first.
			key := [3]string{child.Kind, child.Namespace, child.Name}
			if earlier, repeated := at[key]; !repeated {
				at[key], children = len(children), append(children, child)
			} else if parent.Kind != ApplicationSet {
				children[earlier] = child
			}
		}
	}
	return children
}

// newOwner returns nil for an object that is only a part of one, as a patch is.
func (r *Root) newOwner(parent *Owner, from *Output, index int) *Owner {
	object := from.Objects[index]
	o := &Owner{Kind: object.Kind, Home: parent.Cluster(), Object: object, Root: r, Parent: parent, From: from, depth: parent.depth + 1}
	if from.generated != nil {
		o.Generated = &from.generated[index]
	}
	if !parent.IsTop() {
		o.Appliers = []*Owner{parent}
	}
	o.Name, o.Namespace = o.text(object.Name), cmp.Or(o.text(object.Namespace), parent.DestinationNamespace())
	o.NamespaceAssumed = o.Generated != nil && parent.NamespaceAssumed
	if o.Namespace == "" || o.Namespace == token.Of(".Release.Namespace") {
		o.Namespace, o.NamespaceAssumed = defaultNamespace, true
	}
	if spec := o.Spec(); o.Name == "" || !spec.Get("destination").Exists() && !spec.Get("template").Exists() {
		return nil
	}
	if managed := r.managed[o.key()]; managed != nil && parent.IsTop() {
		o.Object = managed
	}
	return o
}

// isNew reports whether a child is none of the known owners of its name, and else adds its parent to that one's appliers.
func (r *Root) isNew(child *Owner, known []*Owner) bool {
	known = slices.DeleteFunc(slices.Clone(known), func(other *Owner) bool {
		return other.Namespace != child.Namespace && !other.NamespaceAssumed && !child.NamespaceAssumed
	})
	for _, other := range known {
		equal := other.Object == child.Object || other.Spec().Flow() == child.Spec().Flow()
		if other.Appliers == nil {
			r.takeOver(other, child, equal)
		} else if !equal && !child.isBelow(other) {
			continue
		}
		other.Appliers = append(other.Appliers, child.Parent)
		return false
	}
	if len(known) > 0 {
		child.Rival, known[0].Rival = known[0], child
	}
	return true
}

// takeOver gives an object of the root itself the version that an Application applies. The root only starts Argo CD.
func (r *Root) takeOver(own, managed *Owner, equal bool) {
	if !equal && r.managed[own.key()] == nil {
		if r.managed == nil {
			r.managed = map[ownerKey]*kustomize.Object{}
		}
		r.managed[own.key()], r.outdated = managed.Object, true
	}
	own.Object, own.From, own.Generated = managed.Object, managed.From, managed.Generated
}

func (o *Owner) isBelow(other *Owner) bool {
	return !o.IsTop() && (o.Parent == other || o.Parent.isBelow(other))
}
