package kustomize

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// kustomize cannot be interrupted, and time would depend on the machine's load.
// So the work of a build is counted before it runs, in steps of about a microsecond.
const (
	maxWork = 50_000_000
	// workPerKustomization is for setting up one kustomization, and workPerValue for parsing or changing one value.
	workPerKustomization = 500
	workPerValue         = 4
	// metadataWeight is that of an object of which kustomize gets only the metadata.
	metadataWeight = 16
)

var errWork = source.Limit("its objects, patches and replacements make more work for kustomize than the limit of %d steps", maxWork)

func weightOf(file *manifest.File) (weight int) {
	for _, doc := range file.Docs {
		weight += doc.Weight
	}
	return weight
}

// size is a number of objects, and their weight.
type size struct{ objects, weight float64 }

// checkWork returns errWork for a build that must not run.
func (x *expansion) checkWork(batches []batch) error {
	// before[i] is the size of the leaves before i.
	before := make([]size, len(x.leaves)+1)
	for i, l := range x.leaves {
		objects, weight := 1, metadataWeight
		if l.doc == nil {
			objects = len(generatorsOf(&l.node.rewritten.fields))
		} else if x.needsBody(l.doc) {
			weight = l.doc.Weight
		}
		before[i+1] = size{before[i].objects + float64(objects), before[i].weight + float64(objects*weight)}
	}
	between := func(first, end int) size {
		return size{before[end].objects - before[first].objects, before[end].weight - before[first].weight}
	}
	work := workPerValue * before[len(x.leaves)].weight
	var count func(b batch, n, scope *node)
	count = func(b batch, n, scope *node) {
		work += n.rewritten.work(between(max(scope.first, b.first), min(scope.end, b.end)), between(scope.first, scope.end))
		for i := 0; i < len(n.children) && work <= maxWork; i++ {
			if child := n.children[i]; child.component {
				count(b, child, scope)
			} else if b.overlaps(child) {
				count(b, child, child)
			}
		}
	}
	for i := 0; i < len(batches) && work <= maxWork; i++ {
		count(batches[i], x.top, x.top)
	}
	if work > maxWork {
		return errWork
	}
	return nil
}

// work estimates what a kustomization costs for the part of its objects that is in one batch.
func (r *rewritten) work(part, all size) float64 {
	// kustomize compares each object with all others when it gathers them, and again after a patch with a target.
	pairs, each := part.objects*part.objects, workPerValue*part.weight/max(1, part.objects)
	work := workPerKustomization + pairs + part.weight*float64(1+len(r.fields.Labels)+len(r.fields.Replacements)) + float64(r.weight)*(workPerValue+part.objects)
	work += float64(len(r.fields.Transformers)) * (pairs/4 + part.weight)
	for _, p := range r.patches {
		parsing := workPerValue * float64(p.weight)
		switch {
		case p.doc != nil:
			// It goes only to the batch that has its object.
			work += (parsing + each + part.objects) * part.objects / max(1, all.objects)
		case p.Target.Name != "" && !strings.ContainsAny(p.Target.Name, "*+|"):
			work += parsing + each + pairs/4
		default:
			work += (parsing+each)*part.objects + pairs/4
		}
	}
	return work
}
