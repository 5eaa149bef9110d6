package build

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/parsers/flux/internal/manifest"
)

var (
	errNotJSON = errors.New("an object cannot be converted to JSON")
	errTime    = fmt.Errorf("the build takes longer than the limit of %s", maxTime)
)

// run builds every batch, and traces each object back to its document.
func (x *expansion) run(lenient bool) *Output {
	if x.sketch && x.onlySetsNamespace() {
		return x.setNamespaces()
	}
	batches := x.batches()
	outputs := make([]Output, len(batches))
	Each(len(batches), func(i int) {
		e := x.emit(batches[i], lenient)
		outputs[i] = e.collect(x.builder.runs.Get(digest(e.sum.Sum(nil)), e.kustomize))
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

func duplicate(first, second *Object) *Error {
	return &Error{At: second.Place(), Twin: first.Place(), Reason: fmt.Sprintf("%s %s is in the build twice", second.Kind, second.Name)}
}

func (e *emitter) collect(result *run) Output {
	if result.err != nil {
		return Output{Err: e.explain(result)}
	}
	leaves := e.leaves[e.batch.first:e.batch.end]
	var output Output
	for _, b := range result.objects {
		object := &Object{Node: b.node, Meta: manifest.MetaOf(b.node)}
		if b.origin >= 0 && b.origin < len(leaves) && leaves[b.origin].doc != nil {
			from := leaves[b.origin]
			object.Doc, object.Path, object.Trail, object.bodyless = from.doc, from.path, from.trail, e.bodyless[b.origin]
		} else {
			from := e.nodes[0]
			for _, n := range e.nodes {
				if n.recipe.generates(object.Kind, object.Name) {
					from = n
				}
			}
			object.Path, object.Trail = from.layer.File, &Trail{Layer: from.layer, Up: from.up}
		}
		output.Objects = append(output.Objects, object)
	}
	return output
}

var patterns = sync.OnceValue(func() (p struct{ folder, wrapping, quoted, unmatched, repeated *regexp.Regexp }) {
	p.folder = regexp.MustCompile(`path '/layer(\d+)'`)
	p.wrapping = regexp.MustCompile(`^.*(/layer\d+'|accumulating (resources|components)|from 'objects\d+'): `)
	// What kustomize quotes of patches, literals and objects may be secret.
	p.quoted = regexp.MustCompile("(?s)\\[patch: .*|with config: .*|literal source.*|in object .*|`[^`]*`|map\\[.*")
	p.unmatched = regexp.MustCompile(`no resource matches strategic merge patch \\*"(\w+)\.[^/]*/([^"\\]*)`)
	p.repeated = regexp.MustCompile(`already registered id: (\w+)\.[^/]*/([^\s"\\]*)`)
	return p
})

// explain turns kustomize's message about made-up files into one about the real ones.
func (e *emitter) explain(result *run) *Error {
	leaves := e.leaves[e.batch.first:e.batch.end]
	if errors.Is(result.err, errNotJSON) {
		if result.failed >= 0 && result.failed < len(leaves) && leaves[result.failed].doc != nil && leaves[result.failed].doc.Odd != nil {
			return faultError(leaves[result.failed].path, leaves[result.failed].doc.Odd)
		}
		return &Error{At: e.top.layer.Place(""), Reason: "in a patch, " + cmp.Or(e.reach.odd, &manifest.Fault{Reason: errNotJSON.Error()}).Reason}
	}
	message, n := result.err.Error(), e.nodes[0]
	if found := patterns().folder.FindAllStringSubmatch(message, -1); found != nil {
		number, _ := strconv.Atoi(found[len(found)-1][1])
		n = e.nodes[min(number, len(e.nodes)-1)]
	}
	if match := patterns().unmatched.FindStringSubmatch(message); match != nil {
		for _, p := range n.recipe.patches {
			if p.doc != nil && p.doc.Kind == match[1] && strings.HasPrefix(match[2], p.doc.Name+".") {
				name := strings.TrimPrefix(p.doc.Namespace+"/"+p.doc.Name, "/")
				return &Error{At: p.at, Reason: fmt.Sprintf("a patch names %s %s (%s), which matches no single object of the build", p.doc.Kind, name, p.doc.APIVersion)}
			}
		}
	}
	if match := patterns().repeated.FindStringSubmatch(message); match != nil {
		var twins []*Object
		for _, l := range leaves {
			if l.doc != nil && l.doc.Kind == match[1] && strings.HasPrefix(match[2], l.doc.Name+".") {
				twins = append(twins, &Object{Meta: l.doc.Meta, Doc: l.doc, Path: l.path})
			}
		}
		if len(twins) > 0 {
			return duplicate(twins[0], twins[len(twins)-1])
		}
	}
	message = patterns().wrapping.ReplaceAllString(firstLine(patterns().quoted.ReplaceAllString(message, "...")), "")
	return &Error{At: n.layer.Place(""), Reason: "kustomize says: " + strings.Trim(strings.ReplaceAll(message, `\"`, `"`), ` :`)}
}
