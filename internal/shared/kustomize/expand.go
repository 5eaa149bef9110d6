package kustomize

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// expansion is a plan with its files read, as a tree: a layer that is included
// twice appears twice.
type expansion struct {
	builder *Builder
	profile *Profile
	top     *node
	// leaves are in the order in which kustomize accumulates them.
	leaves   []leaf
	rewrites map[*Kustomization]*rewritten
	patched  patchedFields
	included int
	// partial is set when some content could not be had.
	partial                     bool
	identitiesOnly, lacksFields bool
	gaps                        []release.Gap
	err                         *Error
}

// node is one inclusion of a layer. It holds leaves[first:end].
type node struct {
	kustomization *Kustomization
	rewritten     *rewritten
	parent        *Inclusion
	component     bool
	children      []*node
	first, end    int
	partial       bool
}

// leaf is one document. Each node also ends in a leaf without one, which stands
// for what its generators make.
type leaf struct {
	doc       *manifest.Doc
	path      string
	inclusion *Inclusion
	node      *node
}

func expand(b *Builder, plan *Kustomization, identitiesOnly bool) *expansion {
	x := &expansion{builder: b, profile: b.profile, rewrites: map[*Kustomization]*rewritten{}, identitiesOnly: identitiesOnly, err: plan.Err}
	x.patched.valuesKey = b.profile.ValuesKey
	if x.err != nil {
		return x
	}
	x.top = x.node(plan, nil)
	x.partial = x.top.partial
	return x
}

func (x *expansion) fail(err *Error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *expansion) read(file PathInfo) *manifest.File {
	return x.builder.Files.ReadID(file.Tree, file.Path, file.ID)
}

func (x *expansion) node(kust *Kustomization, up *Inclusion) *node {
	n := &node{kustomization: kust, parent: up, first: len(x.leaves), rewritten: x.rewrites[kust]}
	if n.rewritten == nil {
		x.gaps = append(x.gaps, kust.gaps...)
		n.rewritten = x.rewrite(kust)
		x.rewrites[kust] = n.rewritten
	}
	if x.included++; x.included-len(x.rewrites) > maxRepeats {
		x.fail(NewError(kust.Location(""), source.Limit("its kustomizations repeat each other more often than the limit of %d", maxRepeats)))
	}
	n.partial = len(kust.gaps) > 0 || n.rewritten.partial
	if kust.inline != "" {
		x.addFile(n, x.builder.Files.Inline(kust.inline), "", &Inclusion{Kustomization: kust})
	}
	for i := 0; i < len(kust.Resources) && x.err == nil; i++ {
		resource := &kust.Resources[i]
		inclusion := &Inclusion{Kustomization: kust, Resource: resource, Parent: up}
		if resource.Kustomization == nil {
			x.addFile(n, x.read(resource.File), resource.File.Path, inclusion)
			continue
		}
		child := x.node(resource.Kustomization, inclusion)
		child.component = resource.Component
		n.addChild(child, x)
	}
	x.leaves = append(x.leaves, leaf{node: n})
	if n.end = len(x.leaves); n.end > maxObjects {
		x.fail(NewError(kust.Location(""), source.Limit("the build has more objects than the limit of %d", maxObjects)))
	}
	return n
}

// addChild makes a node a child, unless kustomize would do nothing for it. Each
// layer costs kustomize as much as several objects.
func (n *node) addChild(child *node, x *expansion) {
	n.partial = n.partial || child.partial
	r := child.rewritten
	generates := len(r.fields.ConfigMapGenerator)+len(r.fields.SecretGenerator) > 0 || r.crossObject || r.affectsParents
	empty := child.end-child.first == 1 && !generates
	idle := r.onlySetsNamespace() && r.fields.Namespace == ""
	holdsComponents := slices.ContainsFunc(child.children, func(c *node) bool { return c.component })
	// An earlier component must not get to work on the objects of this one.
	mayMove := !child.component || !slices.ContainsFunc(n.children, func(c *node) bool { return c.component })
	switch {
	case x.builder.Full:
		n.children = append(n.children, child)
	case idle && !holdsComponents && mayMove, empty && x.identitiesOnly && !child.component:
		n.children, x.leaves = append(n.children, child.children...), x.leaves[:child.end-1]
	default:
		n.children = append(n.children, child)
	}
}

func (x *expansion) addFile(n *node, file *manifest.File, path string, inclusion *Inclusion) {
	if file.Unreadable != "" {
		x.gaps = append(x.gaps, release.Gap{Path: path, Reason: file.Unreadable})
		n.partial = true
		return
	}
	if file.Err != nil {
		x.fail(errorIn(path, file.Err))
	}
	for _, doc := range file.Docs {
		if why := doc.Invalid(); why != "" {
			x.fail(errorIn(path, &yamlnode.Error{Line: cmp.Or(doc.Line, 1), Reason: why}))
		}
		if !x.identitiesOnly || x.profile.needs(doc.Meta) {
			x.leaves = append(x.leaves, leaf{doc: doc, path: path, inclusion: inclusion, node: n})
		}
	}
}
