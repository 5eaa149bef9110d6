//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/recipe"
)

// site is a repository that is deployed to a shared cluster. Its files say shop
// wherever a name must be its own, and pvc-1234 for its volume.
type site struct {
	*cluster
	name, dir, home string
	names           *strings.Replacer
	deployed        recipe.Files
	// start is the data of the first commit.
	start holdings
}

var sites atomic.Int32

// newSite deploys a first commit, and gives its claim a volume.
func newSite(t *testing.T, c *cluster, files recipe.Files) *site {
	t.Helper()
	s := &site{cluster: c, name: fmt.Sprintf("shop%03d", sites.Add(1)), dir: t.TempDir(), home: t.TempDir()}
	s.names = strings.NewReplacer("shop", s.name, "pvc-1234", s.name)
	s.kubectl(t, s.names.Replace(`
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop-new"}}`), "create")
	must(t, s.deploy(t, files))
	s.provision(t)
	if s.start = s.holdings(t); !s.start.mounted {
		t.Fatal("no workload of the first commit mounts the volume")
	}
	return s
}

func (s *site) own(files recipe.Files) recipe.Files {
	owned := recipe.Files{}
	for name, data := range files {
		owned[name] = []byte(s.names.Replace(string(data)))
	}
	return owned
}

// judge returns helmguard's verdict on a merge.
func judge(t *testing.T, base, head recipe.Files) verdict {
	t.Helper()
	repository := t.TempDir()
	must(t, (&casefile.Case{Base: base, Head: head}).Unpack(repository))
	return verdictOn(t, repository)
}

// deploy applies a commit with the tool that it is written for.
func (s *site) deploy(t *testing.T, files recipe.Files) error {
	t.Helper()
	from, to := s.deployed, s.own(files)
	for name := range from {
		must(t, os.Remove(filepath.Join(s.dir, name)))
	}
	writeFiles(t, s.dir, to)
	if s.deployed = to; to["infra/main.tf"] == nil {
		return s.reconcile(t, from, to)
	}
	terraform := s.tool("terraform")
	terraform.dir = filepath.Join(s.dir, "infra")
	if from == nil {
		writeFiles(t, terraform.dir, map[string]string{"settings.tf": settings(requirement("helm", "~> 3.1"), requirement("kubernetes", "~> 3.1"))})
		terraform.init(t)
	}
	_, err := terraform.run(t, "apply", "-auto-approve")
	return err
}

func (s *site) tool(program string) workspace {
	return workspace{program: program, dir: s.dir, home: s.home, env: []string{"KUBECONFIG=" + s.kubeconfig, "KUBE_CONFIG_PATH=" + s.kubeconfig}}
}

func (s *site) kubectl(t *testing.T, manifest string, args ...string) {
	t.Helper()
	kubectl := s.tool("kubectl")
	kubectl.stdin = manifest
	kubectl.mustRun(t, append(args, "--filename=-")...)
}
