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

// batchWriter writes the files that kustomize gets for one batch.
type batchWriter struct {
	*expansion
	batch batch
	// omitsUnreadable leaves out what may depend on content that could not be had.
	omitsUnreadable bool

	files memoryFS
	sum   hash.Hash
	// nodes holds the node of each folder, by its number.
	nodes []*node
	// lacksBody is indexed like the batch's leaves.
	lacksBody   []bool
	needsSchema bool
	checksJSON  bool
}

func (x *expansion) writeBatch(b batch, omitsUnreadable bool) *batchWriter {
	w := &batchWriter{
		expansion: x, batch: b, omitsUnreadable: omitsUnreadable,
		files: memoryFS{files: map[string]string{}}, sum: sha256.New(),
		lacksBody: make([]bool, b.end-b.first), checksJSON: x.patched.jsonErr != nil,
	}
	w.writeFolder(x.top, x.top)
	w.write("/flags", fmt.Sprint(w.needsSchema, w.checksJSON))
	return w
}

func folderName(number int) string { return "folder" + strconv.Itoa(number) }

func (w *batchWriter) write(name, content string) {
	w.files.files[name] = content
	_, _ = fmt.Fprintf(w.sum, "%s %d\n%s", name, len(content), content)
}

// writeFolder writes one folder, and returns how its neighbours refer to it.
func (w *batchWriter) writeFolder(n, scope *node) string {
	dir := "/" + folderName(len(w.nodes))
	w.nodes = append(w.nodes, n)
	// Resources is never left out, so that kustomize takes no file for empty.
	k := struct {
		types.Kustomization
		Resources []string `json:"resources"`
	}{w.fieldsFor(n, scope), []string{}}
	at := max(n.first, w.batch.first)
	addDocuments := func(end int) {
		if end = min(end, w.batch.end); at < end {
			name := fmt.Sprintf("objects%d", len(k.Resources))
			w.write(dir+"/"+name, w.documents(at, end))
			k.Resources = append(k.Resources, name)
		}
	}
	for _, child := range n.children {
		addDocuments(child.first)
		at = max(at, child.end)
		if child.component {
			k.Components = append(k.Components, w.writeFolder(child, scope))
		} else if w.batch.overlaps(child) {
			k.Resources = append(k.Resources, w.writeFolder(child, child))
		}
	}
	addDocuments(n.end - 1)
	for i := range len(n.rewritten.files) {
		name := fmt.Sprintf("input%d", i)
		w.write(dir+"/"+name, n.rewritten.files[name])
	}
	// Nothing in a kustomization is beyond JSON.
	text, _ := json.Marshal(k)
	w.write(dir+"/kustomization.yaml", string(text))
	return ".." + dir
}

// fieldsFor returns what a node does to the objects of this batch.
func (w *batchWriter) fieldsFor(n, scope *node) types.Kustomization {
	k := n.rewritten.fields
	if generated := n.end - 1; generated < w.batch.first || generated >= w.batch.end {
		k.ConfigMapGenerator, k.SecretGenerator = nil, nil
	}
	if w.patched.usesVars || w.builder.Full {
		k.Vars = n.kustomization.fields.Vars
	}
	inBatch := batch{max(scope.first, w.batch.first), min(scope.end, w.batch.end)}
	for _, p := range n.rewritten.patches {
		switch {
		case w.isForOthers(p, inBatch, scope):
		case p.doc != nil && scope.partial && !w.mayHold(inBatch, p):
		default:
			k.Patches = append(k.Patches, p.Patch)
		}
	}
	if w.omitsUnreadable && scope.partial {
		k.Replicas, k.Vars = nil, nil
		k.Replacements = slices.DeleteFunc(slices.Clone(k.Replacements), func(r types.ReplacementField) bool {
			return r.Source != nil && !w.mayHold(inBatch, patch{doc: &manifest.Doc{Meta: manifest.Meta{Kind: r.Source.Kind, Name: r.Source.Name}}})
		})
		k.ConfigMapGenerator = slices.DeleteFunc(slices.Clone(k.ConfigMapGenerator), func(g types.ConfigMapArgs) bool { return g.Behavior != "" })
		k.SecretGenerator = slices.DeleteFunc(slices.Clone(k.SecretGenerator), func(g types.SecretArgs) bool { return g.Behavior != "" })
	}
	return k
}

func (w *batchWriter) documents(first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		doc := w.leaves[i].doc
		withBody := w.needsBody(doc)
		if withBody && isBuiltinKind(doc.APIVersion) && !doc.IsCore("ConfigMap", "Secret", "Namespace") {
			w.needsSchema = w.needsSchema || w.patched.mergesLists
		}
		p := w.builder.printed.Get(printKey{doc, withBody}, func() printed { return w.profile.printDoc(doc, withBody) })
		w.lacksBody[i-w.batch.first], w.checksJSON = p.lacksBody, w.checksJSON || doc.JSONErr != nil
		text.WriteString(p.opening)
		text.WriteString(strconv.Itoa(i - w.batch.first))
		text.WriteString(closing)
	}
	return text.String()
}

func (x *expansion) needsBody(doc *manifest.Doc) bool {
	return doc.JSONErr != nil || x.builder.Full || x.patched.touches(doc.Kind, x.profile.KindOf(doc.Meta).Release)
}

type printKey struct {
	doc   *manifest.Doc
	whole bool
}

// printed is a document as kustomize gets it, up to the number of its origin.
type printed struct {
	opening   string
	lacksBody bool
}

// closing ends a printed document, whose last key is that of its origin.
const closing = "\"}}}\n---\n"

func (p *Profile) printDoc(doc *manifest.Doc, withBody bool) printed {
	object := doc.Node
	if !withBody {
		object = p.withoutBody(doc)
	}
	text := object.With(yamlnode.String(""), "metadata", "annotations", originKey).Flow()
	return printed{strings.TrimSuffix(text, `"}}}`), object != doc.Node}
}

func isBuiltinKind(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}
