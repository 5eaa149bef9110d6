package discover

import (
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// Field is the first two keys of a path in an object. An empty key stands for
// every key, so the zero Field covers the whole object.
type Field [2]string

// Covers reports whether a path may lie in the field.
func (f Field) Covers(keys []string) bool {
	for i, key := range f {
		if key != "" && i < len(keys) && keys[i] != key {
			return false
		}
	}
	return true
}

func fieldOf(path, separator string) Field {
	var field Field
	for i, key := range strings.SplitN(strings.TrimPrefix(path, separator), separator, len(field)+1) {
		if i == len(field) || strings.ContainsAny(key, `*[$<~\`) {
			break
		}
		field[i] = key
	}
	return field
}

// uses is what the documents of one file name and read. It may list too much.
type uses struct {
	// The references are as they are written. Embedded files are a generator's text.
	resources, embedded, inputs, plugins []string
	// reads lists the fields whose values it may copy or test.
	reads []Field
	// sources holds the names of the OCIRepositories that it may apply.
	sources []string
}

// maxInline bounds patches inside patches.
const maxInline = 8

func usesOf(file *manifest.File) *uses {
	u := &uses{}
	u.addFile(file, 0)
	return u
}

func (u *uses) addFile(file *manifest.File, depth int) {
	// What has a variable in it may parse once that is filled in.
	if depth > maxInline || file.Err != nil && (file.Err.Limit || depth > 0 && strings.Contains(file.Text, "${")) {
		u.reads, u.sources = append(u.reads, Field{}), append(u.sources, "")
	}
	for _, doc := range file.Docs {
		u.add("", doc.Node, depth)
	}
}

// add walks a node under a key, whose case kustomize does not mind.
func (u *uses) add(key string, node yamlnode.Node, depth int) {
	switch {
	case node.IsScalar():
		u.addScalar(key, node.Value, depth)
	case key == "values":
		// Of a chart's values, only those of the operator's hold patches.
		u.add("instance", node.Get("instance"), depth)
	case node.IsMapping():
		u.addOperation(node)
		if kind := node.Text("kind"); (key == "sourceref" || key == "sources") && (kind == "" || kind == string(kinds.OCIRepository) || isVariable(kind)) {
			u.addSource(node.Text("name"))
		}
		for name, value := range node.Entries() {
			u.add(strings.ToLower(name), value, depth)
		}
	default:
		for _, item := range node.Items() {
			u.add(key, item, depth)
		}
	}
}

func isVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "<<")
}

// addSource takes the empty name for any.
func (u *uses) addSource(name string) {
	if isVariable(name) {
		name = ""
	}
	u.sources = append(u.sources, name)
}

// addOperation reads a mapping that may be an operation of a JSON patch.
func (u *uses) addOperation(node yamlnode.Node) {
	op, pointer := node.Text("op"), node.Text("path")
	if op == "copy" || op == "move" || op == "test" || isVariable(op) {
		u.reads = append(u.reads, fieldOf(pointer, "/"))
		if from := node.Get("from"); from.Exists() {
			u.reads = append(u.reads, fieldOf(from.Value, "/"))
		}
	}
	if op != "" && strings.HasPrefix(pointer, "/spec/sourceRef") {
		u.addSource("")
	}
}

func (u *uses) addScalar(key, text string, depth int) {
	inline := strings.Contains(text, "\n") || strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	switch key {
	case "fieldpath":
		u.reads = append(u.reads, fieldOf(text, "."))
	case "fieldpaths":
		// A target such as spec.list.[key=value] depends on values too.
		if strings.Contains(text, "=") {
			u.reads = append(u.reads, fieldOf(text, "."))
		}
	case "resources", "bases", "components":
		u.resources = append(u.resources, text)
	case "files", "envs", "env":
		u.embedded = append(u.embedded, text[strings.IndexByte(text, '=')+1:])
	case "resourcestemplate":
		// It is no YAML until it is rendered.
		if strings.Contains(text, "patches") {
			u.reads = append(u.reads, Field{})
		}
		if strings.Contains(text, "kustomize.toolkit.fluxcd.io") || strings.Contains(text, "source.extensions.fluxcd.io") {
			u.addSource("")
		}
	case "generators", "transformers", "validators":
		if !inline {
			u.plugins = append(u.plugins, text)
			return
		}
		u.addFile(manifest.Parse([]byte(text)), depth+1)
	case "path", "paths", "patchesstrategicmerge", "targetfilepath", "configurations", "crds":
		if !inline {
			u.inputs = append(u.inputs, text)
			return
		}
		u.addFile(manifest.Parse([]byte(text)), depth+1)
	case "patch", "patches", "jsonop", "value", "values.yaml":
		if inline {
			u.addFile(manifest.Parse([]byte(text)), depth+1)
		}
	}
}
