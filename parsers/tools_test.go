package parsers_test

import (
	"encoding/binary"
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"
	"unicode/utf16"

	"github.com/helmguard/helmguard/parsers/argocd"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/parsers/helmfile"
	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

// tool writes a situation in one tool's syntax, and compares it with that tool's parser.
type tool struct {
	name release.Tool
	// file declares the releases. It holds the opening, and the template once for each release.
	file, opening, template string
	// unknown is the tool's form of unknownName, and broken a line that does not parse.
	unknown, broken string
	// others are the files that no situation changes.
	others  map[string]string
	compare func(release.Trees) (release.Comparison, error)
}

var tools = []tool{
	{
		name: release.Flux,
		file: "apps/releases.yaml",
		template: `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: <owner>
  namespace: <namespace>
spec:
  interval: 10m
  releaseName: <name>
  chart:
    spec:
      chart: <chart>
      version: <version>
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
  values: {replicas: <replicas>}
`,
		unknown: "${generated}",
		broken:  "a: b: c",
		others: map[string]string{"clusters/prod/apps.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, path: ./clusters/prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 10m
  path: ./apps
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild:
    substituteFrom: [{kind: ConfigMap, name: only-in-the-cluster}]
`},
		compare: func(trees release.Trees) (release.Comparison, error) {
			return new(flux.Parser).Compare(trees, flux.Options{}, flux.Options{})
		},
	},
	{
		name: release.Terraform,
		file: "main.tf",
		opening: `provider "helm" {}
resource "random_pet" "generated" {}
`,
		template: `resource "helm_release" "<owner>" {
  namespace  = "<namespace>"
  name       = "<name>"
  repository = "https://charts.example.com"
  chart      = "<chart>"
  version    = "<version>"
  values     = ["replicas: <replicas>"]
}
`,
		unknown: "${random_pet.generated.id}",
		broken:  "a = = b",
		compare: func(trees release.Trees) (release.Comparison, error) {
			return new(terraform.Parser).Compare(trees, terraform.Options{}, terraform.Options{})
		},
	},
	{
		name: release.Pulumi,
		file: "Pulumi.yaml",
		opening: `name: shop
runtime: yaml
resources:
  generated: {type: "random:RandomPet"}
`,
		template: `  <owner>:
    type: kubernetes:helm.sh/v3:Release
    properties:
      namespace: <namespace>
      name: <name>
      repositoryOpts: {repo: "https://charts.example.com"}
      chart: <chart>
      version: <version>
      values: {replicas: <replicas>}
`,
		unknown: "${generated.id}",
		broken:  "a: b: c",
		others:  map[string]string{"Pulumi.prod.yaml": "config: {}\n"},
		compare: func(trees release.Trees) (release.Comparison, error) { return new(pulumi.Parser).Compare(trees) },
	},
	{
		name: release.ArgoCD,
		file: "apps/releases.yaml",
		template: `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: <owner>
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  destination:
    name: in-cluster
    namespace: <namespace>
  source:
    repoURL: https://charts.example.com
    chart: <chart>
    targetRevision: <version>
    helm:
      releaseName: <name>
      valuesObject: {replicas: <replicas>}
  syncPolicy: {automated: {prune: true}}
`,
		unknown: "${generated}",
		broken:  "a: b: c",
		others: map[string]string{"root.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root, namespace: argocd}
spec:
  destination: {name: in-cluster, namespace: argocd}
  source: {repoURL: "https://git.example.com/acme/fleet", path: apps}
  syncPolicy: {automated: {prune: true}}
`},
		compare: func(trees release.Trees) (release.Comparison, error) {
			return new(argocd.Parser).Compare(trees, argocd.Options{}, argocd.Options{})
		},
	},
	{
		name:    release.Helmfile,
		file:    "helmfile.yaml.gotmpl",
		opening: "releases:\n",
		template: `  - labels: {owner: <owner>}
    namespace: <namespace>
    name: <name>
    chart: oci://charts.example.com/<chart>
    version: <version>
    values: [{replicas: <replicas>}]
`,
		unknown: `{{ requiredEnv "GENERATED" }}`,
		broken:  "a: b: c",
		compare: func(trees release.Trees) (release.Comparison, error) {
			return new(helmfile.Parser).Compare(trees, helmfile.Options{}, helmfile.Options{})
		},
	},
}

// write returns the lines of a side's file, and the name by which a situation knows each, or "".
func (t tool) write(s side) (lines, names []string) {
	add := func(line, name string) {
		if s.reformatted {
			lines, names = append(lines, "", "# A comment."), append(names, "", "")
		}
		lines, names = append(lines, strings.TrimSuffix(line, "\n")), append(names, name)
	}
	for line := range strings.Lines(t.opening) {
		add(line, "")
	}
	for _, d := range s.releases {
		fields := strings.NewReplacer("<owner>", d.owner, "<namespace>", d.namespace, "<name>", strings.Replace(d.name, unknownName, t.unknown, 1),
			"<chart>", d.chart, "<version>", d.version, "<replicas>", d.replicas)
		for line := range strings.Lines(t.template) {
			name := ""
			if _, rest, ok := strings.Cut(line, "<"); ok {
				field, _, _ := strings.Cut(rest, ">")
				name = strings.TrimSuffix(d.owner+"."+field, ".owner")
			}
			add(fields.Replace(line), name)
		}
	}
	if s.broken {
		add(t.broken, "broken")
	}
	add("# The end.", "end")
	return lines, names
}

// lineName names a location in head, or else spells it out.
func (t tool) lineName(head side, at release.Location) string {
	if _, names := t.write(head); at.Path == t.file && !at.InBase && at.Line >= 1 && at.Line <= len(names) && names[at.Line-1] != "" {
		return names[at.Line-1]
	}
	return at.String()
}

func (t tool) trees(s situation, full bool) release.Trees {
	trees := release.Trees{Base: t.tree(s.base), Head: t.tree(s.head), Full: full}
	if s.ancestor.releases != nil {
		trees.Ancestors = slices.Values([]fs.FS{t.tree(s.ancestor)})
	}
	return trees
}

func (t tool) tree(s side) fs.FS {
	lines, _ := t.write(s)
	text := strings.Join(lines, "\n") + "\n"
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	data := []byte(text)
	if s.utf16 {
		data, _ = binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+text)))
	}
	tree := fstest.MapFS{t.file: {Data: data}}
	for name, content := range t.others {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}
