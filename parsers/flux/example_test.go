package flux_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// Any two file systems can be compared, such as two checkouts through os.DirFS.
func Example() {
	tree := func(namespace string) fstest.MapFS {
		return fstest.MapFS{
			"apps/kustomization.yaml": {Data: []byte("namespace: " + namespace + "\nresources: [web.yaml]\n")},
			"apps/web.yaml": {Data: []byte(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chartRef: {kind: OCIRepository, name: web}
`)},
		}
	}
	var parser flux.Parser
	comparison, err := parser.Compare(release.Trees{Base: tree("shop"), Head: tree("store")}, flux.Options{}, flux.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range comparison.Changes {
		if finding, ok := (rules.Settings{}).Judge(&change); ok {
			fmt.Println(finding.Location, finding.Rule, finding.Outcome)
			fmt.Println(finding.Summary)
		}
	}
	// Output:
	// apps/kustomization.yaml:1 namespace-changed reinstalled
	// Release shop/web moves from namespace shop to store.
}
