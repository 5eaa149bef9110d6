//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/testkit/recipe"
)

// applied is an object that a Kustomization applies.
type applied struct {
	Kind     string
	Metadata struct {
		Name, Namespace string
		Annotations     map[string]string
	}
	Spec struct {
		Path, ReleaseName, TargetNamespace string
		Prune, Suspend                     bool
		Values                             map[string]any
		PostRenderers                      []struct{ Kustomize map[string]any }
	}
	text, applier string
	prunable      bool
	// chart is a HelmRelease's Chart.yaml: Flux takes up a chart only when its version changes.
	chart string
}

func (a applied) releaseName() string { return cmp.Or(a.Spec.ReleaseName, a.Metadata.Name) }

func (a applied) namespace() string { return cmp.Or(a.Spec.TargetNamespace, a.Metadata.Namespace) }

func documents(t *testing.T, files recipe.Files, dir string) []applied {
	t.Helper()
	var objects []applied
	for name, data := range files {
		if path.Dir(name) != path.Clean(dir) {
			continue
		}
		for text := range strings.SplitSeq(string(data), "---\n") {
			object := applied{text: text}
			must(t, yaml.Unmarshal([]byte(text), &object))
			objects = append(objects, object)
		}
	}
	return objects
}

// inventory returns the objects of the one Kustomization of apps, by kind, namespace and name.
func inventory(t *testing.T, files recipe.Files) map[string]applied {
	t.Helper()
	objects := map[string]applied{}
	for _, applier := range documents(t, files, "clusters/prod") {
		if applier.Spec.Path != "./apps" {
			continue
		}
		for _, o := range documents(t, files, applier.Spec.Path) {
			o.Metadata.Namespace = cmp.Or(applier.Spec.TargetNamespace, o.Metadata.Namespace)
			o.applier, o.chart = applier.Metadata.Name, string(files["charts/web/Chart.yaml"])
			o.prunable = applier.Spec.Prune && o.Metadata.Annotations["kustomize.toolkit.fluxcd.io/prune"] != "disabled"
			objects[path.Join(o.Kind, o.Metadata.Namespace, o.Metadata.Name)] = o
		}
	}
	return objects
}

// reconcile plays Flux's controllers from one commit to the next: it applies, prunes,
// and then upgrades the one release. Where two Kustomizations race, the one that prunes wins.
func (s *site) reconcile(t *testing.T, from, to recipe.Files) error {
	t.Helper()
	before, after := inventory(t, from), inventory(t, to)
	for key, o := range after {
		if o.Kind != "HelmRelease" && o.text != before[key].text {
			s.kubectl(t, o.text, "apply", "--server-side", "--force-conflicts", "-n", o.Metadata.Namespace)
		}
	}
	for key, old := range before {
		current, stays := after[key]
		switch pruned := old.prunable && current.applier != old.applier; {
		case old.Kind != "HelmRelease" && pruned:
			s.kubectl(t, old.text, "delete", "-n", old.Metadata.Namespace)
		case old.Kind == "HelmRelease" && !old.Spec.Suspend && (pruned || stays && current.releaseName() != old.releaseName()):
			s.tool("helm").mustRun(t, "uninstall", old.releaseName(), "-n", old.namespace())
		}
	}
	for key, o := range after {
		if o.Kind == "HelmRelease" && !o.Spec.Suspend && !reflect.DeepEqual(o, before[key]) {
			return s.upgrade(t, o)
		}
	}
	return nil
}

// kustomizePlugin is a post-renderer, which Helm 4 takes only as a plugin.
const kustomizePlugin = `apiVersion: v1
type: postrenderer/v1
name: kustomize
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand: [{command: sh, args: [-c, "cat >rendered.yaml && kubectl kustomize"]}]
`

func (s *site) upgrade(t *testing.T, o applied) error {
	t.Helper()
	helm := s.tool("helm")
	helm.stdin = encode(t, o.Spec.Values)
	args := []string{"upgrade", "--install", o.releaseName(), "charts/web", "-n", o.namespace(), "--values=-",
		"--reset-values", "--take-ownership", "--skip-schema-validation", "--disable-openapi-validation"}
	if len(o.Spec.PostRenderers) > 0 {
		writeFiles(t, s.dir, map[string]string{
			"plugins/kustomize/plugin.yaml": kustomizePlugin,
			"kustomization.yaml":            encode(t, map[string]any{"resources": []string{"rendered.yaml"}, "patches": o.Spec.PostRenderers[0].Kustomize["patches"]}),
		})
		helm.env, args = append(helm.env, "HELM_PLUGINS=plugins"), append(args, "--post-renderer=kustomize")
	}
	_, err := helm.run(t, args...)
	return err
}

func encode(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}
