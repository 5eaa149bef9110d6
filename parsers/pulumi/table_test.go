package pulumi_test

import (
	"fmt"
	"strings"
	"testing"
)

type row struct {
	name, want string
	steps      []object
}

func when(name, want string, steps ...object) row { return row{name, want, steps} }

var (
	web, moved, renamed = helm("web", "old", "web"), helm("web", "new", "web"), helm("web", "old", "shop")
	explicit            = web.on("k8s")
	apps                = namespace("apps", "old")
	clusterRole         = "ClusterRole.rbac.authorization.k8s.io/rbac.authorization.k8s.io/v1"
	upsert              = object{"kubernetes:upsertExistingObjects": "true"}
	blue, green         = provider("k8s", "kubeconfig", kubeconfig("blue", "")), provider("k8s", "kubeconfig", kubeconfig("green", ""))
	forProvider         = step("replace", explicit, explicit, "provider")
	chartURN            = prefix + "kubernetes:helm.sh/v4:Chart"
	chartClaim          = create(object{
		"urn": chartURN + "$kubernetes:core/v1:PersistentVolumeClaim::web:old/web-store", "parent": chartURN + "::web",
		"inputs": object{"metadata": object{"name": "web-store", "namespace": "old"}},
	}.on("default_4_32_0"))
)

func retained(state object) object  { return state.with("retainOnDelete", true) }
func protected(state object) object { return state.with("protect", true) }
func goesFirst(state object) object { return state.with("pendingReplacement", true) }

func asking(state object, inputs ...string) object { return state.with("replaceOnChanges", inputs) }

// inEveryForm are the rows that the document and the events show alike.
var inEveryForm = []row{
	when("no change", "", same(web)),
	when("update of the namespace, which is replaced", "namespace-changed error missing",
		step("replace", apps, namespace("apps", "new"), "metadata.name"), step("update", web, moved, "namespace")),
	when("update of the namespace, which is deleted", "namespace-changed error missing", step("update", web, moved, "namespace"), remove(apps)),
	when("update of the namespace, which stays", "namespace-changed error orphaned", same(apps), step("update", web, moved, "namespace")),
	when("update of the name", "release-name-changed error fails", step("update", web, renamed, "name")),
	when("replace for the namespace", "namespace-changed error reinstalled", step("replace", web, moved, "namespace")),
	when("replace for the name", "release-name-changed error reinstalled", step("replace", web, renamed, "name")),
	when("replace by an old default provider", "namespace-changed note reinstalled",
		step("replace", web.on("default_3_30_2"), moved.on("default_3_30_2"), "namespace")),
	when("delete first, without a policy", "namespace-changed error reinstalled",
		step("delete-replaced", web, nil), step("replace", goesFirst(web).owning(clusterRole, "web"), moved, "namespace"),
		step("create-replacement", goesFirst(web).owning(clusterRole, "web"), moved, "namespace")),
	when("delete first, with an alias", "namespace-changed error reinstalled",
		step("delete-replaced", web, nil), step("replace", web.owning(clusterRole, "web"), helm("site", "new", "web"), "namespace")),
	when("install first, with an alias", "namespace-changed error reinstalled",
		step("replace", web, helm("site", "new", "web"), "namespace"), step("delete-replaced", web, nil)),
	when("install first beside a ClusterRole", "namespace-changed error fails",
		step("replace", web.owning(clusterRole, "web"), asking(moved, "namespace"), "namespace")),
	when("a ClusterRole named after the namespace", "namespace-changed error reinstalled",
		step("replace", web.owning(clusterRole, "web-old"), moved, "namespace")),
	when("a ClusterRole named after the release", "release-name-changed error reinstalled",
		step("replace", web.owning(clusterRole, "web-reader"), renamed, "name")),
	when("replace of a retained release", "namespace-changed error orphaned", step("replace", retained(web), asking(moved, "namespace"), "namespace")),
	when("replace of a protected release", "namespace-changed error fails", step("replace", protected(web), protected(moved), "namespace"),
		diagnostic("error", releaseURN+"web", "error: unable to replace resource"), diagnostic("error", stackURN, "error: preview failed")),
	when("unprotected in the same update", "namespace-changed error reinstalled", step("replace", protected(web), moved, "namespace")),
	when("unknown namespace", "unresolved-identity warning unknown", step("replace", web, web.input("namespace", unknown), "namespace")),
	when("unknown name", "unresolved-identity warning unknown", step("replace", web, web.input("name", unknown), "name")),
	when("generated name drawn anew", "namespace-changed error reinstalled",
		step("replace", helm("web", "old", "web-0a1b2c3d"), helm("web", "new", "web-99ffee00"), "namespace")),
	when("generated name replaced by a fixed one", "release-name-changed error reinstalled", step("replace", helm("web", "old", "web-0a1b2c3d"), web, "name")),
	when("secret namespace changed", "namespace-changed error reinstalled",
		step("replace", web.input("namespace", secret), web.input("namespace", secret), "namespace")),

	when("another server", "cluster-changed error reinstalled", step("replace", blue, green, "kubeconfig"), forProvider),
	when("another server, beside a ClusterRole", "cluster-changed error reinstalled",
		step("replace", blue, green, "kubeconfig"), step("replace", explicit.owning(clusterRole, "web"), explicit, "provider")),
	when("secret kubeconfig", "cluster-changed error reinstalled",
		step("replace", provider("k8s", "kubeconfig", secret), provider("k8s", "kubeconfig", secret), "kubeconfig"), forProvider),
	when("hidden default provider replaced", "cluster-changed error reinstalled", step("replace", web, web, "provider")),
	when("same server, other authority", "cluster-changed error fails",
		step("replace", blue, provider("k8s", "kubeconfig", kubeconfig("blue", "certificate-authority-data: AAAA")), "kubeconfig"), forProvider),
	when("unknown kubeconfig", "unresolved-identity warning unknown", step("replace", blue, blue.input("kubeconfig", unknown), "kubeconfig"), forProvider),
	when("context changed under a same", "cluster-changed error orphaned",
		step("update", provider("k8s", "context", "blue"), provider("k8s", "context", "green"), "context"), same(explicit)),
	when("context changed under an update", "cluster-changed error fails",
		step("update", provider("k8s", "context", "blue"), provider("k8s", "context", "green"), "context"), step("update", explicit, explicit, "values")),
	when("secret context changed", "cluster-changed error orphaned",
		step("update", provider("k8s", "context", secret), provider("k8s", "context", secret), "context"), same(explicit)),
	when("context pinned", "unresolved-identity warning unknown", step("update", provider("k8s"), provider("k8s", "context", "blue"), "context"), same(explicit)),
	when("another provider with another context", "cluster-changed error orphaned",
		same(provider("k8s", "context", "blue")), create(provider("other", "context", "green")), step("same", explicit, web.on("other"))),
	when("default provider's context in an event log", "cluster-changed error orphaned",
		step("update", provider("default_4_32_0", "context", "blue"), provider("default_4_32_0", "context", "green"), "context"), same(web)),
	when("another server under one clusterIdentifier", "cluster-changed note orphaned",
		step("update", blue.input("clusterIdentifier", "x"), green.input("clusterIdentifier", "x"), "kubeconfig"), same(explicit)),
	when("another driver", "storage-driver-changed error fails",
		step("update", provider("k8s"), provider("k8s", "helmReleaseSettings", `{"driver":"configmap"}`), "helmReleaseSettings"),
		step("update", explicit, explicit, "values")),
	when("another driver under a same", "storage-driver-changed error orphaned",
		step("update", provider("k8s"), provider("k8s", "helmReleaseSettings", object{"driver": "sql"}), "helmReleaseSettings"), same(explicit)),
	when("default provider made explicit", "unresolved-identity note unknown", create(green), step("same", web, explicit)),

	when("Namespace deleted", "namespace-deleted error missing", same(web), remove(apps)),
	when("Namespace deleted under an update", "namespace-deleted error missing", step("update", web, web, "values"), remove(apps)),
	when("Namespace renamed", "namespace-deleted error missing", step("replace", apps, namespace("apps", "new"), "metadata.name"), same(web)),
	when("Namespace's new name unknown", "namespace-deleted warning missing", step("replace", apps, namespace("apps", unknown), "metadata.name"), same(web)),
	when("Namespace replaced delete-first", "namespace-deleted error missing", step("delete-replaced", apps, nil), step("replace", goesFirst(apps), apps), same(web)),
	when("secret Namespace deleted", "namespace-deleted error missing", same(web.input("namespace", secret)), remove(apps.input("metadata", secret))),
	when("release tied to its Namespace", "namespace-deleted note reinstalled", step("delete-replaced", web, nil), step("delete-replaced", apps, nil),
		step("replace", goesFirst(apps), apps), step("replace", goesFirst(web), web)),
	when("Namespace's URN changes", "namespace-deleted error fails", create(namespace("all", "old")), same(web), remove(apps)),
	when("Namespace's URN changes, with upsert", "namespace-deleted error missing", upsert, create(namespace("all", "old")), same(web), remove(apps)),
	when("Namespace's URN changes, on provider 4.20", "namespace-deleted error missing", create(namespace("all", "old").on("default_4_20_0")), same(web), remove(apps)),
	when("Namespace's URN changes, on provider 3", "namespace-deleted error fails", create(namespace("all", "old").on("default_3_30_2")), same(web), remove(apps)),

	when("URN changes", "owner-changed error fails", create(helm("site", "old", "web")), remove(web)),
	when("URN changes, old one retained", "owner-changed error fails", create(helm("site", "old", "web")), remove(retained(web))),
	when("URN changes, names generated", "owner-changed error reinstalled", create(helm("site", "old", "site-99ffee00")), remove(helm("web", "old", "web-0a1b2c3d"))),
	when("URN and namespace change", "namespace-changed error reinstalled", create(helm("site", "new", "web")), remove(web)),
	when("URN and name change, values equal", "release-name-changed error reinstalled",
		create(helm("site", "old", "site").input("values", object{"image": "a"})), remove(web.input("values", object{"image": "a"}))),
	when("another app on the same chart", "release-removed note uninstalled",
		create(helm("site", "old", "site").input("values", object{"image": "b"})), remove(web.input("values", object{"image": "a"}))),
	when("imported and deleted", "owner-changed error missing", imported(helm("site", "old", "web"), "old/web"), remove(web)),
	when("to a Chart", "owner-changed error fails", chartClaim, remove(web)),
	when("to a Chart, with upsert", "owner-changed error missing", upsert, chartClaim, remove(web)),
	when("to a Chart, retained and with upsert", "release-removed note orphaned", upsert, chartClaim, remove(retained(web))),
	when("a Chart with other objects", "release-removed note uninstalled", chartClaim, remove(helm("db", "old", "db"))),

	when("replace for values", "release-replaced error fails", step("replace", web, asking(web, "values"), "values")),
	when("replace for values, delete first", "release-replaced warning reinstalled",
		step("delete-replaced", web, nil), step("replace", goesFirst(web), asking(web, "values"), "values")),
	when("replace for values, name generated", "release-replaced warning reinstalled",
		step("replace", helm("web", "old", "web-0a1b2c3d"), helm("web", "old", "web-99ffee00"), "values")),
	when("second owner", "release-collision error fails", same(web), create(helm("site", "old", "web"))),
	when("two new owners", "release-collision error fails", create(web), create(helm("site", "old", "web"))),
	when("name taken before it is free", "namespace-changed error reinstalled; release-collision error fails",
		step("replace", web, moved, "namespace"), create(helm("site", "old", "web"))),
	when("name that Helm rejects", "invalid-name error fails", create(helm("web", "old", "Web_App"))),
	when("delete", "release-removed note uninstalled", remove(web)),
	when("delete, protected", "release-removed error fails", remove(protected(web)), diagnostic("error", releaseURN+"web", "error: it is protected")),
	when("delete, retained", "release-removed note orphaned", remove(retained(web))),
	when("delete, retained, with its Namespace", "release-removed note uninstalled", remove(retained(web)), remove(apps)),
	when("import from another namespace", "import-mismatch error fails", imported(moved, "old/web"), step("replace", web, moved, "namespace")),
	when("import under another name", "import-mismatch error fails", imported(renamed, "web"), step("replace", web, renamed, "name")),
	when("import on an old CLI", "import-mismatch error fails",
		imported(web, "old/web"), diagnostic("warning", releaseURN+"web", "warning: inputs to import do not match the existing resource")),

	when("program throws", "render-failed error fails", diagnostic("error", stackURN, "error: unhandled exception")),
	when("a failure that the finding does not explain", "namespace-changed error reinstalled; render-failed error fails",
		step("replace", web, moved, "namespace"), diagnostic("error", releaseURN+"db", "error: chart not found")),
	when("sames hidden, Namespace deleted", "unresolved-identity warning unknown", hidden, remove(apps)),
	when("sames hidden, context changed", "unresolved-identity warning unknown",
		hidden, step("update", provider("k8s", "context", "blue"), provider("k8s", "context", "green"), "context")),
	when("sames hidden, provider swapped", "unresolved-identity warning unknown",
		hidden, create(provider("other", "context", "green")), remove(provider("k8s", "context", "blue"))),

	when("sames hidden, nothing at risk", "", hidden, step("update", explicit, explicit, "values")),
	when("alias", "", step("same", web, helm("site", "old", "web"))),
	when("values change on a generated name", "", step("update", helm("web", "old", "web-0a1b2c3d"), helm("web", "old", "web-0a1b2c3d"), "values")),
	when("values change beside a secret namespace", "", step("update", web.input("namespace", secret), web.input("namespace", secret), "values")),
	when("namespace made secret", "", step("same", web, web.input("namespace", secret))),
	when("chart swapped", "", step("update", web, web.input("chart", "./charts/depot"), "chart")),
	when("default provider upgraded", "", step("same", web.on("default_4_0_0"), web)),
	when("provider renamed", "", create(blue.with("urn", providerURN+"other")), step("same", explicit, web.on("other")), remove(blue)),
	when("provider's namespace changed", "", step("update", provider("k8s", "namespace", "a"), provider("k8s", "namespace", "b"), "namespace"), same(explicit)),
	when("new credentials", "", step("update", blue, blue.input("kubeconfig", strings.ReplaceAll(kubeconfig("blue", ""), token, "next")), "kubeconfig"), same(explicit)),
	when("new secret credentials", "", step("update", provider("k8s", "kubeconfig", secret), provider("k8s", "kubeconfig", secret), "kubeconfig"), same(explicit)),
	when("another context for one server", "", step("update", blue, blue.input("context", "b"), "context"), same(explicit)),
	when("kubeconfig added beside the context", "", step("update", provider("k8s", "context", "a"), blue.input("context", "a"), "kubeconfig"), same(explicit)),
	when("default driver spelt out", "", step("update", provider("k8s"), provider("k8s", "helmReleaseSettings", `{"driver":"secret"}`)), same(explicit)),
	when("Namespace aliased", "", step("same", apps, namespace("all", "old")), same(web)),
	when("Namespace retained", "", same(web), remove(retained(apps))),
	when("Namespace of another cluster deleted", "", same(blue), same(green.with("urn", providerURN+"other")), same(explicit), remove(apps.on("other"))),
	when("one name in two clusters", "", same(provider("k8s", "kubeconfig", secret)), same(provider("other", "kubeconfig", secret)),
		same(explicit), create(helm("site", "old", "web").on("other"))),
	when("two unknown namespaces", "", create(helm("a", unknown, "web")), create(helm("b", unknown, "web"))),
	when("import without a name", "", imported(web.input("name", nil), "old/web"), step("update", web, web, "chart")),
	when("import with a retained delete", "", imported(helm("site", "old", "web"), "old/web"), remove(retained(web))),
	when("refresh first", "", step("refresh", web, nil), create(web)),
	when("only read", "", step("read", nil, web), same(helm("site", "old", "web"))),
	when("the program prints", "", diagnostic("info#err", stackURN, "error: nothing"), same(web)),
}

var (
	eks       = object{"urn": prefix + "aws:eks/cluster:Cluster::main"}
	database  = object{"urn": prefix + "aws:rds/cluster:Cluster::main"}
	dependent = func(on object) object {
		return blue.input("kubeconfig", unknown).with("dependencies", []any{on["urn"]})
	}
)

// inTheDocument are the rows that rest on what events lack.
var inTheDocument = []row{
	when("policy", "namespace-changed note reinstalled", step("replace", web, asking(moved, "namespace"), "namespace")),
	when("policy for all", "release-name-changed note reinstalled", step("replace", web, asking(renamed, "*"), "name")),
	when("policy for one of two fields", "namespace-changed error reinstalled",
		step("replace", web, asking(helm("web", "new", "shop"), "namespace"), "namespace", "name")),
	when("policy, and delete first", "namespace-changed note reinstalled",
		step("replace", goesFirst(web).owning(clusterRole, "web"), asking(moved, "namespace"), "namespace")),
	when("policy does not cover the cluster", "cluster-changed error reinstalled",
		step("replace", blue, green, "kubeconfig"), step("replace", explicit, asking(explicit, "*"), "provider")),
	when("replace with the import option still set", "namespace-changed error fails", step("replace", web, moved.with("importID", "old/web"), "namespace")),
	when("cluster replaced", "cluster-changed error reinstalled", step("replace", eks, eks), step("replace", blue, dependent(eks), "kubeconfig"), forProvider),
	when("something else replaced", "unresolved-identity warning unknown",
		step("replace", database, database), step("replace", blue, dependent(database), "kubeconfig"), forProvider),
	when("cluster replaced under a fixed clusterIdentifier", "cluster-replaced error missing", step("replace", eks, eks),
		step("update", blue.input("clusterIdentifier", "x"), dependent(eks).input("clusterIdentifier", "x"), "kubeconfig"), same(explicit)),
}

func TestDecisionTable(t *testing.T) {
	run := func(form string, write func(...object) string, rows []row) {
		for _, row := range rows {
			t.Run(form+"/"+row.name, func(t *testing.T) {
				comparison := compare(t, nodeProject(), nodeProject(), write(row.steps...))
				if got := verdicts(comparison, false); got != row.want {
					t.Errorf("got %q, want %q", got, row.want)
				}
				for _, f := range findings(comparison) {
					all := fmt.Sprint(f.Summary, f.Detail, f.Remedy, f.Before, f.After)
					if strings.Contains(all, token) || strings.Contains(all, "example.com") {
						t.Errorf("part of a kubeconfig is shown: %s", all)
					}
					if f.Remedy == "" && f.Policy == nil {
						t.Errorf("%s has no remedy", f.Rule)
					}
				}
			})
		}
	}
	run("document", document, append(inEveryForm, inTheDocument...))
	run("events", events, inEveryForm)
}

func TestEventsHideThePolicy(t *testing.T) {
	got := findings(compare(t, nodeProject(), nodeProject(), events(step("replace", web, asking(moved, "namespace"), "namespace"))))
	if len(got) != 1 || got[0].Policy != nil || !strings.Contains(got[0].Remedy, "helmguard:replace") {
		t.Errorf("got %+v, want an error that names the comment", got)
	}
}

func TestSecretIdentityStaysInside(t *testing.T) {
	old := helm("web", "hush-ns", "hush-name").input("namespace", secret, "name", secret).owning("PersistentVolumeClaim/v1", "hush-ns/hush-name-data")
	for _, write := range []func(...object) string{document, events} {
		comparison := compare(t, nodeProject(), nodeProject(), write(step("replace", old, old, "namespace"), remove(namespace("apps", "hush-ns").input("metadata", secret))))
		change := comparison.Changes[0]
		if all := fmt.Sprintf("%+v %+v %+v %+v", change.Before, change.Before.Install, change.After, change.Move); strings.Contains(all, "hush") {
			t.Errorf("a secret is shown: %s", all)
		}
		if got := strings.Join(comparison.Secrets, " "); got != "hush-name hush-ns" {
			t.Errorf("the secrets to redact are %q", got)
		}
	}
}

func TestStackFileBesideAPreview(t *testing.T) {
	with := func(config string) []string { return []string{"Pulumi.prod.yaml", "config:\n  shop:a: b\n" + config} }
	const blueContext, greenContext = "  kubernetes:context: blue\n", "  kubernetes:context: green\n"
	for _, test := range []struct {
		base, head, want string
		steps            []object
	}{
		{blueContext, greenContext, "cluster-changed error orphaned Pulumi.prod.yaml:3", []object{same(web)}},
		{blueContext, greenContext, "", []object{same(blue), same(explicit)}},
		{blueContext, greenContext, "unresolved-identity warning unknown Pulumi.prod.yaml:3", []object{hidden}},
		{blueContext, blueContext, "", []object{same(web)}},
		{"", greenContext, "unresolved-identity warning unknown Pulumi.prod.yaml:3", []object{same(web)}},
		{"", "  kubernetes:helmReleaseSettings: {driver: configmap}\n", "storage-driver-changed error fails Pulumi.prod.yaml:3", []object{step("update", web, web)}},
		{blueContext, "", "", []object{create(provider("k8s", "context", "blue")), step("same", web, explicit)}},
	} {
		if got := verdicts(compare(t, nodeProject(with(test.base)...), nodeProject(with(test.head)...), document(test.steps...)), true); got != test.want {
			t.Errorf("%q to %q: got %q, want %q", test.base, test.head, got, test.want)
		}
	}
}
