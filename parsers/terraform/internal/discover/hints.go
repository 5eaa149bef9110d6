package discover

import (
	"bytes"
	"iter"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
)

// hints is what a search of a file's bytes tells. It may claim too much, as for
// text in comments, and decides only which folders are worth parsing.
type hints struct {
	// release is set if the text declares releases, and helm also if it only sets up the provider.
	release, helm bool
	// readsOutside is set if evaluation may read other files or another root.
	readsOutside bool
	// readsState is set if it may read another root.
	readsState bool
	backend    bool
	// namespace is set if it may declare a Namespace, or bootstrap Flux.
	namespace bool
	// unread is set if it may call a module that is not in the repository, or is encrypted.
	unread bool
	// sources are the local modules that it calls.
	sources []string
}

var (
	sourceValue  = regexp.MustCompile(`^"?\s*[=:]\s*"([^"\n]+)"`)
	helmProvider = regexp.MustCompile(`provider\s+"?helm\b|"helm"\s*:\s*[\[{]|(hashicorp|opentofu)/helm"`)
	// providerSource is an address of two parts, which no module has.
	providerSource = regexp.MustCompile(`^(registry\.(terraform\.io|opentofu\.org)/)?[\w-]+/[\w-]+$`)
	sourceArgument = regexp.MustCompile(`^"?\s*(=|/[*/]|#)`)
)

func scan(text []byte) *hints {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	h := &hints{
		helm:       has("helm_release") || has("helm") && helmProvider.Match(text),
		release:    has("helm_release"),
		readsState: has("terraform_remote_state") || has("tfe_outputs"),
		namespace:  has("kubernetes_namespace") || has("flux_bootstrap_git"),
		unread:     config.IsEncrypted(text),
		backend:    has("backend") && has("terraform") || has("workspaces"),
	}
	if h.readsOutside = h.readsState || has("file") || has("config_path"); !has("module") {
		return h
	}
	for rest := range afterWord(text, "source") {
		rest = rest[:min(len(rest), 1024)]
		match := sourceValue.FindSubmatch(rest)
		if match == nil || bytes.Contains(match[1], []byte("${")) {
			// Only evaluation can tell where such a source leads.
			if sourceArgument.Match(rest) {
				h.unread, h.readsOutside = true, true
			}
			continue
		}
		switch address := string(match[1]); {
		case IsLocal(address):
			h.sources = append(h.sources, slashed(address))
		case catalog.Installs(address):
			h.release, h.helm = true, true
		case !providerSource.MatchString(address) && !catalog.Unrelated(address):
			h.unread = true
		}
	}
	// A remote module may read a file whose path it is given.
	h.readsOutside = h.readsOutside || h.unread && (has("path.") || has(".yaml") || has(".yml"))
	return h
}

// afterWord yields the text after each occurrence of word that does not end a longer name.
func afterWord(text []byte, word string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			before, rest, found := bytes.Cut(text, []byte(word))
			if !found {
				return
			}
			if last, _ := utf8.DecodeLastRune(before); last != '_' && !unicode.IsLetter(last) && !yield(rest) {
				return
			}
			text = rest
		}
	}
}

func (h *hints) add(other *hints) {
	h.release = h.release || other.release
	h.helm = h.helm || other.helm
	h.readsOutside = h.readsOutside || other.readsOutside
	h.readsState = h.readsState || other.readsState
	h.namespace = h.namespace || other.namespace
	h.backend = h.backend || other.backend
	h.unread = h.unread || other.unread
	h.sources = append(h.sources, other.sources...)
}

// IsLocal reports whether a module's source is a folder of the same repository.
func IsLocal(source string) bool {
	source = slashed(source)
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == "." || source == ".."
}

func slashed(source string) string { return strings.ReplaceAll(source, `\`, "/") }

// LocalDir returns the folder that a local source names, from that of its caller.
func LocalDir(caller, source string) string { return path.Join(caller, slashed(source)) }
