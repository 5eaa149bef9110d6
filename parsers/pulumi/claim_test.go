package pulumi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
)

const (
	claimType     = "kubernetes:core/v1:PersistentVolumeClaim"
	crdType       = "kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition"
	namespaceType = "kubernetes:core/v1:Namespace"
)

// losses gives each finding with what it prunes.
func losses(comparison release.Comparison) string {
	var all []string
	for _, f := range findings(comparison) {
		verdict := fmt.Sprintf("%s %s %s %s", f.Rule, f.Severity, f.Outcome, f.Location)
		if f.Effect != nil {
			for _, object := range f.Effect.Pruned {
				verdict += " " + object.Name
			}
			if f.Effect.StillDeclared {
				verdict += " declared"
			}
		}
		all = append(all, verdict)
	}
	return strings.Join(all, "; ")
}

func TestClaimsOfPrograms(t *testing.T) {
	claim := func(options string) string {
		return "  data:\n    type: " + claimType + "\n    properties:\n      metadata:\n        name: files\n        namespace: old\n" +
			"      spec:\n        storageClassName: slow\n        resources: {requests: {storage: 1Gi}}\n    options: {" + options + "}\n"
	}
	var (
		user    = program("name: site", "namespace: old", "values: {existingClaim: files}")
		other   = resource("db", "kubernetes:helm.sh/v3:Release", "properties: {name: db, namespace: old}")
		drawn   = resource("data", claimType, "properties: {metadata: {namespace: old}}")
		crd     = resource("crd", crdType, "properties: {metadata: {name: a.example.com}}")
		dropped = []string{claim(""), ""}
		class   = []string{"slow", "fast"}
		key     = []string{"  data:", "  store:"}
	)
	for _, c := range []change{
		{"dropped", user + other + claim(""), dropped, "data-deleted error deleted Pulumi.yaml:11 files", nil},
		{"beside the only release", plain + claim(""), dropped, "data-deleted error deleted Pulumi.yaml:9 files", nil},
		{"beside two that do not name it", plain + other + claim(""), dropped, "", nil},
		{"in another namespace", program("namespace: far") + claim(""), dropped, "", nil},
		{"in another cluster", plain + k8s("context: a") + claim(""), dropped, "", prod("kubernetes:context: b")},
		{"named in a values file", program("namespace: old", "valueYamlFiles: [{fn::fileAsset: v.yaml}]") + other + claim(""), dropped,
			"data-deleted error deleted Pulumi.yaml:10 files", []string{"v.yaml", "volume: {claimName: files}"}},
		{"renamed", user + claim(""), []string{"name: files", "name: media"}, "data-deleted error deleted Pulumi.yaml:15 files", nil},
		{"name left to Pulumi", user + claim(""), []string{"        name: files\n", ""}, "data-deleted error deleted Pulumi.yaml:15 files", nil},
		{"moved", user + claim(""), []string{"        namespace: old", "        namespace: new"}, "data-deleted error deleted Pulumi.yaml:16 files", nil},
		{"class", user + claim(""), class, "data-deleted error deleted Pulumi.yaml:18 files", nil},
		{"class unknown", user + claim("") + resource("sc", "a:b:C", ""), []string{"slow", "${sc.name}"}, "data-deleted warning deleted Pulumi.yaml:18 files", nil},
		{"class ignored", user + claim("ignoreChanges: [spec.storageClassName]"), class, "", nil},
		{"grown", user + claim(""), []string{"1Gi", "2Gi"}, "", nil},
		{"grown, and replaced for that", user + claim("replaceOnChanges: [spec]"), []string{"1Gi", "2Gi"}, "data-deleted error deleted Pulumi.yaml:11 files", nil},
		{"retained", user + claim("retainOnDelete: true"), []string{claim("retainOnDelete: true"), ""}, "", nil},
		{"retained too late", user + claim(""), []string{"name: files", "name: media", "{}", "{retainOnDelete: true}"}, "data-deleted error deleted Pulumi.yaml:15 files", nil},
		{"protected", user + claim("protect: true"), class, "data-deleted error fails Pulumi.yaml:18", nil},
		{"key", user + claim(""), key, "data-deleted error fails Pulumi.yaml:11", nil},
		{"key, with upsert", user + claim(""), key, "data-deleted error deleted Pulumi.yaml:11 files", prod("kubernetes:upsertExistingObjects: true")},
		{"key, with an alias", user + claim("aliases: [{name: data}]"), key, "", nil},
		{"key of a generated name", program("namespace: old", "values: {a: '${data.metadata.name}'}") + other + drawn, []string{"  data:", "  store:", "${data", "${store"},
			"data-deleted error deleted Pulumi.yaml:11 data-${random}", nil},
		{"generated name pinned", plain + drawn, []string{"{namespace: old}", "{namespace: old, name: data-0a1b2c3d}"}, "", nil},
		{"only read", plain + resource("data", claimType, "get: {id: old/files}"), key, "", nil},
		{"with a move", user + claim(""), oldToNew, "namespace-changed error reinstalled Pulumi.yaml:9 files", nil},
		{"with a removal", user + claim(""), []string{user + claim(""), "name: shop\nruntime: yaml\n"}, "release-removed note uninstalled Pulumi.yaml:2 files", nil},
		{"under a retained release", user + options("retainOnDelete: true") + claim(""), []string{user + options("retainOnDelete: true") + claim(""), "name: shop\nruntime: yaml\n"},
			"data-deleted error deleted Pulumi.yaml:2 files", nil},
		{"with the stack's file", user + claim(""), []string{"Pulumi.test.yaml", "notes.txt"}, "release-removed note orphaned Pulumi.yaml:4", append(prod("a: b"), "Pulumi.test.yaml", "")},
		{"CRD that a release depends on", plain + options("dependsOn: ['${crd}']") + other + crd, []string{crd, "", "'${crd}'", ""},
			"data-deleted error deleted Pulumi.yaml:11 a.example.com", nil},
		{"CRD edited", plain + crd, []string{"com}}", "com}, spec: {a: b}}"}, "", nil},
		{"another program", "name: shop\nruntime: yaml\nmain: one\n", []string{"main: one", "main: two"}, "release-removed note uninstalled Pulumi.yaml:3 declared",
			[]string{"one/Main.yaml", plain, "two/Main.yaml", "resources: {}"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, head := c.trees()
			if got := losses(compare(t, base, head)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestClaimsOfPreviews(t *testing.T) {
	named := func(urn, name string) object {
		return object{
			"urn": prefix + urn, "id": "old/" + name, "sourcePosition": "project:///index.js#1,1",
			"inputs": object{"metadata": object{"name": name, "namespace": "old"}, "spec": object{"storageClassName": "slow"}},
		}.on("default_4_32_0")
	}
	const lost = "data-deleted error deleted index.js:1 files"
	claim, db := named(claimType+"::data", "files"), helm("db", "old", "db")
	fast := claim.input("spec", object{"storageClassName": "fast"})
	user := web.input("values", object{"existingClaim": "files"})
	for _, r := range []row{
		when("deleted", lost, same(user), same(db), remove(claim)),
		when("beside the only release", lost, same(web), remove(claim)),
		when("beside two that do not name it", "", same(web), same(db), remove(claim)),
		when("retained", "", same(user), remove(retained(claim))),
		when("updated", "", same(user), step("update", claim, claim, "spec")),
		when("replaced", lost, step("delete-replaced", claim, nil), step("replace", goesFirst(claim), fast, "spec"), same(user)),
		when("class unknown", "data-deleted warning deleted index.js:1 files",
			step("delete-replaced", claim, nil), step("replace", goesFirst(claim), claim.input("spec", object{"storageClassName": unknown}), "spec"), same(user)),
		when("another URN", "data-deleted error fails index.js:1", create(named(claimType+"::store", "files")), same(user), remove(claim)),
		when("a Chart's own", "", same(web), remove(named("kubernetes:helm.sh/v4:Chart$"+claimType+"::db:old/files", "files"))),
		when("releases hidden", "unresolved-identity warning unknown index.js:1", hidden, remove(claim)),
		when("kubeconfig unknown", "unresolved-identity warning unknown index.js:2", step("replace", blue, blue.input("kubeconfig", unknown), "kubeconfig"),
			step("replace", claim.on("k8s"), claim.on("k8s"), "provider"), forProvider),
		when("another cluster", "cluster-changed error reinstalled index.js:2 files", step("replace", blue, green, "kubeconfig"),
			step("replace", claim.on("k8s"), claim.on("k8s"), "provider"), forProvider),
	} {
		for form, text := range map[string]string{"document": document(r.steps...), "events": events(r.steps...)} {
			want := r.want
			if form == "events" {
				want = strings.NewReplacer("index.js:1", "Pulumi.yaml", "index.js:2", "Pulumi.yaml").Replace(want)
			}
			if got := losses(compare(t, nodeProject(), nodeProject(), text)); got != want {
				t.Errorf("%s, as %s: got %q, want %q", r.name, form, got, want)
			}
		}
	}
}

func TestDeletedNamespaces(t *testing.T) {
	list := func(comparison release.Comparison) (text string) {
		for _, deleted := range comparison.DeletedNamespaces {
			text += fmt.Sprintf("%s %s %s %s", deleted.Name, deleted.Root, deleted.Cluster, deleted.Effect.Cause)
		}
		return text
	}
	alone := func(options string) string {
		return "name: shop\nruntime: yaml\nresources:\n" + resource("apps", namespaceType, "properties: {metadata: {name: old}}, options: {"+options+"}")
	}
	for _, c := range []change{
		{"without releases", alone(""), oldToNew, "old shop/prod blue Pulumi.yaml:4", prod("kubernetes:context: blue")},
		{"with a release", underNS, []string{"{name: old}", "{name: new}"}, "old shop ${current context} Pulumi.yaml:10", nil},
		{"retained", alone("retainOnDelete: true"), oldToNew, "", nil},
		{"protected", alone("protect: true"), oldToNew, "", nil},
		{"created first", alone(""), []string{"apps", "all"}, "", nil},
		{"stack file deleted", alone(""), []string{"Pulumi.test.yaml", "notes.txt"}, "", append(prod("a: b"), "Pulumi.test.yaml", "")},
	} {
		base, head := c.trees()
		if got := list(compare(t, base, head)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	if got, want := list(compare(t, nodeProject(), nodeProject(), document(remove(apps)))), "old shop/prod ${current context} Pulumi.yaml"; got != want {
		t.Errorf("a preview gives %q, want %q", got, want)
	}
}
