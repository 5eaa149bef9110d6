package kustomize

import (
	"regexp"
	"slices"
	"strings"
)

// kustomize compares each object with all before it, so its time grows with the square of a
// build. Objects that cannot affect each other are built in batches, each with only the patches
// that may select one of them. So overlays of one base share most batches, and so do two commits.
const (
	// maxWhole is the size up to which a build is not split.
	maxWhole  = 64
	batchSize = 8
	// minBatchSize is from where a batch also ends with its folder, so that an
	// edit in one folder leaves the other batches as they were.
	minBatchSize = 4
)

// batch is the leaves[first:end] of an expansion.
type batch struct{ first, end int }

func (b batch) overlaps(n *node) bool { return b.first < n.end && n.first < b.end }

func (x *expansion) batches() []batch {
	all := []batch{{0, len(x.leaves)}}
	if x.builder.Full || len(x.leaves) <= maxWhole {
		return all
	}
	for _, r := range x.rewrites {
		if r.affectsParents {
			return all
		}
	}
	// joined marks each leaf that must be in one batch with the leaf before it.
	joined := make([]bool, len(x.leaves))
	x.join(x.top, joined)
	folderStarts := map[int]bool{}
	for _, child := range x.top.children {
		folderStarts[child.first] = true
	}
	var batches []batch
	first := 0
	for i := range x.leaves {
		if size := i - first; !joined[i] && x.leaves[i].doc != nil && (size >= batchSize || size >= minBatchSize && folderStarts[i]) {
			batches, first = append(batches, batch{first, i}), i
		}
	}
	return append(batches, batch{first, len(x.leaves)})
}

func (x *expansion) join(n *node, joined []bool) {
	if !x.canSplit(n, n) {
		for i := n.first + 1; i < n.end; i++ {
			joined[i] = true
		}
		return
	}
	for _, child := range n.children {
		if !child.component {
			x.join(child, joined)
		} else {
			// What it includes is not split, which is never wrong.
			for i := child.first + 1; i < child.end; i++ {
				joined[i] = true
			}
		}
	}
}

// canSplit reports whether a node treats each object on its own. A component
// works on all the objects of the node that it is part of, which is the scope.
func (x *expansion) canSplit(n, scope *node) bool {
	if n.rewritten.crossObject {
		return false
	}
	for _, p := range n.rewritten.patches {
		if p.doc != nil && x.targets(scope.batch())[x.targetOf(p)] != 1 {
			return false
		}
	}
	return !slices.ContainsFunc(n.children, func(child *node) bool { return child.component && !x.canSplit(child, scope) })
}

func (n *node) batch() batch { return batch{n.first, n.end} }

// target is the kind and the name of the objects that a patch selects. An empty one stands for any.
type target struct{ kind, name string }

// targetOf leaves out what is a pattern, and what the build may change before the patch applies.
func (x *expansion) targetOf(p patch) (t target) {
	if p.doc != nil {
		return target{p.doc.Kind, p.doc.Name}
	}
	if kind := p.Target.Kind; !x.patched.copiesOrChangesKind && !x.transforms && regexp.QuoteMeta(kind) == kind {
		t.kind = kind
	}
	if name := p.Target.Name; !x.patched.renames && !x.transforms && regexp.QuoteMeta(name) == name {
		t.name = name
	}
	return t
}

// targets counts the documents that each target selects, as they are written.
func (x *expansion) targets(b batch) map[target]int {
	return x.counted.Get(b, func() map[target]int {
		counts := map[target]int{}
		for _, l := range x.leaves[b.first:b.end] {
			if l.doc != nil {
				counts[target{l.doc.Kind, l.doc.Name}]++
				counts[target{kind: l.doc.Kind}]++
				counts[target{name: l.doc.Name}]++
			}
		}
		return counts
	})
}

// isForOthers reports whether a batch can do without a patch, since it is only a part of the patch's scope.
func (x *expansion) isForOthers(p patch, part batch, scope *node) bool {
	if part == scope.batch() {
		return false
	}
	t := x.targetOf(p)
	switch {
	case t == target{}, x.targets(part)[t] > 0:
		return false
	case p.doc != nil:
		return true
	case slices.ContainsFunc(x.leaves[part.first:part.end], func(l leaf) bool { return l.mayTakeName(t) }):
		return false
	default:
		// One that selects nothing may still be invalid, which the last batch shows.
		return part.end < scope.end || x.targets(scope.batch())[t] > 0
	}
}

// mayTakeName reports whether the build may give a leaf a target's name: a generator does, and so does a namespace to a Namespace.
func (l leaf) mayTakeName(t target) bool {
	if l.doc == nil {
		return len(generatorsOf(&l.node.rewritten.fields)) > 0
	}
	return l.doc.Kind == "Namespace" && (t.kind == "" || t.kind == l.doc.Kind)
}

// mayHold reports whether a patch's target may be among the leaves, perhaps
// with a prefix or a suffix by now.
func (x *expansion) mayHold(b batch, p patch) bool {
	return slices.ContainsFunc(x.leaves[b.first:b.end], func(l leaf) bool {
		if l.doc == nil {
			return l.node.rewritten.generates(p.doc.Kind, p.doc.Name)
		}
		renamed := false
		for at := l.inclusion; at != nil; at = at.Parent {
			renamed = renamed || at.Kustomization.fields.NamePrefix != "" || at.Kustomization.fields.NameSuffix != ""
		}
		return l.doc.Kind == p.doc.Kind && (p.doc.Name == l.doc.Name || renamed && strings.Contains(p.doc.Name, l.doc.Name))
	})
}

// generates reports whether one of the generators may make an object.
func (r *rewritten) generates(kind, name string) bool {
	if kind != "ConfigMap" && kind != "Secret" {
		return false
	}
	for _, generator := range generatorsOf(&r.fields) {
		if strings.Contains(name, generator.Name) {
			return true
		}
	}
	return len(r.fields.Generators) > 0
}
