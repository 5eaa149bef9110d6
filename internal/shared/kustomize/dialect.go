package kustomize

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Dialect is the kustomize that a build is written for. Older ones take files that today's refuses,
// and those are spelled anew before it sees them.
type Dialect int

// The dialects. Each takes all that the one before does.
const (
	Current Dialect = iota
	// Version53 ignores unknown keys in transformer configurations, as kustomize did up to api v0.16.
	Version53
	// Version4 also takes the old spellings that api v0.13 dropped.
	Version4
)

// transformerConfig has the fields of builtinconfig.TransformerConfig of api v0.16, which is internal.
type transformerConfig struct {
	NamePrefix        types.FsSlice `json:"namePrefix,omitempty"`
	NameSuffix        types.FsSlice `json:"nameSuffix,omitempty"`
	Namespace         types.FsSlice `json:"namespace,omitempty"`
	CommonLabels      types.FsSlice `json:"commonLabels,omitempty"`
	TemplateLabels    types.FsSlice `json:"templateLabels,omitempty"`
	CommonAnnotations types.FsSlice `json:"commonAnnotations,omitempty"`
	VarReference      types.FsSlice `json:"varReference,omitempty"`
	Images            types.FsSlice `json:"images,omitempty"`
	Replicas          types.FsSlice `json:"replicas,omitempty"`
	NameReference     []struct {
		resid.Gvk
		FieldSpecs types.FsSlice `json:"fieldSpecs,omitempty"`
	} `json:"nameReference,omitempty"`
}

// withoutUnknownKeys returns a transformer configuration as [Version53] reads it.
func withoutUnknownKeys(text string) string {
	var known transformerConfig
	if kubeyaml.Unmarshal([]byte(text), &known) != nil {
		return text
	}
	// Nothing in it is beyond JSON.
	data, _ := json.Marshal(known)
	return string(data)
}

// withNewSpellings mirrors FixKustomizationPreUnmarshalling of api v0.12.
func withNewSpellings(data []byte) []byte {
	text := strings.ReplaceAll(string(data), "imageTags:", "images:")
	if slices.ContainsFunc(manifest.Parse(data).First().Items("patches"), yamlnode.Node.IsScalar) {
		text = strings.ReplaceAll(text, "patches:", "patchesStrategicMerge:")
	}
	return []byte(text)
}

// IsRefusal reports whether an error is kustomize's own judgement, in which its versions
// may differ, and not a file that is missing or does not parse.
func IsRefusal(err *source.Error) bool { return strings.HasPrefix(err.Reason, "kustomize ") }
