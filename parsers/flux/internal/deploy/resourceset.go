package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/parsers/flux/internal/resourceset"
	"github.com/helmguard/helmguard/release"
)

const providerID = "id of provider "

// IsProviderID reports whether an unknown expression is the id of a ResourceSetInputProvider.
func IsProviderID(expression string) bool { return strings.HasPrefix(expression, providerID) }

// render gives the objects of a ResourceSet whose inputs are in the repository.
func (c *Cluster) render(applier *Applier) *applyResult {
	set := applier.Object
	providers := []resourceset.Provider{set.asProvider(applier.Spec.Items("inputs"))}
	key := applyKey{object: set.Object, vars: set.Ref.Namespace}
	applier.Variables, applier.Partial = c.providersOf(applier)
	for _, provider := range applier.Variables {
		if provider.Node.Text("spec", "type") != "Static" {
			applier.Partial = true
			continue
		}
		// The id is a checksum of the provider's UID.
		id := yamlnode.String(token.Of(providerID + provider.Ref.String()))
		input := provider.Node.Get("spec", "defaultValues").With(id, "id")
		providers, key.vars = append(providers, provider.asProvider([]yamlnode.Node{input})), key.vars+input.Flow()
	}
	if applier.Partial && (len(providers) == 1 && len(providers[0].Inputs) == 0 || applier.Spec.Text("inputStrategy", "name") == "Permute") {
		applier.Unreadable = "its inputs are known only in the cluster"
		return nil
	}
	key.vars += fmt.Sprint(applier.Partial)
	return c.Repository.evaluator.results.Get(key, func() *applyResult { return renderSet(applier, providers) })
}

func (p *AppliedObject) asProvider(inputs []yamlnode.Node) resourceset.Provider {
	provider := resourceset.Provider{Meta: p.Meta, Inputs: inputs}
	provider.Namespace = p.Ref.Namespace
	return provider
}

// providersOf mirrors getInputs of flux-operator v0.58. Missing is set if the repository has none for a name or a selector.
func (c *Cluster) providersOf(applier *Applier) (providers []*AppliedObject, missing bool) {
	all := c.lookupAll(kinds.InputProvider, applier.ID)
	for _, from := range applier.Spec.Items("inputsFrom") {
		picked := slices.DeleteFunc(slices.Clone(all), func(provider *AppliedObject) bool {
			return provider.Name != from.Text("name") && !provider.isSelectedBy(from.Get("selector"))
		})
		providers, missing = append(providers, picked...), missing || len(picked) == 0
	}
	slices.SortFunc(providers, func(a, b *AppliedObject) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(providers), missing
}

// isSelectedBy evaluates a label selector. Kubernetes' own package for that would link its logger.
func (p *AppliedObject) isSelectedBy(selector yamlnode.Node) bool {
	for key, wanted := range selector.Get("matchLabels").Entries() {
		if label := p.metadata("labels", key); !label.Exists() || label.Text() != wanted.Text() {
			return false
		}
	}
	return selector.IsMapping() && !slices.ContainsFunc(selector.Items("matchExpressions"), func(expression yamlnode.Node) bool {
		label := p.metadata("labels", expression.Text("key"))
		listed := label.Exists() && slices.Contains(expression.Texts("values"), label.Text())
		return !map[string]bool{"In": listed, "NotIn": !listed, "Exists": label.Exists(), "DoesNotExist": !label.Exists()}[expression.Text("operator")]
	})
}

func renderSet(applier *Applier, providers []resourceset.Provider) *applyResult {
	rendered, err := resourceset.Render(applier.Spec, providers)
	if err != nil {
		failure := source.NewError(release.Location{Path: applier.Object.Path}, err)
		failure.Unreadable = errors.Is(err, resourceset.ErrUnsupported)
		return &applyResult{err: failure}
	}
	result := &applyResult{}
	if applier.Partial {
		result.gaps = []release.Gap{{Path: applier.Object.Path, Reason: fmt.Sprintf("some inputs of %s are known only in the cluster", applier)}}
	}
	for _, one := range rendered {
		object := &kustomize.Object{Node: one, Meta: manifest.MetaOf(one), Doc: applier.Object.Doc, Path: applier.Object.Path, Inclusion: applier.Object.Inclusion}
		result.add(object, nil, nil, false)
	}
	return result
}
