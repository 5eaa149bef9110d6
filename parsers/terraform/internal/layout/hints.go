package layout

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
)

// hints is what a search of a file's bytes tells. It may claim too much, as for
// text in comments, and decides only which folders are worth parsing.
type hints struct {
	// helm is set if the text declares releases, or sets up the provider.
	helm bool
	// reaches is set if evaluation may read other files or another root.
	reaches bool
	backend bool
	remote  bool
	// sources are the local modules that it calls.
	sources []string
}

var (
	sourceValue  = regexp.MustCompile(`^"?\s*[=:]\s*"([^"\n]+)"`)
	helmProvider = regexp.MustCompile(`provider\s+"?helm\b|"helm"\s*:\s*[\[{]|(hashicorp|opentofu)/helm"`)
	callOpens    = regexp.MustCompile(`^(?:exists|set)?\s*\(`)
)

func scan(text []byte) *hints {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	h := &hints{
		helm:    has("helm_release") || has("helm") && helmProvider.Match(text),
		reaches: has("terraform_remote_state") || has("tfe_outputs"),
		backend: has("backend") && has("terraform") || has("workspaces"),
	}
	after(text, "file", func(rest []byte) { h.reaches = h.reaches || callOpens.Match(rest[:min(len(rest), 32)]) })
	after(text, "source", func(rest []byte) {
		if len(rest) == 0 || !strings.ContainsRune(" \t=\"", rune(rest[0])) {
			return
		}
		match := sourceValue.FindSubmatch(rest[:min(len(rest), 1024)])
		if match == nil {
			return
		}
		switch address := string(match[1]); {
		case IsLocal(address):
			h.sources = append(h.sources, slashed(address))
		case catalog.Installs(address):
			h.helm = true
		default:
			h.remote = true
		}
	})
	return h
}

// after calls visit with the text after each occurrence of word.
func after(text []byte, word string, visit func(rest []byte)) {
	for found := true; found; {
		if _, text, found = bytes.Cut(text, []byte(word)); found {
			visit(text)
		}
	}
}

func (h *hints) add(other *hints) {
	h.helm = h.helm || other.helm
	h.reaches = h.reaches || other.reaches
	h.backend = h.backend || other.backend
	h.remote = h.remote || other.remote
	h.sources = append(h.sources, other.sources...)
}

// IsLocal reports whether a module's source is a folder of the same repository.
func IsLocal(source string) bool {
	source = slashed(source)
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == "." || source == ".."
}

func slashed(source string) string { return strings.ReplaceAll(source, `\`, "/") }
