package kube

import (
	"slices"
	"strings"
)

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

// NamesImage reports whether the value under some keys is, by convention, an image or a part of one.
func NamesImage(keys []string) bool {
	last := strings.ToLower(keys[len(keys)-1])
	if slices.Contains([]string{"tag", "newtag", "digest", "sha", "repository", "registry"}, last) {
		return slices.ContainsFunc(keys[max(0, len(keys)-3):len(keys)-1], func(key string) bool { return strings.Contains(strings.ToLower(key), "image") })
	}
	return strings.HasSuffix(last, "image") || strings.HasSuffix(strings.ReplaceAll(last, "_", ""), "imagetag")
}
