package report_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func helmRelease(cluster, namespace, name string) *release.Release {
	return &release.Release{
		Identity: release.Identity{
			Cluster: release.Known(cluster), Namespace: release.Known(namespace),
			Name: release.Known(name), StorageNamespace: release.Known(namespace),
		},
		Tool: release.Flux, Root: cluster, Owner: "HelmRelease/" + namespace + "/" + name, Chart: release.Known(name),
		Declared: release.Location{Path: "apps/" + name + "/release.yaml", Line: 4, Column: 9},
		Via:      []string{"flux-system", "apps"},
	}
}

func move(cluster, from, to, name string) release.Finding {
	after := helmRelease(cluster, to, name)
	return release.Finding{
		Rule: "namespace-changed", Severity: release.Error, Outcome: release.Reinstalled, Tool: release.Flux,
		Owner: after.Owner, Before: helmRelease(cluster, from, name), After: after, PairedBy: "object name",
		Changed:  release.Namespace | release.StorageNamespace | release.Owner,
		Location: release.Location{Path: "apps/kustomization.yaml", Line: 3, Column: 12, EndColumn: 12 + len(to)},
		Excerpt:  "namespace: " + to,
		Summary:  "Release " + from + "/" + name + " moves to namespace " + to + ".",
		Detail:   "Flux prunes the old HelmRelease, which uninstalls the release, and installs a new one.",
		Remedy:   "Restore the line.",
		Pattern:  from + "/" + name, Fingerprint: "f-" + cluster + "-" + name,
	}
}

func rename() release.Finding {
	before, after := helmRelease("east", "shop", "db"), helmRelease("east", "shop", "postgres")
	before.Owner = after.Owner
	return release.Finding{
		Rule: "release-name-changed", Severity: release.Error, Outcome: release.Reinstalled, Tool: release.Flux,
		Owner: after.Owner, Before: before, After: after, PairedBy: "same object", Changed: release.Name,
		Location: release.Location{Path: "apps/my shop/db.yaml", Line: 9, Column: 16, EndColumn: 24},
		Excerpt:  "  releaseName: postgres # <new> & better",
		Related:  []release.Related{{Location: release.Location{Path: "apps/shop/web.yaml", Line: 12, Column: 7}, Label: "dependsOn names the old object"}},
		Summary:  "Release shop/db is renamed to postgres.",
		Detail:   "helm-controller uninstalls the old release and installs a new one.",
		Remedy:   "Set `releaseName: db`.",
		Fixes: []release.Fix{{Description: "pin releaseName to db", Edits: []release.Edit{
			{Path: "apps/my shop/db.yaml", Line: 9, Remove: 1, Insert: []string{"  releaseName: db"}},
		}}},
		AtStake: &release.Stake{
			Summary: "deletes PVC data (20Gi)", Known: "deletes PVC data (20Gi)",
			Objects: []release.Object{{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data", Size: "20Gi", Fate: release.Deleted}},
		},
		ToKeepData: []string{"annotate the PVC", "have `existingClaim` name it"},
		Pattern:    "shop/db", Fingerprint: "f-db",
	}
}

func sample() *report.Report {
	broken := release.Finding{
		Rule: "render-failed", Severity: release.Error, Outcome: release.Fails, Tool: release.Flux, Owner: "Kustomization/flux-system/infra",
		Location: release.Location{Path: "infra/kustomization.yaml"},
		Summary:  "infra no longer builds: cache.yaml does not exist.", Remedy: "Add the file, or take it off the list.", Fingerprint: "f-infra",
	}
	before, after := helmRelease("", "", "queue"), helmRelease("", "", "queue")
	before.Owner, after.Owner = "helm_release.queue", "helm_release.queue"
	before.Namespace, after.Namespace = release.Unknown("var.namespace"), release.Secret(release.Known("hunter2"))
	before.StorageNamespace, after.StorageNamespace = before.Namespace, after.Namespace
	before.Via, after.Via = nil, nil
	unresolved := release.Finding{
		Rule: "unresolved-identity", Severity: release.Warning, Outcome: release.UnknownOutcome, Tool: release.Terraform,
		Owner: after.Owner, Before: before, After: after, Changed: release.Namespace | release.StorageNamespace,
		Location: release.Location{Path: "tf/old.tf", Line: 7, InBase: true},
		Summary:  "The namespace of helm_release.queue may change.", Remedy: "Pass a plan with --terraform-plan.",
		Pattern: after.Owner, Fingerprint: "f-queue",
	}
	intended := move("east", "lab", "sandbox", "demo")
	intended.Severity, intended.Location.Path = release.Note, "lab/kustomization.yaml"
	intended.Policy = &release.Policy{Kind: release.Acknowledgement, Source: "lab/kustomization.yaml:2", Pattern: "lab/demo", Reason: "holds no data"}
	return &report.Report{
		Base: "9fceb02d0ae598e95dc970b74767f19372d61af8", Head: report.WorkTree,
		Findings: []release.Finding{
			move("east", "monitoring", "telemetry", "charts-ui"), move("west", "monitoring", "telemetry", "charts-ui"),
			move("east", "monitoring", "telemetry", "pinger"), rename(), broken, unresolved, intended,
		},
		Next: report.Next{Accept: "helmguard accept", Fix: "helmguard fix", List: "helmguard list"},
		Coverage: report.Coverage{
			ChangedFiles: 6, Releases: &release.Counts{Base: 68, Head: 67},
			Roots: []release.Root{
				{Tool: release.Flux, Name: "east", Path: "clusters/east", FoundBy: "applies itself"},
				{Tool: release.Flux, Name: "west", Path: "clusters/west", FoundBy: "configured"},
			},
			Gaps: []release.Gap{{Path: "infra/crds/kustomization.yaml", Reason: "a remote base is not fetched"}},
		},
	}
}

func render(t *testing.T, format report.Format, r *report.Report, opts report.Options) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("the output differs; -update accepts it:\n%s", udiff.Unified(file, "got", string(want), got))
	}
}

func TestGolden(t *testing.T) {
	rule := rules.Rule{ID: "namespace-changed", Default: release.Error, Title: "A namespace changes.", Help: "Helm cannot move a release.\n\n**What to do.** Restore the line.\n"}
	for _, format := range report.Formats() {
		t.Run(string(format), func(t *testing.T) {
			golden(t, string(format), render(t, format, sample(), report.Options{Version: "v1.2.3", Rules: []rules.Rule{rule}}))
		})
	}
	golden(t, "text-color", render(t, report.Text, sample(), report.Options{Color: true}))
}

func TestInventoryGolden(t *testing.T) {
	r := sample()
	sql := helmRelease("west", "店", "db")
	sql.StorageDriver = release.Known("sql")
	inv := &release.Inventory{
		Releases: []release.Release{*r.Findings[0].After, *sql, *r.Findings[5].Before, *r.Findings[5].After},
		Roots:    r.Coverage.Roots, Gaps: r.Coverage.Gaps,
		Unreached: []release.Gap{{Path: "attic/wiki.yaml", Reason: "no kustomization lists it"}},
	}
	for _, format := range []report.Format{report.Text, report.JSON} {
		var out strings.Builder
		if err := report.WriteInventory(&out, format, inv, report.Options{}); err != nil {
			t.Fatal(err)
		}
		golden(t, "list-"+string(format), out.String())
	}
}
