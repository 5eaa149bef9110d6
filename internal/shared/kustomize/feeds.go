package kustomize

import "slices"

// Feeds returns the files by which a build may change an object, from the nearest
// outwards: the kustomizations that include it, and their components and patches.
func (b *Builder) Feeds(object *Object) []string {
	written := target{kind: object.Kind}
	if object.Doc != nil {
		written.name = object.Doc.Name
	}
	var paths []string
	if at := object.Inclusion; at != nil && at.Resource != nil {
		paths = at.Resource.File.Paths()[1:]
	}
	for at := object.Inclusion; at != nil; at = at.Parent {
		f := b.feeds.Get(at.Kustomization, func() *feeds {
			f := &feeds{named: map[target][]string{}}
			f.add(b, at.Kustomization)
			return f
		})
		paths = append(paths, slices.Concat(f.general, f.named[written], f.named[target{object.Kind, object.Name}])...)
	}
	return paths
}

// feeds are the files by which a kustomization and its components change objects.
type feeds struct {
	general []string
	// named holds the patches that name their own object.
	named map[target][]string
}

func (f *feeds) add(b *Builder, kust *Kustomization) {
	if kust.File != "" {
		f.general = append(f.general, kust.file.Paths()...)
	}
	untargeted := map[string]bool{}
	for _, patch := range kust.fields.Patches {
		untargeted[patch.Path] = patch.Target == nil
	}
	for _, patch := range kust.fields.PatchesStrategicMerge {
		untargeted[string(patch)] = true
	}
	for _, input := range kust.Inputs {
		if !untargeted[input.Reference] || input.File.merged != nil {
			f.general = append(f.general, input.File.Paths()...)
			continue
		}
		// The plan may be that of an earlier build, so its ids are not trusted.
		for _, doc := range b.Files.Read(input.File.Tree, input.File.Path).Docs {
			key := target{doc.Kind, doc.Name}
			f.named[key] = append(f.named[key], input.File.Path)
		}
	}
	for _, resource := range kust.Resources {
		if resource.Component && !slices.Contains(f.general, resource.Kustomization.File) {
			f.add(b, resource.Kustomization)
		}
	}
}
