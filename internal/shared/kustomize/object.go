package kustomize

import (
	"cmp"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// Object is one built object, with the document that it began as.
type Object struct {
	manifest.Meta
	// Node may lack the body: see Body.
	Node yamlnode.Node
	// Doc is nil for a generated object, whose Path is then its kustomization.
	Doc  *manifest.Doc
	Path string
	// Line is where a template makes an object that has no Doc, if that is known.
	Line int
	// Inclusion is how the top of the build includes the object.
	Inclusion *Inclusion
	// lacksBody is set when kustomize did not get the body, as nothing touches it.
	lacksBody bool
	// valuesPath is set for a release.
	valuesPath []string
}

// Inclusion is a chain of inclusions, from a file up to the top kustomization.
type Inclusion struct {
	Kustomization *Kustomization
	// Resource is the one of its resources that leads to the object; nil for its own generator.
	Resource *Resource
	// Parent is the inclusion of Kustomization itself, or nil at the top.
	Parent *Inclusion
}

// withoutBody drops the bulk of an object, which decides no identity: the values of a
// release, and all but the metadata of an object that is not the tool's own.
func (p *Profile) withoutBody(doc *manifest.Doc) yamlnode.Node {
	switch values := p.valuesPath(doc.Meta); {
	case values != nil && doc.Get(values...).Node != nil:
		return doc.With(yamlnode.Node{}, values...)
	case p.KindOf(doc.Meta).Own:
		return doc.Node
	}
	var header yamlnode.Node
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		header = header.With(doc.Get(key), key)
	}
	return header
}

// Body returns the part of the object that Node lacks, if any.
func (o *Object) Body() yamlnode.Node {
	switch {
	case !o.lacksBody:
		return yamlnode.Node{}
	case o.valuesPath != nil:
		return o.Doc.Get(o.valuesPath...)
	default:
		return o.Doc.With(yamlnode.Node{}, "metadata")
	}
}

// WithBody returns Node joined with a body.
func (o *Object) WithBody(body yamlnode.Node) yamlnode.Node {
	switch {
	case body.Node == nil:
		return o.Node
	case o.valuesPath != nil:
		return o.Node.With(body, o.valuesPath...)
	default:
		return body.With(o.Node.Get("metadata"), "metadata")
	}
}

// Location returns where the object's own document writes a field. Where it does
// not, that is where it writes its name.
func (o *Object) Location(path ...string) release.Location {
	if o.Doc == nil {
		return release.Location{Path: o.Path, Line: max(o.Line, 1)}
	}
	node := o.Doc.Get(path...)
	if node.Node == nil || len(path) == 0 {
		if node = o.Doc.Get("metadata", "name"); node.Node == nil {
			node = o.Doc.Node
		}
	} else if !node.IsScalar() {
		node, _ = o.Doc.Get(path[:len(path)-1]...).Entry(path[len(path)-1])
	}
	return node.Location(o.Path)
}

// Unbuilt returns the objects of a plan as their files have them, with only the namespace set.
// It tells what a build that fails has likely applied before.
func (b *Builder) Unbuilt(plan *Kustomization) (objects []*Object) {
	seen := map[*Kustomization]bool{}
	var walk func(*Kustomization, *Inclusion)
	walk = func(kust *Kustomization, parent *Inclusion) {
		seen[kust] = true
		for i := range kust.Resources {
			resource := &kust.Resources[i]
			inclusion := &Inclusion{Kustomization: kust, Resource: resource, Parent: parent}
			if below := resource.Kustomization; below != nil {
				if !seen[below] {
					walk(below, inclusion)
				}
				continue
			}
			for _, doc := range b.read(resource.File).Docs {
				object := &Object{Meta: doc.Meta, Node: doc.Node, Doc: doc, Path: resource.File.Path, Inclusion: inclusion}
				_, namespace := inclusion.Namespaces()
				object.Namespace = cmp.Or(namespace, object.Namespace)
				objects = append(objects, object)
			}
		}
	}
	walk(plan, nil)
	return objects
}
