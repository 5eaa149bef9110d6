package kustomize

import (
	"cmp"
	"errors"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// expansion is a plan with its files read, as a tree: a kustomization that is
// included twice appears twice.
type expansion struct {
	builder *Builder
	profile *Profile
	top     *node
	// leaves are in the order in which kustomize accumulates them.
	leaves   []leaf
	rewrites map[*Kustomization]*rewritten
	patched  patchedFields
	included int
	// transforms is set when something other than a patch may change the kind or the name of an object.
	transforms bool
	counted    memo.Map[batch, map[target]int]
	// partial is set when some content could not be had.
	partial                     bool
	identitiesOnly, lacksFields bool
	gaps                        []release.Gap
	err                         *source.Error
}

// node is one inclusion of a kustomization. It holds leaves[first:end].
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

func (x *expansion) fail(err *source.Error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *expansion) node(kust *Kustomization, up *Inclusion) *node {
	n := &node{kustomization: kust, parent: up, first: len(x.leaves), rewritten: x.rewrites[kust]}
	if n.rewritten == nil {
		x.gaps = append(x.gaps, kust.gaps...)
		n.rewritten = x.rewrite(kust)
		x.rewrites[kust] = n.rewritten
		x.transforms = x.transforms || n.rewritten.crossObject || kust.fields.NamePrefix+kust.fields.NameSuffix != ""
	}
	if x.included++; x.included-len(x.rewrites) > maxRepeats {
		x.fail(source.NewError(kust.Location(""), source.Limit("its kustomizations repeat each other more often than the limit of %d", maxRepeats)))
	}
	n.partial = len(kust.gaps)+len(kust.charts) > 0 || n.rewritten.partial
	if kust.inline != "" {
		x.addFile(n, x.builder.Files.Inline(kust.inline), "", &Inclusion{Kustomization: kust})
	}
	for i := 0; i < len(kust.Resources) && x.err == nil; i++ {
		resource := &kust.Resources[i]
		inclusion := &Inclusion{Kustomization: kust, Resource: resource, Parent: up}
		if resource.Kustomization == nil {
			x.addFile(n, x.builder.read(resource.File), resource.File.Path, inclusion)
			continue
		}
		child := x.node(resource.Kustomization, inclusion)
		child.component = resource.Component
		n.addChild(child, x)
	}
	x.leaves = append(x.leaves, leaf{node: n})
	if n.end = len(x.leaves); n.end > maxObjects {
		x.fail(source.NewError(kust.Location(""), source.Limit("the build has more objects than the limit of %d", maxObjects)))
	}
	return n
}

// addChild adds an included kustomization, or only its content where kustomize would
// do nothing for it. Each kustomization costs as much as several objects.
func (n *node) addChild(child *node, x *expansion) {
	n.partial = n.partial || child.partial
	if !x.builder.Full && (child.canInline(n) || x.identitiesOnly && child.isEmpty()) {
		n.children, x.leaves = append(n.children, child.children...), x.leaves[:child.end-1]
	} else {
		n.children = append(n.children, child)
	}
}

// canInline reports whether a node changes nothing, so that its parent can take its objects.
func (n *node) canInline(parent *node) bool {
	changesNothing := n.rewritten.onlySetsNamespace() && n.rewritten.fields.Namespace == ""
	// An earlier component must not get to work on the objects of this one.
	followsComponent := n.component && parent.hasComponent()
	return changesNothing && !n.hasComponent() && !followsComponent
}

func (n *node) hasComponent() bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.component })
}

// isEmpty reports whether a resource has no objects, and makes none.
func (n *node) isEmpty() bool {
	r := n.rewritten
	return !n.component && n.end-n.first == 1 && len(generatorsOf(&r.fields)) == 0 && !r.crossObject && !r.affectsParents
}

func (x *expansion) addFile(n *node, file *manifest.File, path string, inclusion *Inclusion) {
	if file.Unreadable != "" {
		x.gaps = append(x.gaps, release.Gap{Path: path, Reason: file.Unreadable})
		n.partial = true
		return
	}
	x.fail(file.Err.In(path))
	for _, doc := range file.Docs {
		if why := doc.Invalid(); why != "" {
			x.fail(source.ErrorAt(cmp.Or(doc.Line, 1), errors.New(why)).In(path))
		}
		if !x.identitiesOnly || x.profile.needs(doc.Meta) {
			x.leaves = append(x.leaves, leaf{doc: doc, path: path, inclusion: inclusion, node: n})
		}
	}
}
