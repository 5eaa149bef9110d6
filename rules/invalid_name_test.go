package rules_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// sampleNames are of every length around the limits, and mostly close to valid.
func sampleNames() []string {
	var names []string
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"-", "-", ".", ".", "..", ".-", "A", "_", " ", "\n", "/", "é", "0", "9"}
	for length := 1; length <= 70; length++ {
		for range 100 {
			parts := strings.Split(strings.Repeat("a", length), "")
			for range random.IntN(3) {
				parts[[]int{0, length - 1, random.IntN(length)}[random.IntN(3)]] = odd[random.IntN(len(odd))]
			}
			names = append(names, strings.Join(parts, ""))
		}
	}
	return names
}

func TestNamesAgreeWithHelmAndKubernetes(t *testing.T) {
	rejects := func(id release.Identity) bool {
		f, _ := rules.Settings{}.Judge(&release.Change{After: &release.Release{Identity: id}})
		return f.Rule == "invalid-name"
	}
	for _, name := range sampleNames() {
		if got, err := rejects(release.Identity{Name: release.Known(name)}), chartutil.ValidateReleaseName(name); got != (err != nil) {
			t.Errorf("the release name %q is rejected: %t, and Helm says %v", name, got, err)
		}
		if got, errs := rejects(release.Identity{Namespace: release.Known(name)}), validation.IsDNS1123Label(name); got != (len(errs) > 0) {
			t.Errorf("the namespace %q is rejected: %t, and Kubernetes says %v", name, got, errs)
		}
	}
}
