package chart

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	maxObjects = 10_000
	// maxName is the longest name that Kubernetes gives any object.
	maxName = 253
)

var errTooMany = source.Limit("the chart makes more than the limit of %d objects", maxObjects)

// manifest is one object as a chart writes it.
type manifest struct {
	Kind     string
	Metadata struct {
		Name, Namespace string
		Annotations     map[string]string
	}
	// Spec has another shape for each kind.
	Spec  json.RawMessage
	Items json.RawMessage

	json []byte
	// template is the file that made it, where that is asked for.
	template string
}

func (m *manifest) hook() string { return m.Metadata.Annotations["helm.sh/hook"] }

// readManifests returns the objects in the order of their files.
func readManifests(files map[string]string) (manifests []manifest, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		documents := releaseutil.SplitManifests(files[name])
		order := slices.Collect(maps.Keys(documents))
		sort.Sort(releaseutil.BySplitManifestsOrder(order))
		for _, key := range order {
			text, err := yaml.YAMLToJSON([]byte(documents[key]))
			if err == nil {
				manifests, err = appendManifest(manifests, text)
			}
			if err != nil {
				return nil, errors.New("the template " + name + " does not give valid manifests")
			}
			if len(manifests) > maxObjects {
				return nil, errTooMany
			}
		}
	}
	return manifests, nil
}

// appendManifest adds an object in JSON, or the items of a list.
func appendManifest(manifests []manifest, text []byte) ([]manifest, error) {
	m := manifest{json: text}
	// Like Helm, take a name or an annotation that is a number for its text. Only that needs YAML's slower reader.
	if json.Unmarshal(text, &m) != nil {
		if err := yaml.Unmarshal(text, &m); err != nil {
			return nil, err
		}
	}
	var items []json.RawMessage
	if !strings.HasSuffix(m.Kind, "List") || json.Unmarshal(m.Items, &items) != nil {
		if m.Kind == "" {
			return manifests, nil
		}
		return append(manifests, m), nil
	}
	for _, item := range items {
		var err error
		if manifests, err = appendManifest(manifests, item); err != nil {
			return nil, err
		}
	}
	return manifests, nil
}
