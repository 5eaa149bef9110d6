package kustomize

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// addPlugin hands kustomize the configurations of its built-in plugins, inline
// and with every file that they name replaced, since it would download a URL.
func (p rewriter) addPlugin(item plugin) {
	p.crossObject = true
	at := p.kustomization.Location(item.Reference)
	for _, configuration := range p.configurationsOf(item) {
		meta := manifest.MetaOf(configuration)
		isPlugin := meta.APIVersion != "builtin" || meta.Kind == chartGenerator
		if isPlugin && p.profile.RunsCommand {
			if p.rewritten.partial = true; meta.Kind != chartGenerator {
				p.gaps = append(p.gaps, release.Gap{Path: cmp.Or(item.File.Path, at.Path), Reason: fmt.Sprintf("the plugin %s is not run", meta.Kind)})
			}
			continue
		}
		if isPlugin {
			p.fail(&source.Error{At: at, Reason: fmt.Sprintf("%s runs only kustomize's built-in plugins, and not %s", p.profile.Tool, meta.Kind)})
			return
		}
		if meta.Kind != "NamespaceTransformer" && !strings.Contains(meta.Kind, "fix") {
			p.patched.add("", anywhere)
			p.patched.mergesLists = p.patched.mergesLists || strings.HasPrefix(meta.Kind, "Patch")
		}
		p.patched.readsSecrets = p.patched.readsSecrets || meta.Kind == "ReplacementTransformer"
		p.weight += weightOf(manifest.Parse([]byte(configuration.Flow())))
		complete := true
		configuration = mapFileFields(configuration, func(reference string) string {
			name, ok := p.pluginInput(meta.Kind, reference, at)
			complete = complete && ok
			return name
		})
		if !complete {
			continue
		}
		list := []*[]string{generators: &p.fields.Generators, transformers: &p.fields.Transformers, validators: &p.fields.Validators}[item.list]
		*list = append(*list, configuration.Flow())
		p.inlineWithinLimits(configuration, at)
	}
}

func (p rewriter) pluginInput(kind, reference string, at release.Location) (string, bool) {
	_, known := p.inputs[reference]
	switch {
	case reference == "":
		return "", true
	case known && strings.HasSuffix(kind, "Generator"):
		return p.file(reference), true
	case known:
		name, _ := p.yamlFile(reference)
		return name, true
	case strings.Contains(reference, "\n") && len(p.builder.Files.Inline(reference).Docs) > 0:
		name := fmt.Sprintf("input%d", len(p.files))
		p.files[name] = reference
		return name, p.builder.Files.Inline(reference).Err == nil
	case isRemote(reference):
		p.gaps = append(p.gaps, release.Gap{Path: cmp.Or(at.Path, p.kustomization.Dir), Reason: "remote content is not fetched: " + redact.Address(reference)})
		p.rewritten.partial = true
	case !isPath(reference):
		p.fail(&source.Error{At: release.Location{Path: at.Path, Line: at.Line}, Reason: fmt.Sprintf("a %s names a file by something that is no path", kind)})
	default:
		p.fail(&source.Error{At: at, Reason: fmt.Sprintf("%s, which a %s names, does not exist in the repository", reference, kind)})
	}
	return "", false
}

// inlineWithinLimits checks the patches that a configuration holds as text.
func (p rewriter) inlineWithinLimits(configuration yamlnode.Node, at release.Location) {
	configuration.Walk(func(_ string, scalar yamlnode.Node) {
		if !strings.Contains(scalar.Value, "&") {
			return
		}
		if err := p.builder.Files.Inline(scalar.Value).Err; yamlnode.Unbounded(err) {
			p.fail(&source.Error{At: at, Reason: "a patch cannot be read: " + err.Reason, Limit: err.Limit})
		}
	})
}

func (p rewriter) configurationsOf(item plugin) []yamlnode.Node {
	var configurations []yamlnode.Node
	if item.Kustomization != nil {
		builder := NewBuilder(p.profile)
		builder.Full = true
		output := builder.Build(item.Kustomization)
		p.fail(output.Err)
		for _, object := range output.Objects {
			configurations = append(configurations, object.Node)
		}
		return configurations
	}
	file, at := p.builder.Files.Inline(item.Reference), p.kustomization.Location(item.Reference)
	if item.File.Path != "" {
		file, at = p.builder.read(item.File), release.Location{Path: item.File.Path}
	}
	if file.Err != nil {
		at.Line = cmp.Or(at.Line, file.Err.At.Line)
		p.fail(&source.Error{At: at, Reason: file.Err.Reason, Limit: file.Err.Limit})
	}
	for _, doc := range file.Docs {
		configurations = append(configurations, doc.Node)
	}
	return configurations
}
