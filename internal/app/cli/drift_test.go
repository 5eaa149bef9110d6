package cli_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// helmList takes NAMESPACE/NAME, with a chart and a status after it if they are not the usual.
func helmList(releases ...string) string {
	var entries []string
	for _, text := range releases {
		words := strings.Fields(text)
		words = append(words, []string{"", "app-1.0.0", "deployed"}[len(words):]...)
		namespace, name, _ := strings.Cut(words[0], "/")
		entries = append(entries, fmt.Sprintf(`{"name":%q,"namespace":%q,"revision":"1","status":%q,"chart":%q}`, name, namespace, words[2], words[1]))
	}
	return "[" + strings.Join(entries, ",") + "]\n"
}

func (f *folder) drift(list string, args ...string) result {
	f.t.Helper()
	f.write(".git/installed", list)
	return f.command("drift", args, "--installed=.git/installed")
}

// drifts expects an exit code, and what the JSON says in short.
func (f *folder) drifts(code int, want, list string, args ...string) {
	f.t.Helper()
	got := f.drift(list, append(args, "--format=json")...)
	var document struct {
		Undeclared, Missing []struct{ Namespace, Name string }
		Moves               []struct{ From, To string }
		Unsure              []struct{ Release string }
	}
	if err := json.Unmarshal([]byte(got.stdout), &document); err != nil {
		f.t.Fatalf("exit %d without JSON: %s", got.code, got.stderr)
	}
	var parts []string
	for _, r := range document.Undeclared {
		parts = append(parts, "+"+r.Namespace+"/"+r.Name)
	}
	for _, r := range document.Missing {
		parts = append(parts, "-"+r.Namespace+"/"+r.Name)
	}
	for _, move := range document.Moves {
		parts = append(parts, move.From+">"+move.To)
	}
	for _, r := range document.Unsure {
		parts = append(parts, "?"+r.Release)
	}
	if summary := strings.Join(parts, " "); summary != want || got.code != code {
		f.t.Errorf("%.200s %v: got exit %d and %.200q, want %d and %.200q", list, args, got.code, summary, code, want)
	}
}

func TestDrift(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.drifts(0, "", helmList("shop/web"))
	f.drifts(0, "", helmList("shop/web app-1.0.0 failed", "shop/old app-1.0.0 uninstalled"))
	f.drifts(1, "-shop/web", helmList())
	f.drifts(1, "-shop/web", helmList("shop/web app-1.0.0 uninstalled"))
	f.drifts(1, "+store/web -shop/web store/web>shop/web", helmList("store/web"))
	f.drifts(1, "+shop/site -shop/web shop/site>shop/web", helmList("shop/site app-2.0.0-rc.1"))
	f.drifts(1, "+shop/site -shop/web", helmList("shop/site app-server-2.0.0"))
	f.drifts(1, "+a/web +b/web -shop/web", helmList("a/web", "b/web"))
	f.drifts(1, "+store/web store/web>shop/web", helmList("store/web", "shop/web"))
	f.drifts(0, "", helmList("shop/web", "kube-system/traefik"), "--ignore=kube-system/*")
	f.drift(helmList("shop/web")).says(t, 0, "No drift.")
}

func TestDriftNamesTheCommitThatDroppedARelease(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("add", "apps/db.yaml", helmRelease("shop", "db"), "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - db.yaml\n")
	drop := f.commit("Tidy up", "apps/kustomization.yaml", "resources:\n  - web.yaml\n")
	move := f.commit("Rename", "apps/web.yaml", helmRelease("store", "site"))
	f.commit("notes", "README.md", "text\n")
	list := helmList("shop/db", "shop/web", "store/site", "lab/by-hand other-1.0.0")
	f.drift(list).says(t, 1, "Dropped by "+drop[:10]+" (Tidy up), at apps/kustomization.yaml", "Dropped by "+move[:10]+" (Rename), at apps/web.yaml",
		"a move to store/site, and both run", "Drift: 3 not declared.")
	f.drift(list, "--format=json").says(t, 1, `"commit": "`+drop+`"`, `"droppedBy": null`)
	got := f.drift(list, "-n", "2")
	got.says(t, 1, move[:10], "-n 0 searches them all")
	got.neverSays(t, drop[:10])
	f.checkout(f.git("rev-parse", "HEAD"), 1).drift(list).says(t, 1, "shallow")
}

func TestDriftChoosesARoot(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("lab", "clusters/lab/apps.yaml", syncsApps+"  targetNamespace: lab\n")
	f.drift(helmList("shop/web")).says(t, cli.ExitFailure, "--root", "\n  lab\n  prod")
	f.drift(helmList("shop/web"), "--root=test").says(t, cli.ExitFailure, "--root test is not known")
	f.drifts(0, "", helmList("shop/web"), "--root=./clusters/prod/")
	f.drifts(0, "", helmList("shop/web", "lab/web"), "--root=clusters/prod", "--root=clusters/lab")
	f.drift(helmList("shop/web", "lab/web"), "--root=clusters/prod").says(t, 1, "another cluster or root, in lab")

	f = newFolder(t)
	f.commit("nothing", "README.md", "text\n")
	f.drift(helmList()).says(t, cli.ExitFailure, "no Helm release was seen")
}

func terraformRelease(label, arguments string) string {
	return fmt.Sprintf("resource \"helm_release\" %q {\n  chart = \"app\"\n  %s\n}\n", label, strings.ReplaceAll(arguments, "; ", "\n  "))
}

func TestDriftCallsNothingUnknownMissing(t *testing.T) {
	t.Parallel()
	const given = "provider \"helm\" {}\nvariable \"x\" {}\n"
	for _, c := range []struct {
		code             int
		want, list, text string
	}{
		{1, "-shop/web", helmList(), terraformRelease("a", `name = "web"; namespace = "shop"`)},
		{0, "?${var.x}/web", helmList(), terraformRelease("a", `name = "web"; namespace = var.x`)},
		{0, "?shop/web ?${var.x}/web", helmList("shop/web"), terraformRelease("a", `name = "web"; namespace = var.x`)},
		{1, "+shop/db ?shop/web-${var.x}", helmList("shop/db other-1.0.0"), terraformRelease("a", `name = "web-${var.x}"; namespace = "shop"`)},
		{0, "?shop/web", helmList(), terraformRelease("a", `count = var.x; name = "web"; namespace = "shop"`)},
		{0, "?shop/web", helmList(), "provider \"helm\" {\n  alias = \"b\"\n  helm_driver = \"configmap\"\n}\n" + terraformRelease("a", `provider = helm.b; name = "web"; namespace = "shop"`)},
	} {
		f := newFolder(t)
		f.commit("deploy", "main.tf", given+c.text)
		f.drifts(c.code, c.want, c.list)
	}
}

func TestDriftOfARootWithTwoClusters(t *testing.T) {
	t.Parallel()
	f, text := newFolder(t), ""
	for _, name := range []string{"east", "west"} {
		text += fmt.Sprintf("provider \"helm\" {\n  alias = %q\n  kubernetes = { config_context = %[1]q }\n}\n", name) +
			terraformRelease(name, fmt.Sprintf(`provider = helm.%s; name = %[1]q; namespace = "shop"`, name))
	}
	f.commit("deploy", "main.tf", text)
	f.drifts(0, "?shop/west", helmList("shop/east"))
	f.drift(helmList("shop/east")).says(t, 0, "--cluster: east; west")
	f.drifts(0, "", helmList("shop/east"), "--cluster=east")
	f.drifts(1, "-shop/west", helmList(), "--cluster=west")
	f.drift(helmList(), "--cluster=north").says(t, cli.ExitFailure, "\n  east\n  west")
}

func TestDriftShowsNoSecret(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.commit("deploy", "main.tf", "provider \"helm\" {}\nvariable \"x\" {\n  sensitive = true\n  default = \"marigold\"\n}\n"+terraformRelease("a", `name = var.x; namespace = "shop"`))
	for _, format := range []string{"text", "json"} {
		got := f.drift(helmList("shop/marigold", "lab/marigold"), "--format="+format)
		got.says(t, 1, "[secret]")
		got.neverSays(t, "marigold")
	}
}

func TestDriftNamesAListThatLooksCut(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	full := func(prefix string, n int) string {
		var releases []string
		for i := range n {
			releases = append(releases, fmt.Sprintf("lab/%s%03d", prefix, i))
		}
		return helmList(releases...)
	}
	f.drifts(0, "?shop/web", full("a", 256), "--ignore=lab/*")
	f.drift(full("a", 256), "--ignore=lab/*").says(t, 0, "looks cut", "256", "--max 10000")
	f.drifts(1, "-shop/web", full("z", 256), "--ignore=lab/*")
	f.drifts(1, "-shop/web", full("a", 257), "--ignore=lab/*")
}

func TestDriftInput(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	for _, text := range []string{
		"", "NAME NAMESPACE hunter2\n", "null", `{"items": ["hunter2"]}`, `["hunter2"]`, `[{"name": "hunter2", "version": "1"}]`,
		"- name: hunter2\n", "WARNING: hunter2\n[]", helmList("shop/web")[:30], "[][]",
	} {
		got := f.drift(text)
		got.says(t, cli.ExitFailure, ".git/installed is not Helm's list", "helm list --all-namespaces")
		got.neverSays(t, "hunter2")
	}
	f.run(nil, "drift").says(t, cli.ExitFailure, "helm list --all-namespaces")
	f.run(nil, "drift", "--installed=-").says(t, cli.ExitFailure, "standard input", "empty")
	f.run(nil, "drift", "--installed=nowhere").says(t, cli.ExitFailure, "nowhere")

	// PowerShell saves it so.
	wide := []byte("\xff\xfe")
	for _, unit := range utf16.Encode([]rune(helmList("shop/web") + "\r\n")) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	f.drifts(0, "", string(wide))
	f.drifts(0, "", "\uFEFF"+helmList("shop/web"))
}

func TestManualShowsRealDrift(t *testing.T) {
	t.Parallel()
	c, err := casefile.Load(projectRoot + "/examples/moved-namespace.txtar")
	if err != nil {
		t.Fatal(err)
	}
	f := &folder{t, unpack(t, c)}
	f.write(".git/installed", helmList("tools/recipes recipes-1.0.0"))
	manual := (&folder{t, projectRoot}).read("docs/drift.md")
	at := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatchIndex(manual)
	page(t, "docs/drift.md", manual[:at[2]]+run(t, f.dir, manualWidth, "drift", "--installed=.git/installed").stdout+manual[at[3]:])
}

func TestDriftLeavesArgoCDOut(t *testing.T) {
	t.Parallel()
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: redis, namespace: argocd}\nspec:\n" +
		"  destination: {name: in-cluster, namespace: data}\n  source: {repoURL: 'https://charts.example.com', chart: redis}\n"
	f := fleet(t)
	f.commit("add", "argocd/redis.yaml", application)
	f.drift(helmList("shop/web")).says(t, 0, "Argo CD leaves no Helm records", "Compared 1 declared release")
	f.drifts(0, "?data/redis", helmList("shop/web", "data/redis"))
	f.drift(helmList(), "--root=argocd/redis.yaml").says(t, 0, "Argo CD leaves no Helm records")
	f.git("rm", "--quiet", "-r", "clusters", "apps")
	f.commit("only Argo CD", "argocd/queue.yaml", strings.ReplaceAll(application, "redis", "queue"))
	f.drift(helmList()).says(t, 0, "Argo CD leaves no Helm records")
	f.drifts(1, "+lab/by-hand", helmList("lab/by-hand"))
}

func TestDriftFindsWhatHelmfileLeftRunning(t *testing.T) {
	t.Parallel()
	const state = "releases:\n  - name: redis\n    namespace: data\n    chart: acme/redis\n"
	f := fleet(t)
	f.commit("seed the cluster", "bootstrap/helmfile.yaml", strings.ReplaceAll(state, "redis", "crds"))
	f.drifts(0, "", helmList("shop/web"))
	f.git("rm", "--quiet", "-r", "clusters", "apps", "bootstrap")
	f.commit("only Helmfile", "helmfile.yaml", state)
	f.drift(helmList()).says(t, 1, "`helmfile apply` installs it")
	f.commit("move it", "helmfile.yaml", strings.Replace(state, "data", "cache", 1))
	f.drift(helmList("data/redis", "cache/redis")).says(t, 1, "move it", "helmfile.yaml:3")
}
