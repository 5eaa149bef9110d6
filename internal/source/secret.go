package source

import (
	"regexp"
	"sync"
)

var credential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(password|passwd|token|secret|credentials?|[_-]key|apikey|key-data|kubeconfig)["']?\s*[:=]\s*[^\s{#]` +
		`|://[^/\s]*@|\bsecret(Generator)?["']?,?\s*(:|$|\n)|stringData`)
})

// MayHoldSecret reports whether text looks as if it holds a credential. A secret
// that no parser has seen cannot be redacted, so such text is not quoted at all.
func MayHoldSecret(text string) bool { return credential().MatchString(text) }
