package deploy

import (
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/discover"
)

// The kinds of owners.
const (
	Application    = "Application"
	ApplicationSet = "ApplicationSet"
)

var profile = &kustomize.Profile{
	Tool: "Argo CD", Command: "kustomize build --enable-helm", RunsCommand: true,
	Kinds: []kustomize.Kind{
		{API: discover.Group, Kind: Application, Own: true},
		{API: discover.Group, Kind: ApplicationSet, Own: true},
		{API: "v1", Kind: "Secret"},
		{API: "v1", Kind: kube.Namespace},
		{API: "v1", Kind: kube.Claim},
	},
}

func isOwner(meta manifest.Meta) bool { return profile.KindOf(meta).Own }

func secretType(meta manifest.Meta, node yamlnode.Node) string {
	if !meta.IsCore("Secret") {
		return ""
	}
	return node.Text("metadata", "labels", discover.SecretType)
}

// leadsFurther reports whether an object decides what else is deployed.
func leadsFurther(object *kustomize.Object) bool {
	return isOwner(object.Meta) || secretType(object.Meta, object.Node) == "cluster"
}

// configuresArgoCD reports whether objects of a kind only say what Argo CD deploys, and where.
func configuresArgoCD(kind string) bool {
	return kind == Application || kind == ApplicationSet || kind == "AppProject" || kind == kube.Namespace
}
