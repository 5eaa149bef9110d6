package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
)

func TestNothingOutsideTheTreeIsRead(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "outside.yaml")
	if err := os.WriteFile(outside, []byte(helmRelease("private", "leak")), 0o600); err != nil {
		t.Fatal(err)
	}
	f := fleet(t)
	relative, _ := filepath.Rel(filepath.Join(f.dir, "apps"), outside)
	if err := os.Symlink(outside, filepath.Join(f.dir, "apps/link.yaml")); err != nil {
		t.Skip(err)
	}
	for _, reference := range []string{outside, filepath.ToSlash(relative), "link.yaml"} {
		f.write("apps/kustomization.yaml", "resources:\n  - web.yaml\n  - "+reference+"\n")
		f.finds("render-failed warning fails apps/kustomization.yaml:3")
		if listed := f.run(nil, "list").stdout; strings.Contains(listed, "leak") {
			t.Errorf("%s is read:\n%s", reference, listed)
		}
	}
}

func TestNoConnectionIsOpened(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	plugin := func(list, kind, field string) string {
		return list + ":\n  - |\n    apiVersion: builtin\n    kind: " + kind + "\n    metadata: {name: any}\n    " + field
	}
	f := fleet(t)
	f.write("apps/web.yaml", helmRelease("store", "web"))
	for _, field := range []string{
		"  - URL", "  - URL.git//base?ref=main", "components: [URL]", "bases: [URL]", "crds: [URL]", "configurations: [URL]",
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "patchesJson6902: [{path: URL, target: {name: web}}]",
		"replacements: [{path: URL}]", "transformers: [URL]", "generators: [URL]", "validators: [URL]",
		"configMapGenerator: [{name: a, files: [URL, key=URL], envs: [URL]}]", "secretGenerator: [{name: a, env: URL}]",
		plugin("transformers", "PatchTransformer", "path: URL"), plugin("transformers", "PatchTransformer", "PATH: URL"),
		plugin("transformers", "PatchStrategicMergeTransformer", "paths: [URL]"),
		plugin("transformers", "ReplacementTransformer", "replacements: [{path: URL}]"),
		plugin("generators", "ConfigMapGenerator", "files: [key=URL]"),
	} {
		url := strings.Replace(server.URL, "//", "//user:hunter2@", 1) + "/content"
		f.write("apps/kustomization.yaml", "openapi: {path: "+url+"}\nresources:\n  - web.yaml\n"+strings.ReplaceAll(field, "URL", url)+"\n")
		got := f.run(nil, "check")
		if !strings.Contains(got.stdout, "namespace-changed") || !strings.Contains(got.stdout, "not fetched") || strings.Contains(got.stdout, "hunter2") {
			t.Errorf("%s gives:\n%s%s", field, got.stdout, got.stderr)
		}
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("the server got %d requests", n)
	}
}

func TestNothingIsRun(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	mark := filepath.Join(t.TempDir(), "ran")
	script := filepath.Join(f.dir, "apps/run.sh")
	if err := os.WriteFile(script, []byte("#!/bin/sh\ntouch "+mark+"\ncat\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	f.commit("attributes", ".gitattributes", "*.yaml filter=hostile\n")
	f.git("config", "filter.hostile.clean", script)
	f.git("config", "core.fsmonitor", script)
	f.write("apps/kustomization.yaml", "resources:\n  - web.yaml\ngenerators:\n  - plugin.yaml\n")
	f.write("apps/plugin.yaml", "apiVersion: example.com/v1\nkind: Hostile\nmetadata:\n  name: any\n  annotations:\n    config.kubernetes.io/function: |\n      exec: {path: ./run.sh}\n")
	f.finds("render-failed warning fails apps/kustomization.yaml:4")
	for _, args := range [][]string{{"check", "--base=--output=" + mark}, {"check", "--head=--output=" + mark}, {"history", "--", "--output=" + mark}} {
		f.run(nil, args...).says(t, cli.ExitFailure, "is not a")
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("something from the repository or the command line was run")
	}
}

func TestLimitsOfAManifest(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	for _, text := range []string{
		"values: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"values: [" + strings.Repeat("a,", 3_000_000) + "a]",
		"# " + strings.Repeat("x", 33<<20),
	} {
		f.write("apps/web.yaml", helmRelease("shop", "web")+text+"\n")
		f.run(nil, "check").says(t, cli.ExitFindings, "render-failed", "apps/web.yaml", "limit")
	}
}

func TestLimitOfRepeatedKustomizations(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	const depth = 40
	for level := range depth + 1 {
		below := fmt.Sprintf("../a%d, ../b%[1]d", level+1)
		if level == depth {
			below = ""
		}
		f.write(fmt.Sprintf("a%d/kustomization.yaml", level), "resources: ["+below+"]\n")
		f.write(fmt.Sprintf("b%d/kustomization.yaml", level), "resources: ["+below+"]\n")
	}
	f.write("apps/kustomization.yaml", "resources: [web.yaml, ../a0]\n")
	f.run(nil, "check").says(t, cli.ExitFindings, "render-failed", "more often than the limit")
}

func TestDryRunShowsNoNeighbourOfASecret(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	secret := "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\nstringData: {a: hunter2}\n---\n"
	f.commit("secret", "apps/web.yaml", secret+"metadata: {name: web, namespace: shop}\n"+strings.Replace(helmRelease("", ""), "metadata:\n  name: \n  namespace: \n", "", 1))
	f.write("apps/web.yaml", strings.Replace(f.read("apps/web.yaml"), "web, namespace: shop", "web, namespace: store", 1))
	diff := f.run(nil, "accept", "--dry-run").stdout
	if strings.Contains(diff, "hunter2") {
		t.Errorf("the diff shows the secret:\n%s", diff)
	}
	f.write("change.diff", diff)
	f.git("apply", "--unidiff-zero", "change.diff")
	f.finds("namespace-changed note reinstalled apps/web.yaml:8")
}
