package kustomize

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/internal/shared/source"
)

var errNotJSON = errors.New("an object cannot be converted to JSON")

// run builds every batch, and traces each object back to its document.
func (x *expansion) run(omitsUnreadable bool) *Output {
	if x.identitiesOnly && x.onlySetsNamespace() {
		return x.setNamespaces()
	}
	batches := x.batches()
	if err := x.checkWork(batches); err != nil {
		return &Output{Err: source.NewError(x.top.kustomization.Location(""), err)}
	}
	outputs := make([]Output, len(batches))
	parallel.Each(len(batches), func(i int) {
		w := x.writeBatch(batches[i], omitsUnreadable)
		outputs[i] = w.collect(x.builder.batches.Get(digest(w.sum.Sum(nil)), w.kustomize))
	})
	all := &Output{}
	seen := map[manifest.Meta]*Object{}
	for _, output := range outputs {
		if output.Err != nil {
			return &Output{Err: output.Err}
		}
		for _, object := range output.Objects {
			id := object.Meta
			id.Namespace = cmp.Or(id.Namespace, "default")
			if seen[id] != nil && len(batches) > 1 {
				return &Output{Err: duplicate(seen[id], object)}
			}
			seen[id] = object
		}
		all.Objects = append(all.Objects, output.Objects...)
	}
	return all
}

func duplicate(first, second *Object) *source.Error {
	return &source.Error{At: second.Location(), Duplicate: first.Location(), Reason: fmt.Sprintf("%s %s is in the build twice", second.Kind, second.Name)}
}

func (w *batchWriter) collect(result *batchResult) Output {
	if result.err != nil {
		return Output{Err: w.explain(result)}
	}
	leaves := w.leaves[w.batch.first:w.batch.end]
	var output Output
	for _, b := range result.objects {
		object := &Object{Node: b.node, Meta: manifest.MetaOf(b.node)}
		if b.origin >= 0 && b.origin < len(leaves) && leaves[b.origin].doc != nil {
			from := leaves[b.origin]
			object.Doc, object.Path, object.Inclusion, object.lacksBody = from.doc, from.path, from.inclusion, w.lacksBody[b.origin]
			object.valuesPath = w.profile.valuesPath(from.doc.Meta)
		} else {
			from := w.nodes[0]
			for _, n := range w.nodes {
				if n.rewritten.generates(object.Kind, object.Name) {
					from = n
				}
			}
			object.Path, object.Inclusion = from.kustomization.File, &Inclusion{Kustomization: from.kustomization, Parent: from.parent}
		}
		output.Objects = append(output.Objects, object)
	}
	return output
}
