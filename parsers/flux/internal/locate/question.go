package locate

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// What a line scores for each way in which it can explain a change. The weight
// of its key, up to 6, is added.
const (
	// holdsValue is for a line of head that holds the new value, or the new part of it.
	holdsValue = 20
	// explains is for a line that sets the field by way of something else, or
	// that held the old value, or that brings in or takes out a file.
	explains = 10
	// anyEdit is for any other line that feeds the release.
	anyEdit = 2
)

// question asks which line turned one value into another.
type question struct {
	// texts holds each side's value, and what it is made of.
	texts [2][]string
	// keys weighs the keys that can set the value.
	keys map[string]int
	// variables are the unknowns of either side.
	variables []string
}

var (
	namespaceKeys = map[string]int{"targetNamespace": 6, "namespace": 5}
	objectKeys    = map[string]int{"name": 5, "namePrefix": 5, "nameSuffix": 5}
	keysOf        = map[release.Field]map[string]int{
		release.Cluster:          {"kubeConfig": 6, "secretRef": 5, "configMapRef": 5, "key": 4, "name": 3, "targetNamespace": 2, "namespace": 2},
		release.Namespace:        namespaceKeys,
		release.Name:             {"releaseName": 6, "namePrefix": 5, "nameSuffix": 5, "name": 4, "targetNamespace": 3},
		release.StorageNamespace: {"storageNamespace": 6, "namespace": 5, "targetNamespace": 4},
		release.StorageDriver:    {"helmVersion": 6},
		release.Chart:            {"chart": 6, "url": 5, "name": 4, "chartRef": 3},
	}
	// switches are keys whose coming or going can change any field.
	switches = []string{"postBuild", "substitute", "substituteFrom", "patches", "components", "replacements", "transformers"}
)

func about(before, after *deploy.Release, field release.Field) question {
	q := question{keys: keysOf[field]}
	for of, r := range []*deploy.Release{inBase: before, inHead: after} {
		value := r.Value(field)
		q.texts[of] = []string{r.Text(field)}
		if field == release.Name && r.Spec().Text("releaseName") == "" {
			// A long default name is shortened, and no longer holds its parts.
			q.texts[of] = append(q.texts[of], r.Name, r.Spec().Text("targetNamespace"))
		}
		for _, unknown := range value.Unknowns() {
			name, _, _ := strings.Cut(strings.NewReplacer(":", ",", "=", ",", "/", ",").Replace(unknown), ",")
			q.variables = append(q.variables, name)
		}
	}
	return q
}

func (q question) likely(of side) []string { return q.texts[of] }

// holds reports whether a mention's value is one side's value, or a part of it.
func (q question) holds(m mention, of side) bool {
	value := m.value
	if m.key == "url" || m.key == "chart" {
		value = path.Base(value)
	}
	if _, fallback, ok := strings.Cut(value, ":="); ok && strings.HasPrefix(value, "${") {
		value = strings.TrimSuffix(fallback, "}")
	}
	if value = strings.Trim(value, "-."); value == "" {
		return false
	}
	affix := m.key == "namePrefix" || m.key == "nameSuffix"
	return slices.ContainsFunc(q.texts[of], func(text string) bool {
		return affix && strings.Contains(text, value) || strings.Contains("-"+separators.Replace(text)+"-", "-"+separators.Replace(value)+"-")
	})
}

// isNew reports whether a value that is part of the new text was no part of the old.
// A name that is cut short, or gets its own namespace as a prefix, is new too.
func (q question) isNew(m mention) bool {
	whole := slices.Contains(q.texts[inHead], m.value) && !slices.Contains(q.texts[inBase], m.value)
	return whole || !q.holds(m, inBase)
}

var separators = strings.NewReplacer(".", "-", "/", "-", " ", "-", ",", "-")

func (q question) rate(m mention, of side, own bool, exclusive map[string]bool) int {
	weight := q.keys[m.key]
	if m.key == "name" && !own && m.parent == "metadata" && q.keys["chart"] == 0 {
		// The name of a Kustomization, a source or a patch is no part of a release.
		weight = 0
	}
	indirect := strings.ContainsAny(m.value, "$*<")
	switch holds := q.holds(m, of); {
	case m.restated || m.value == "" && slices.Contains(asideKeys, m.key):
		return 0
	case m.aside && (m.parent == "labels" || m.parent == "annotations"):
		// A label can select a patch, and an annotation can switch substitution off.
		return 1
	case m.aside:
		return 0
	case of == inHead && holds && q.isNew(m):
		return holdsValue + weight
	case of == inHead && (slices.Contains(q.variables, m.key) || weight > 0 && (indirect || m.value == "")):
		return explains + 2 + weight
	case holds && weight > 0 && of == inBase, holds && !q.holds(m, 1-of), of == inBase && weight > 0 && (indirect || m.value == ""):
		return explains + weight
	case m.value != "" && weight == 0 && exclusive[path.Base(m.value)]:
		return explains + int(of)
	case slices.Contains(switches, m.key) || m.parent == "substitute" || m.parent == "substituteFrom":
		return anyEdit + 3 + int(of)
	default:
		return anyEdit + weight/2 + int(of)
	}
}
