package kube

// The values by which most charts let users name their objects.
const (
	FullnameOverride  = "fullnameOverride"
	NameOverride      = "nameOverride"
	NamespaceOverride = "namespaceOverride"
	ExistingClaim     = "existingClaim"
)

// NamesObjects reports whether an edit of the value under a key can be judged without the chart.
func NamesObjects(key string) bool {
	return key == FullnameOverride || key == NameOverride || key == NamespaceOverride || key == ExistingClaim
}
