package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// originKey numbers each document through the build. kustomize keeps annotations
// of this domain even where a patch replaces all others.
const originKey = "internal.config.kubernetes.io/helmguard-origin"

// emitter writes the files that kustomize gets for one batch.
type emitter struct {
	*expansion
	batch batch
	// lenient leaves out what may depend on content that could not be had.
	lenient bool

	files memoryFS
	sum   hash.Hash
	// nodes holds the node of each folder, by its number.
	nodes []*node
	// bodyless is indexed like the batch's leaves.
	bodyless    []bool
	needsSchema bool
	checksJSON  bool
}

func (x *expansion) emit(b batch, lenient bool) *emitter {
	e := &emitter{
		expansion: x, batch: b, lenient: lenient,
		files: memoryFS{files: map[string]string{}}, sum: sha256.New(),
		bodyless: make([]bool, b.end-b.first), checksJSON: x.reach.odd != nil,
	}
	e.layer(x.top, x.top)
	e.write("/flags", fmt.Sprint(e.needsSchema, e.checksJSON))
	return e
}

func folderName(number int) string { return "layer" + strconv.Itoa(number) }

func (e *emitter) write(name, content string) {
	e.files.files[name] = content
	_, _ = fmt.Fprintf(e.sum, "%s %d\n%s", name, len(content), content)
}

// layer writes one folder, and returns how its neighbours refer to it.
func (e *emitter) layer(n, scope *node) string {
	dir := "/" + folderName(len(e.nodes))
	e.nodes = append(e.nodes, n)
	// Resources is never left out, so that kustomize takes no file for empty.
	k := struct {
		types.Kustomization
		Resources []string `json:"resources"`
	}{e.steps(n, scope), []string{}}
	at := max(n.first, e.batch.first)
	addDocuments := func(end int) {
		if end = min(end, e.batch.end); at < end {
			name := fmt.Sprintf("objects%d", len(k.Resources))
			e.write(dir+"/"+name, e.documents(at, end))
			k.Resources = append(k.Resources, name)
		}
	}
	for _, child := range n.children {
		addDocuments(child.first)
		at = max(at, child.end)
		if child.component {
			k.Components = append(k.Components, e.layer(child, scope))
		} else if e.batch.overlaps(child) {
			k.Resources = append(k.Resources, e.layer(child, child))
		}
	}
	addDocuments(n.end - 1)
	for i := range len(n.recipe.files) {
		name := fmt.Sprintf("input%d", i)
		e.write(dir+"/"+name, n.recipe.files[name])
	}
	// Nothing in a kustomization is beyond JSON.
	text, _ := json.Marshal(k)
	e.write(dir+"/kustomization.yaml", string(text))
	return ".." + dir
}

// steps returns what a node does to the objects of this batch.
func (e *emitter) steps(n, scope *node) types.Kustomization {
	k := n.recipe.k
	if generated := n.end - 1; generated < e.batch.first || generated >= e.batch.end {
		k.ConfigMapGenerator, k.SecretGenerator = nil, nil
	}
	if e.reach.usesVars || e.builder.Whole {
		k.Vars = n.layer.k.Vars
	}
	inBatch := batch{max(scope.first, e.batch.first), min(scope.end, e.batch.end)}
	split := inBatch != batch{scope.first, scope.end}
	var present map[target]int
	if split {
		present = e.targets(inBatch)
	}
	for _, p := range n.recipe.patches {
		switch {
		case p.doc != nil && split && present[target{p.doc.Kind, p.doc.Name}] == 0:
		case p.doc != nil && scope.partial && !e.mayHold(inBatch, p):
		default:
			k.Patches = append(k.Patches, p.Patch)
		}
	}
	if e.lenient && scope.partial {
		k.Replicas, k.Vars = nil, nil
		k.Replacements = slices.DeleteFunc(slices.Clone(k.Replacements), func(r types.ReplacementField) bool {
			return r.Source != nil && !e.mayHold(inBatch, patch{doc: &manifest.Doc{Meta: manifest.Meta{Kind: r.Source.Kind, Name: r.Source.Name}}})
		})
		k.ConfigMapGenerator = slices.DeleteFunc(slices.Clone(k.ConfigMapGenerator), func(g types.ConfigMapArgs) bool { return g.Behavior != "" })
		k.SecretGenerator = slices.DeleteFunc(slices.Clone(k.SecretGenerator), func(g types.SecretArgs) bool { return g.Behavior != "" })
	}
	return k
}

func (e *emitter) documents(first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		doc := e.leaves[i].doc
		whole := e.needsBody(doc)
		if whole && isBuiltinKind(doc.APIVersion) && doc.Role != manifest.ConfigMap && doc.Role != manifest.Secret && doc.Role != manifest.Namespace {
			e.needsSchema = e.needsSchema || e.reach.mergesLists
		}
		p := e.builder.printed.Get(printKey{doc, whole}, func() printed { return printDoc(doc, whole) })
		e.bodyless[i-e.batch.first], e.checksJSON = p.bodyless, e.checksJSON || doc.Odd != nil
		text.WriteString(p.opening)
		text.WriteString(strconv.Itoa(i - e.batch.first))
		text.WriteString(closing)
	}
	return text.String()
}

func (x *expansion) needsBody(doc *manifest.Doc) bool {
	return doc.Odd != nil || x.builder.Whole || x.reach.touches(doc)
}

type printKey struct {
	doc   *manifest.Doc
	whole bool
}

// printed is a document as kustomize gets it, up to the number of its origin.
type printed struct {
	opening  string
	bodyless bool
}

// closing ends a printed document, whose last key is that of its origin.
const closing = "\"}}}\n---\n"

func printDoc(doc *manifest.Doc, whole bool) printed {
	object := doc.Node
	if !whole {
		object = withoutBody(doc)
	}
	text := object.With(yamlnode.String(""), "metadata", "annotations", originKey).Flow()
	return printed{strings.TrimSuffix(text, `"}}}`), object != doc.Node}
}

func isBuiltinKind(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}
