//go:build conformance

package conformance

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/testkit/fluxsample"
	"github.com/helmguard/helmguard/parsers/flux"
)

// TestFluxIdentities compares our releases with those that flux renders, for
// generated repositories and for random edits of them. Where flux fails, we must too.
func TestFluxIdentities(t *testing.T) {
	failures := 0
	for seed := uint64(1); seed <= 8; seed++ {
		sample := fluxsample.Sample{Seed: seed, Apps: 12}.Files()
		random := rand.New(rand.NewPCG(seed, 2))
		files, edit := sample, "unedited"
		for range 6 {
			dir := t.TempDir()
			for name, data := range files {
				writeFiles(t, dir, map[string]string{name: string(data)})
			}
			inventory := new(flux.Parser).List(os.DirFS(dir), flux.Options{})
			var ours []string
			for _, r := range inventory.Releases {
				ours = append(ours, fmt.Sprintf("%s in %s", r.Identity, r.StorageNamespace))
			}
			slices.Sort(ours)
			switch theirs, err := renderedIdentities(dir); {
			case err != nil && len(inventory.Gaps) == 0:
				t.Errorf("seed %d, %s: only flux fails: %v", seed, edit, err)
			case err != nil:
				failures++
			case !slices.Equal(ours, theirs) || edit == "unedited" && len(ours) == 0:
				t.Errorf("seed %d, %s:\nhelmguard: %q %v\nflux: %q", seed, edit, ours, inventory.Gaps, theirs)
			}
			files, edit = mutateApp(sample, random)
		}
	}
	if failures == 0 {
		t.Error("no edit broke a build, so failures were not compared")
	}
}

// mutateApp edits the content of an app. The flux program follows Kustomizations
// by looser rules than the controller does, so those are left as they are.
func mutateApp(sample map[string][]byte, random *rand.Rand) (map[string][]byte, string) {
	for {
		files, edit := fluxsample.Mutate(sample, random)
		if inApp, _ := filepath.Match("* apps/*/*/app/*", edit); inApp {
			return files, edit
		}
	}
}

func renderedIdentities(dir string) ([]string, error) {
	command := exec.Command("flux", "build", "kustomization", "apps", "--dry-run", "--recursive", "--path", "apps",
		"--kustomization-file", fluxsample.Root+"/apps.yaml", "--local-sources", "GitRepository/flux-system/flux-system=.")
	var stderr bytes.Buffer
	command.Dir, command.Stderr, command.Env = dir, &stderr, append(os.Environ(), "KUBECONFIG="+os.DevNull)
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	var identities []string
	for decoder := yaml.NewDecoder(bytes.NewReader(out)); ; {
		var object renderedRelease
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			break
		}
		if object.Kind == "HelmRelease" && object.APIVersion == "helm.toolkit.fluxcd.io/v2" {
			identities = append(identities, object.identity())
		}
	}
	slices.Sort(identities)
	return identities, nil
}

type renderedRelease struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name, Namespace string }
	Spec       struct {
		ReleaseName      string `yaml:"releaseName"`
		TargetNamespace  string `yaml:"targetNamespace"`
		StorageNamespace string `yaml:"storageNamespace"`
	}
}

// identity applies helm-controller's defaults, apart from the parser's own code for them.
func (h renderedRelease) identity() string {
	name := h.Metadata.Name
	if h.Spec.TargetNamespace != "" {
		name = h.Spec.TargetNamespace + "-" + name
	}
	if len(name) > 53 {
		name = name[:40] + "-" + fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:12]
	}
	return fmt.Sprintf("%s/%s in %s", cmp.Or(h.Spec.TargetNamespace, h.Metadata.Namespace),
		cmp.Or(h.Spec.ReleaseName, name), cmp.Or(h.Spec.StorageNamespace, h.Metadata.Namespace))
}
