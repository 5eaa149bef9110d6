package kustomize

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// kustomizationFile is a parsed kustomization file. It depends on the content alone.
type kustomizationFile struct {
	types.Kustomization
	// err fails any build. nestedErr fails only below the top: the tool reads the
	// top file leniently, and writes it anew.
	err, nestedErr *yamlnode.Error
	// scalars finds where a value is written.
	scalars func() map[string]yamlnode.Node
}

func (b *Builder) readKustomization(info PathInfo) *kustomizationFile {
	return b.files.Get(info.ID, func() *kustomizationFile {
		data, err := fs.ReadFile(info.Tree, info.Path)
		k := parseKustomizationFile(data, b.profile.Tool)
		if err != nil {
			k.err = yamlnode.NewError(1, err)
		}
		return k
	})
}

func parseKustomizationFile(data []byte, tool string) *kustomizationFile {
	parsed := sync.OnceValue(func() *manifest.File { return manifest.Parse(data) })
	k := &kustomizationFile{scalars: sync.OnceValue(func() map[string]yamlnode.Node {
		scalars := map[string]yamlnode.Node{}
		for _, doc := range parsed().Docs {
			doc.Walk(func(key string, scalar yamlnode.Node) {
				if scalars[scalar.Value] = scalar; key == "files" {
					_, reference := cutFileSource(scalar.Value)
					scalars[reference] = scalar
				}
			})
		}
		return scalars
	})}
	if err := k.Unmarshal(data); err != nil {
		k.nestedErr = decodeError(err, parsed())
		if kubeyaml.Unmarshal(data, &k.Kustomization) != nil {
			k.err = k.nestedErr
		}
	}
	k.FixKustomization()
	if k.nestedErr == nil && k.CheckEmpty() != nil {
		k.nestedErr = &yamlnode.Error{Line: 1, Reason: "the kustomization is empty"}
	}
	if faults := k.EnforceFields(); len(faults) > 0 && k.err == nil {
		k.err = &yamlnode.Error{Line: 1, Reason: "it is not a kustomization: " + faults[0]}
	}
	if len(k.HelmCharts) > 0 && k.err == nil {
		k.err = &yamlnode.Error{Line: keyLine(parsed(), "helmCharts"), Reason: tool + " does not enable helmCharts"}
	}
	return k
}

var namedField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`unknown field "([\w-]+)"|struct field \S*\.(\w+) of`)
})

func decodeError(err error, file *manifest.File) *yamlnode.Error {
	if file.Err != nil {
		return file.Err
	}
	// The decoder's own text may quote a value.
	switch match := namedField().FindStringSubmatch(err.Error()); {
	case match == nil:
		return &yamlnode.Error{Line: 1, Reason: "it cannot be read as a kustomization"}
	case match[1] != "":
		return &yamlnode.Error{Line: keyLine(file, match[1]), Reason: fmt.Sprintf("a kustomization has no field %q", match[1])}
	default:
		return &yamlnode.Error{Line: keyLine(file, match[2]), Reason: fmt.Sprintf("the value of %s has the wrong type", match[2])}
	}
}

func keyLine(file *manifest.File, key string) int {
	before, _, found := strings.Cut(file.Text, key+":")
	if !found {
		return 1
	}
	return strings.Count(before, "\n") + 1
}

// position returns the line and the columns of a value, or zeros.
func (k *kustomizationFile) position(value string) (line, column, end int) {
	if k == nil || k.scalars == nil {
		return 0, 0, 0
	}
	node := k.scalars()[value]
	if node.Node == nil {
		return 0, 0, 0
	}
	return node.Line, node.Column, node.Column + utf8.RuneCountInString(firstLine(node.Value))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// isRemote reports whether kustomize would clone or download a reference. It
// errs towards yes; the caller has already looked for a file of that name.
func isRemote(reference string) bool {
	first, _, _ := strings.Cut(strings.ToLower(reference), "/")
	return strings.Contains(reference, "://") || strings.ContainsAny(first, "@:") || first == "github.com"
}
