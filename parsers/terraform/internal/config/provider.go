package config

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// noteSource records the source of an entry of required_providers.
func (m *Module) noteSource(local string, requirement *hclsyntax.Attribute) {
	if object, ok := requirement.Expr.(*hclsyntax.ObjectConsExpr); ok {
		if source, ok := Literal(Item(object, "source")); ok {
			if m.sources == nil {
				m.sources = map[string]string{}
			}
			m.sources[local] = strings.ToLower(source)
		}
	}
}

// ProviderName turns "LOCAL" or "LOCAL.ALIAS" into the same with the provider's type. A local name
// means nothing outside its module, as in ProviderForLocalConfig of Terraform 1.16.
func (m *Module) ProviderName(reference string) string {
	local, _, _ := strings.Cut(reference, ".")
	source := m.sources[local]
	providerType := path.Base(source)
	// A fork keeps the name of the original, and two providers of one type keep the names that tell them apart.
	if other, taken := m.sources[providerType]; source == "" || local == "helm" || local == "kubernetes" || taken && other != source {
		return reference
	}
	return providerType + reference[len(local):]
}

// nameProviders files the provider blocks and the constraints under [Module.ProviderName].
func (m *Module) nameProviders() {
	for _, local := range slices.Sorted(maps.Keys(m.sources)) {
		name := m.ProviderName(local)
		if name == local {
			continue
		}
		m.Versions[name] = slices.Concat(m.Versions[name], m.Versions[local])
		delete(m.Versions, local)
		for _, key := range slices.Collect(maps.Keys(m.Blocks)) {
			if alias, ok := strings.CutPrefix(key, "provider."+local); ok && (alias == "" || alias[0] == '.') {
				m.Blocks["provider."+name+alias] = m.Blocks[key]
				delete(m.Blocks, key)
			}
		}
	}
}
