package release

import "strings"

const ofProvider = "cluster of provider "

// ClusterOfProvider is the cluster of a provider whose settings name none.
func ClusterOfProvider(provider string) Value { return Unknown(ofProvider + provider) }

// ClusterWords returns a cluster for people. With named, the text is a name or an
// address, and else a phrase that stands on its own.
func ClusterWords(cluster Value) (text string, named bool) {
	cluster = cluster.Short()
	unknowns := cluster.Unknowns()
	if len(unknowns) != 1 || cluster != Unknown(unknowns[0]) {
		return cluster.String(), true
	}
	if provider, ok := strings.CutPrefix(unknowns[0], ofProvider); ok {
		return "the cluster that provider " + provider + " points to", false
	}
	if strings.HasPrefix(unknowns[0], "current context") {
		return "the " + unknowns[0], false
	}
	return unknowns[0], true
}

// ClusterPhrase is [ClusterWords] for the middle of a sentence.
func ClusterPhrase(cluster Value) string {
	text, named := ClusterWords(cluster)
	if named {
		return "cluster " + text
	}
	return text
}

// KindNoun returns what people call a kind of Kubernetes object.
func KindNoun(kind string) string {
	switch kind {
	case "PersistentVolumeClaim":
		return "PVC"
	case "CustomResourceDefinition":
		return "CRD"
	default:
		return kind
	}
}
