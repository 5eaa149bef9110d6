package check

import (
	"testing"

	"github.com/helmguard/helmguard/release"
)

func TestRootsAreRelatedByEvidence(t *testing.T) {
	current := release.Unknown("current context")
	tf := func(root string, cluster release.Value) site { return site{release.Terraform, root, cluster} }
	at := func(root, context string) site { return tf(root, release.Known(context)) }
	flux := func(root string) site { return site{release.Flux, root, release.Known(root)} }
	matcher := clusterMatcher{fluxPaths: map[string][]string{
		"bootstrap": {"clusters/edge"}, "fleet": {"clusters/edge", "clusters/prod"}, "elsewhere": {"clusters/lab"},
	}}
	for _, name := range []string{"prod", "staging", "edge", "default"} {
		matcher.roots = append(matcher.roots, release.Root{Tool: release.Flux, Name: name, Path: "clusters/" + name})
	}
	for name, test := range map[string]struct {
		a, b site
		want release.Relation
	}{
		"the context is the root's name":      {at("infra", "prod"), flux("prod"), release.Same},
		"an EKS context":                      {at("infra", "arn:aws:eks:eu-west-1:1:cluster/prod"), flux("prod"), release.Same},
		"a GKE context":                       {at("infra", "gke_acme_europe-west1_edge"), flux("edge"), release.Same},
		"the context is another root's name":  {at("infra", "edge"), flux("prod"), release.Different},
		"a name that any cluster has":         {at("infra", "default"), flux("default"), release.Unresolved},
		"the name, in another stage's folder": {at("envs/dev", "prod"), flux("prod"), release.Unresolved},
		"a bootstrap's path":                  {tf("bootstrap", current), flux("edge"), release.Same},
		"a bootstrap of another path":         {tf("bootstrap", current), flux("prod"), release.Different},
		"a bootstrap of no root":              {tf("elsewhere", current), flux("prod"), release.Different},
		"one of two bootstraps":               {tf("fleet", current), flux("prod"), release.Unresolved},
		"a folder named like the root":        {tf("envs/production", current), flux("prod"), release.Unresolved},
		"a folder named like another root":    {tf("envs/edge", current), flux("prod"), release.Different},
		"a folder of another stage":           {tf("envs/dev", current), flux("prod"), release.Different},
		"no evidence":                         {tf("infra", current), flux("prod"), release.Unresolved},
		"one context":                         {at("base", "blue"), at("apps", "blue"), release.Same},
		"one context in two tools":            {at("base", "blue"), site{release.Pulumi, "apps/main", release.Known("blue")}, release.Same},
		"two contexts":                        {at("base", "blue"), at("apps", "green"), release.Different},
		"a context and a host":                {at("base", "blue"), at("apps", "k8s.example.com"), release.Unresolved},
		"one name in two stages":              {at("dev/base", "main"), at("prod/apps", "main"), release.Unresolved},
		"a local address":                     {at("base", "127.0.0.1:6443"), at("apps", "127.0.0.1:6443"), release.Unresolved},
		"one kubeconfig":                      {at("base", "~/.kube/config"), at("apps", "~/.kube/config"), release.Unresolved},
		"the current context":                 {tf("base", current), tf("apps", current), release.Unresolved},
		"the current context in two stages":   {tf("dev/base", current), tf("prod/apps", current), release.Different},
		"two environments of a folder":        {tf("infra (eu.tfvars)", current), tf("infra (us.tfvars)", current), release.Different},
		"other text around one unknown":       {tf("base", release.Join(current, release.Known("-a"))), tf("apps", current), release.Different},
	} {
		if got, back := matcher.relate(test.a, test.b), matcher.relate(test.b, test.a); got != test.want || back != test.want {
			t.Errorf("%s: got %v and %v, want %v", name, got, back, test.want)
		}
	}
}
