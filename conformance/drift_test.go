//go:build conformance

package conformance

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

// TestDrift reads what the real helm lists of a real API server.
func TestDrift(t *testing.T) {
	s := &site{cluster: startCluster(t, "drift"), dir: t.TempDir(), home: t.TempDir()}
	writeFiles(t, s.dir, map[string]string{"chart/Chart.yaml": "apiVersion: v2\nname: web-app\nversion: 1.0.0-rc.1\n"})
	helm := s.tool("helm")
	install := func(namespace, name string) {
		helm.mustRun(t, "install", name, "./chart", "--namespace", namespace, "--create-namespace", "--skip-schema-validation")
	}
	declaring := func(namespace string) map[string][]byte {
		return map[string][]byte{"main.tf": fmt.Appendf(nil, "provider \"helm\" {}\nresource \"helm_release\" \"web\" {\n  name = \"web\"\n  namespace = %q\n  chart = \"web-app\"\n}\n", namespace)}
	}
	repository := t.TempDir()
	must(t, (&casefile.Case{Base: declaring("shop"), Head: declaring("store")}).Unpack(repository))
	expect := func(listArgs string, code int, texts ...string) {
		t.Helper()
		var out bytes.Buffer
		got := cli.Run(t.Context(), cli.Process{
			Args: []string{"drift", "--installed=-", "--ignore=bulk/*"}, Env: casefile.Env(), Dir: repository,
			Stdin: strings.NewReader(helm.mustRun(t, strings.Fields("list "+listArgs)...)), Stdout: &out, Stderr: &out,
		})
		for _, text := range texts {
			if got != code || !strings.Contains(out.String(), text) {
				t.Errorf("helm list %s: want exit %d and %q, got exit %d:\n%s", listArgs, code, text, got, &out)
			}
		}
	}
	const asJSON = "--all-namespaces --output json"

	expect(asJSON, 1, "Drift: 1 not running.")
	install("shop", "web")
	expect(asJSON, 1, "shop/web  (web-app-1.0.0-rc.1, deployed)", "Dropped by ", "a move to store/web, which does not run")
	install("store", "web")
	expect(asJSON, 1, "a move to store/web, and both run")
	helm.mustRun(t, "uninstall", "web", "--namespace", "shop", "--keep-history")
	expect(asJSON, 0, "No drift.")
	for _, other := range []string{"--all-namespaces", "--all-namespaces --output yaml", asJSON + " --short"} {
		expect(other, 2, "helm list --all-namespaces")
	}

	// Helm reads a record that is not packed too, and so many installs would take minutes.
	records := `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "bulk"}}`
	for i := range 300 {
		record := fmt.Appendf(nil, `{"name": "a%03d", "namespace": "bulk", "version": 1, "info": {"status": "deployed"}, "chart": {"metadata": {"name": "a", "version": "1.0.0"}}}`, i)
		records += fmt.Sprintf(`{"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "stringData": {"release": %q},
"metadata": {"name": "sh.helm.release.v1.a%03d.v1", "namespace": "bulk", "labels": {"owner": "helm"}}}`, base64.StdEncoding.EncodeToString(record), i)
	}
	s.kubectl(t, records, "create")
	expect(asJSON, 0, "looks cut", "the list may be cut before it")
	expect(asJSON+" --max 10000", 0, "with 301 running: 1 in common")
}
