package deploy

import (
	"cmp"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
)

// generate returns the Applications of a set.
func (r *Root) generate(set *Owner) *Output {
	repo, out := r.Repository, &Output{}
	var unread []place
	result := appset.Generate(set.Spec(), appset.Inputs{
		Tree: repo.Tree, Files: &repo.Builder.Files, Clusters: r.clusters,
		Repository: func(generator yamlnode.Node) (string, bool) {
			at := repo.locate(out, set, "generator", generator.Text("repoURL"), generator.Text("revision"), func() bool {
				return len(appset.Matches(repo.Tree, ".", generator)) > 0
			})
			if at.top == "" {
				unread = append(unread, at)
			}
			return at.top, at.top != ""
		},
	})
	r.usesClusters = r.usesClusters || result.UsesClusters
	if result.Err != nil {
		err := *result.Err
		if err.At.Path == "" {
			err.At = set.Location()
		}
		out.Err, out.Files = &err, []string{err.At.Path}
	}
	line := set.Location("spec", "template", "metadata", "name").Line
	for _, generated := range result.Applications {
		meta := manifest.Meta{APIVersion: discover.Group + "/v1alpha1", Kind: Application, Namespace: set.Namespace, Name: generated.Node.Text("metadata", "name")}
		out.Objects = append(out.Objects, &kustomize.Object{Meta: meta, Node: generated.Node, Path: set.Object.Path, Line: line})
		out.Files = append(out.Files, generated.Files...)
	}
	out.generated, out.Key = result.Applications, set.Spec().Flow()
	for _, unknown := range result.Unknown {
		part := unreadOfSet(set, unknown)
		if unknown.Key == "git" && unread != nil {
			part.Reason, part.Fetchable, part.Err = unread[0].reason(), true, unread[0].content.Failure()
		}
		out.Unread = append(out.Unread, part)
	}
	return out
}

func unreadOfSet(set *Owner, unknown appset.Unknown) Unread {
	reasons := map[string]string{
		"clusters":      "the Secrets of its clusters are not in the repository",
		"files":         manifest.Encrypted,
		"selector":      "it tests a parameter that is not known",
		"templatePatch": "it depends on a parameter that is not known",
	}
	name := "the " + unknown.Key + " generator"
	if unknown.Key == "selector" || unknown.Key == "templatePatch" {
		name = "the " + unknown.Key
	}
	return Unread{
		Name: name + " of " + set.String(), Version: unknown.Text, Selects: true,
		Reason: cmp.Or(reasons[unknown.Key], "only the controller knows its parameters"),
	}
}
