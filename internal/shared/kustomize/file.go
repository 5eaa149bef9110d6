package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// kustomizationFile is a parsed kustomization file. It depends on the content alone.
type kustomizationFile struct {
	types.Kustomization
	// err fails any build. nestedErr fails only below the top: the tool reads the
	// top file leniently, and writes it anew.
	err, nestedErr *source.Error
	// scalars finds where a value is written.
	scalars func() map[string]yamlnode.Node
}

// fileKey is a content, as one dialect reads it.
type fileKey struct {
	id      string
	dialect Dialect
}

func (b *Builder) readKustomization(info PathInfo, dialect Dialect) *kustomizationFile {
	if dialect != Version4 {
		dialect = Current
	}
	return b.kustomizationFiles.Get(fileKey{info.ID, dialect}, func() *kustomizationFile {
		data, err := b.readBytes(info)
		if dialect == Version4 {
			data = withNewSpellings(data)
		}
		k := parseKustomizationFile(data, b.profile, dialect)
		if err != nil {
			k.err = source.ErrorAt(1, err)
		}
		return k
	})
}

func parseKustomizationFile(data []byte, profile *Profile, dialect Dialect) *kustomizationFile {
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
	if k.nestedErr == nil && dialect != Version4 && k.CheckEmpty() != nil {
		k.nestedErr = source.ErrorAt(1, errors.New("the kustomization is empty"))
	}
	if reasons := k.EnforceFields(); len(reasons) > 0 && k.err == nil {
		k.err = source.ErrorAt(1, errors.New("it is not a kustomization: "+reasons[0]))
	}
	if profile.RunsCommand {
		k.err = cmp.Or(k.err, k.nestedErr)
	} else if len(k.HelmCharts) > 0 && k.err == nil {
		k.err = source.ErrorAt(keyLine(parsed(), "helmCharts"), errors.New(profile.Tool+" does not enable helmCharts"))
	}
	return k
}

var namedField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`unknown field "([\w-]+)"|struct field \S*\.(\w+) of`)
})

func decodeError(err error, file *manifest.File) *source.Error {
	if file.Err != nil {
		return file.Err
	}
	// The decoder's own text may quote a value.
	switch match := namedField().FindStringSubmatch(err.Error()); {
	case match == nil:
		return source.ErrorAt(1, errors.New("it cannot be read as a kustomization"))
	case match[1] != "":
		return source.ErrorAt(keyLine(file, match[1]), fmt.Errorf("a kustomization has no field %q", match[1]))
	default:
		return source.ErrorAt(keyLine(file, match[2]), fmt.Errorf("the value of %s has the wrong type", match[2]))
	}
}

func keyLine(file *manifest.File, key string) int {
	before, _, found := strings.Cut(file.Text, key+":")
	if !found {
		return 1
	}
	return strings.Count(before, "\n") + 1
}

// isRemote reports whether kustomize would clone or download a reference. It
// errs towards yes; the caller has already looked for a file of that name.
func isRemote(reference string) bool {
	first, _, _ := strings.Cut(strings.ToLower(reference), "/")
	return strings.Contains(reference, "://") || strings.ContainsAny(first, "@:") || first == "github.com"
}
