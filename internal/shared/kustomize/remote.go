package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/release"
)

// Remote is something that a build names and that is not in the repository.
type Remote struct {
	// URL has no credentials, and Ref is the revision that its query asks for.
	URL, Ref string
	// Path is set instead for a submodule or an included repository.
	Path string
	At   release.Location
	// Objects is set for a resource or a component, and not for a patch or another input.
	Objects bool
	// Err is why a URL could not be fetched, where that was asked for.
	Err error
}

func (kust *Kustomization) addURL(reference string, objects bool) {
	_, query, _ := strings.Cut(reference, "?")
	arguments, _ := url.ParseQuery(query)
	at := kust.Location(reference)
	at.Path = cmp.Or(at.Path, kust.Dir)
	kust.remotes = append(kust.remotes, Remote{
		URL: redact.Address(reference), Ref: cmp.Or(arguments.Get("ref"), arguments.Get("version")), At: at, Objects: objects,
		Err: kust.contentOf(reference).Failure(),
	})
}

// Remotes returns all that the build names and cannot read.
func (kust *Kustomization) Remotes() []Remote {
	var remotes []Remote
	if kust.reachesRemote {
		kust.Walk(func(below *Kustomization) { remotes = append(remotes, below.remotes...) })
	}
	return remotes
}

// RemoteSettings returns, by its name, each setting of a build that could change the
// identity of a release in remote content.
func (b *Builder) RemoteSettings(plan *Kustomization) map[string]string {
	settings, local := map[string]string{}, map[target]bool{}
	plan.Walk(func(kust *Kustomization) {
		for _, resource := range kust.Resources {
			if resource.Kustomization == nil {
				for _, doc := range b.read(resource.File).Docs {
					local[target{doc.Kind, doc.Name}] = true
				}
			}
		}
	})
	plan.Walk(func(kust *Kustomization) {
		if !kust.reachesRemote && !kust.IsComponent() {
			return
		}
		k := kust.fields
		// The outermost namespace wins.
		settings["namespace"] = cmp.Or(settings["namespace"], k.Namespace)
		settings["namePrefix"] += k.NamePrefix
		settings["nameSuffix"] += k.NameSuffix
		patches := slices.Concat(k.Patches, k.PatchesJson6902)
		for _, item := range k.PatchesStrategicMerge {
			patches = append(patches, types.Patch{Path: string(item), Patch: string(item)})
		}
		for _, item := range patches {
			if i := slices.IndexFunc(kust.Inputs, func(input Input) bool { return input.Reference == item.Path }); i >= 0 {
				item.Patch = b.read(kust.Inputs[i].File).Text
			}
			settings["patches"] += b.identityOf(item, local)
		}
		for _, input := range kust.Inputs {
			if slices.ContainsFunc(k.Replacements, func(r types.ReplacementField) bool { return r.Path == input.Reference }) {
				settings["replacements"] += input.File.ID
			}
		}
		for _, item := range k.Replacements {
			text, _ := json.Marshal(item.Replacement)
			settings["replacements"] += string(text)
		}
		for _, item := range kust.plugins {
			settings["transformers"] += item.File.ID + item.Reference
		}
	})
	return settings
}

// PatchedIdentities returns what patches could do to the identities of releases that cannot be read.
func (b *Builder) PatchedIdentities(patches []types.Patch) string {
	var text strings.Builder
	for _, item := range patches {
		text.WriteString(b.identityOf(item, nil))
	}
	return text.String()
}

// identityOf returns the part of a patch that sets an identity field, unless it is for a release that is local.
func (b *Builder) identityOf(item types.Patch, local map[target]bool) string {
	text := ""
	for _, doc := range b.Files.Inline(strings.TrimSpace(item.Patch)).Docs {
		named := target{doc.Kind, doc.Name}
		if item.Target != nil {
			named = target{item.Target.Kind, item.Target.Name}
		}
		kind := slices.IndexFunc(b.profile.Kinds, func(k Kind) bool { return k.IdentityFields != nil && selects(named.kind, k.Kind) })
		if local[named] || kind < 0 {
			continue
		}
		sets := ""
		for _, field := range b.profile.Kinds[kind].IdentityFields {
			// A merge patch cannot set the name by which it finds its object.
			if node := doc.Get(field...); node.Node != nil && field[0] != "metadata" {
				sets += strings.Join(field, ".") + node.Flow()
			}
			for _, operation := range doc.Items() {
				if path, pointer := operation.Text("path")+"/", "/"+strings.Join(field, "/")+"/"; strings.HasPrefix(path, pointer) || strings.HasPrefix(pointer, path) {
					sets += operation.Flow()
				}
			}
		}
		if sets != "" {
			text += fmt.Sprint(named, sets)
		}
	}
	return text
}
