package kustomize

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// extent is how far into an object something reads or writes.
type extent int

const (
	// inMetadata is no part of any body.
	inMetadata extent = iota
	// outsideValues is the body of most objects, but not that of a release.
	outsideValues
	anywhere
)

// patchedFields says which bodies the patches and replacements of a build can touch.
// kustomize needs no other, and most of its time goes into printing and parsing them.
type patchedFields struct {
	valuesKey string
	// kinds is keyed by a target's kind, which is a regular expression; "" is every kind.
	kinds map[string]extent
	// mergesLists is set when a merge patch holds a list, which Kubernetes' schema tells how to merge.
	mergesLists bool
	// usesVars is set when a configuration may let vars reach the tool's own objects.
	usesVars bool
	// copiesOrChangesKind is set when a patch copies a field, or changes a kind.
	copiesOrChangesKind bool
	// renames is set when a patch may change the name of an object.
	renames bool
	// readsSecrets is set when a replacement or a var may copy from a Secret.
	readsSecrets bool
	// jsonErr is set when a patch holds what may not survive the conversion to JSON.
	jsonErr *source.Error
}

func (r *patchedFields) add(kind string, e extent) {
	if r.kinds == nil {
		r.kinds = map[string]extent{}
	}
	r.kinds[kind] = max(r.kinds[kind], e)
}

// extentOf takes the first two keys of a path, of which the second may be empty.
func (r *patchedFields) extentOf(first, second string) extent {
	switch {
	case first == "metadata" || first == "kind" || first == "apiVersion":
		return inMetadata
	case first == "spec" && second != "" && second != r.valuesKey && !strings.ContainsAny(second, "*$["):
		return outsideValues
	default:
		return anywhere
	}
}

func (r *patchedFields) addPath(kind, path, separator string) {
	keys := append(strings.Split(strings.TrimPrefix(path, separator), separator), "")
	r.add(kind, r.extentOf(keys[0], keys[1]))
}

// noteCopies looks for what moves values between fields, or gives an object another kind or name.
func (r *patchedFields) noteCopies(item types.Patch, file *manifest.File) {
	r.copiesOrChangesKind = r.copiesOrChangesKind || item.Options != nil && item.Options.AllowKindChange
	r.renames = r.renames || item.Options != nil && item.Options.AllowNameChange
	for _, doc := range file.Docs {
		for _, operation := range doc.Items() {
			path := operation.Text("path")
			r.copiesOrChangesKind = r.copiesOrChangesKind || operation.Get("from").Exists() || path == "" || path == "/kind"
			r.renames = r.renames || r.copiesOrChangesKind || path == "/metadata" || path == "/metadata/name"
		}
	}
}

func (r *patchedFields) addPatch(target *types.Selector, file *manifest.File) {
	for _, doc := range file.Docs {
		r.addDoc(target.Kind, doc, false)
	}
}

// addDoc adds one patch, of which kustomize may not get the values.
func (r *patchedFields) addDoc(kind string, doc *manifest.Doc, withoutValues bool) {
	if doc.JSONErr != nil {
		r.jsonErr = doc.JSONErr
		r.add(kind, anywhere)
	}
	for _, operation := range doc.Items() {
		r.addPath(kind, operation.Text("path"), "/")
		if from := operation.Get("from"); from.Exists() {
			r.addPath(kind, from.Text(), "/")
		}
	}
	for first, value := range doc.Entries() {
		if first != "spec" || !value.IsMapping() {
			r.add(kind, r.extentOf(first, ""))
			continue
		}
		for second := range value.Entries() {
			if second != r.valuesKey || !withoutValues {
				r.add(kind, r.extentOf(first, second))
			}
		}
	}
	r.mergesLists = r.mergesLists || doc.IsMapping() && holdsList(doc.Node.Node)
}

func holdsList(node *yaml.Node) bool {
	for _, child := range node.Content {
		if child.Kind == yaml.SequenceNode || holdsList(child) {
			return true
		}
	}
	return false
}

func (r *patchedFields) addReplacements(file *manifest.File) {
	for _, doc := range file.Docs {
		for _, replacement := range append(doc.Items(), doc.Node) {
			if !replacement.IsMapping() {
				continue
			}
			r.readsSecrets = r.readsSecrets || replacement.Text("source", "kind") == "" || replacement.Text("source", "kind") == "Secret"
			r.addSelected(replacement.Get("source"), replacement.Get("source"), "fieldPath")
			for _, target := range replacement.Items("targets") {
				r.addSelected(target.Get("select"), target, "fieldPaths")
			}
		}
	}
}

// addSelected adds the paths under a key, whose case kustomize does not mind.
func (r *patchedFields) addSelected(selector, holder yamlnode.Node, key string) {
	for name, paths := range holder.Entries() {
		if strings.EqualFold(name, key) {
			paths.Walk(func(_ string, path yamlnode.Node) { r.addPath(selector.Text("kind"), path.Value, ".") })
		}
	}
}

// touches reports whether kustomize needs the body of a document.
func (r *patchedFields) touches(kind string, isRelease bool) bool {
	needed := outsideValues
	if isRelease {
		needed = anywhere
	}
	for pattern, e := range r.kinds {
		if e >= needed && selects(pattern, kind) {
			return true
		}
	}
	return false
}

func selects(pattern, kind string) bool {
	if pattern == "" || regexp.QuoteMeta(pattern) == pattern {
		return pattern == "" || pattern == kind
	}
	matches, err := regexp.MatchString("^(?:"+pattern+")$", kind)
	return matches || err != nil
}
