package kube

import "strings"

// The annotations by which an object tells Argo CD how to treat it.
const (
	SyncOptions      = "argocd.argoproj.io/sync-options"
	SyncHook         = "argocd.argoproj.io/hook"
	SyncHookDeletion = "argocd.argoproj.io/hook-delete-policy"
)

// KeepInArgoCD is the annotation that spares an object in a prune, and when its Application is deleted.
const KeepInArgoCD = SyncOptions + ": Prune=false,Delete=false"

// SyncOption returns the value of one option in a list with commas, or "".
func SyncOption(options, name string) string {
	for option := range strings.SplitSeq(options, ",") {
		if value, ok := strings.CutPrefix(strings.TrimSpace(option), name+"="); ok {
			return value
		}
	}
	return ""
}
