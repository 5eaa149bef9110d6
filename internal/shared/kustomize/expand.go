package kustomize

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// expansion is a plan with its files read, as a tree: a layer that is included
// twice appears twice.
type expansion struct {
	builder *Builder
	tree    fs.FS
	top     *node
	// leaves are in the order in which kustomize accumulates them.
	leaves     []leaf
	recipe     map[*Layer]*recipe
	reach      reach
	inclusions int
	// partial is set when some content could not be had.
	partial               bool
	sketch, lacksSettings bool
	gaps                  []release.Gap
	err                   *Error
}

// node is one inclusion of a layer. It holds leaves[first:end].
type node struct {
	layer      *Layer
	recipe     *recipe
	up         *Trail
	component  bool
	children   []*node
	first, end int
	partial    bool
}

// leaf is one document. Each node also ends in a leaf without one, which stands
// for what its generators make.
type leaf struct {
	doc   *manifest.Doc
	path  string
	trail *Trail
	node  *node
}

func expand(b *Builder, tree fs.FS, plan *Layer, sketch bool) *expansion {
	x := &expansion{builder: b, tree: tree, recipe: map[*Layer]*recipe{}, sketch: sketch, err: plan.Err}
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

func (x *expansion) read(file artifact.Entry) *manifest.File {
	return x.builder.Files.ReadID(x.tree, file.Path, file.ID)
}

func (x *expansion) node(layer *Layer, up *Trail) *node {
	n := &node{layer: layer, up: up, first: len(x.leaves), recipe: x.recipe[layer]}
	if n.recipe == nil {
		x.gaps = append(x.gaps, layer.gaps...)
		n.recipe = x.prepare(layer)
		x.recipe[layer] = n.recipe
	}
	if x.inclusions++; x.inclusions-len(x.recipe) > maxRepeats {
		x.fail(NewError(layer.Place(""), source.Limit("its kustomizations repeat each other more often than the limit of %d", maxRepeats)))
	}
	n.partial = len(layer.gaps) > 0 || n.recipe.partial
	if layer.inline != "" {
		x.addFile(n, x.builder.Files.Inline(layer.inline), "", &Trail{Layer: layer})
	}
	for i := 0; i < len(layer.Entries) && x.err == nil; i++ {
		entry := &layer.Entries[i]
		trail := &Trail{Layer: layer, Entry: entry, Up: up}
		if entry.Layer == nil {
			x.addFile(n, x.read(entry.File), entry.File.Path, trail)
			continue
		}
		child := x.node(entry.Layer, trail)
		child.component = entry.Component
		n.adopt(child, x)
	}
	x.leaves = append(x.leaves, leaf{node: n})
	if n.end = len(x.leaves); n.end > maxObjects {
		x.fail(NewError(layer.Place(""), source.Limit("the build has more objects than the limit of %d", maxObjects)))
	}
	return n
}

// adopt makes a node a child, unless kustomize would do nothing for it. Each
// layer costs kustomize as much as several objects.
func (n *node) adopt(child *node, x *expansion) {
	n.partial = n.partial || child.partial
	r := child.recipe
	generates := len(r.k.ConfigMapGenerator)+len(r.k.SecretGenerator) > 0 || r.entangled || r.global
	empty := child.end-child.first == 1 && !generates
	idle := r.onlySetsNamespace() && r.k.Namespace == ""
	holdsComponents := slices.ContainsFunc(child.children, func(c *node) bool { return c.component })
	// An earlier component must not get to work on the objects of this one.
	mayMove := !child.component || !slices.ContainsFunc(n.children, func(c *node) bool { return c.component })
	switch {
	case x.builder.Whole:
		n.children = append(n.children, child)
	case idle && !holdsComponents && mayMove, empty && x.sketch && !child.component:
		n.children, x.leaves = append(n.children, child.children...), x.leaves[:child.end-1]
	default:
		n.children = append(n.children, child)
	}
}

func (x *expansion) addFile(n *node, file *manifest.File, path string, trail *Trail) {
	if file.Locked != "" {
		x.gaps = append(x.gaps, release.Gap{Path: path, Reason: file.Locked})
		n.partial = true
		return
	}
	if file.Err != nil {
		x.fail(faultError(path, file.Err))
	}
	for _, doc := range file.Docs {
		if why := doc.Invalid(); why != "" {
			x.fail(faultError(path, &yamlnode.Error{Line: cmp.Or(doc.Line, 1), Reason: why}))
		}
		if doc.Role != "" || !x.sketch {
			x.leaves = append(x.leaves, leaf{doc: doc, path: path, trail: trail, node: n})
		}
	}
}
