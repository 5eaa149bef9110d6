// Package redact keeps secrets out of text that is quoted from a repository.
package redact

import (
	"fmt"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/helmguard/helmguard/release"
)

var secretPatterns = sync.OnceValue(func() (p struct{ credential, user, noPort, token, openKey, plain, reference *regexp.Regexp }) {
	p.credential = regexp.MustCompile(`(?i)(password|passwd|token|secret|credentials?|[_-]key|apikey|key-data|kubeconfig)["']?\s*[:=]\s*[^\s{#]` +
		`|://[^/\s]*@|\bsecret(Generator)?["']?,?\s*(:|$|\n)|stringData`)
	// A password may hold /, @, quotes and spaces, but what follows a port is a path.
	p.user = regexp.MustCompile(`://([^\s/"'@:]*:\d*[^\s"\d/][^\s"]*|[\w.-]+:[^\s\d/$][^/\n]*|[^\s/"]+)@`)
	// In a URL that is cut short, a password stands where a port should.
	p.noPort = regexp.MustCompile(`(://[\w.-]+:)\d*[A-Za-z][^\s/"@]*($|[\s"])`)
	// A token is a comment, a quoted or a bare word with the sign that makes it a key, or a list's dash.
	p.token = regexp.MustCompile(`(?:^|\s)(?:#|//\s).*|("(?:[^"\\]|\\.)*"|'[^']*'|(?:\$\{[^}]*\}|:[^\s"']|[^\s"'{}\[\](),:=])+)(\s*:|\s*=)?`)
	p.openKey = regexp.MustCompile(`^(?:apiVersion|kind|chart|version|repository|url|path|source|interval|timeout|tag|branch|semver|commit|digest|ref|` +
		`op|type|provider|alias|from|to|id|context|config_context|config_path|host|server|cluster|region|location|zone|project|helm_driver|` +
		`(?:fulln|n)ameOverride|namespaceOverride|existingClaim|storageClass(?:Name)?|runtime|resources|components|bases|namePrefix|nameSuffix|(?:\w*[_:-]|target|storage|release)?(?i:name|namespace))$`)
	p.plain = regexp.MustCompile(`^(?:true|false|null|~|-+|[|>][+-]?|[&*][\w-]+|\d{1,3}|\$\{[\w.]*\}|)$`)
	p.reference = regexp.MustCompile(`^\s*- ["']?(?:\.{1,2}/[\w./-]*|[\w./-]+\.(?:ya?ml|json))["']?\s*$|^\s*(?:resource|data|module|variable|output|provider|dynamic|backend) [\w" .-]+\{\s*\}?\s*$`)
	return p
})

// MayHoldSecret reports whether text looks as if it holds a credential.
func MayHoldSecret(text string) bool { return secretPatterns().credential.MatchString(text) }

// Passwords redacts the user and password of each URL in text. The user git is no secret.
func Passwords(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	p := secretPatterns()
	text = p.user.ReplaceAllStringFunc(text, func(user string) string {
		if user == "://git@" {
			return user
		}
		return "://" + release.Redacted + "@"
	})
	return p.noPort.ReplaceAllString(text, "${1}"+release.Redacted+"${2}")
}

// Line returns a line of a file with every value redacted that is not known
// to be no secret. A secret that no parser has seen could be anywhere, so this goes
// by an allow-list: keys, structure, paths, the values of keys that name things,
// and values that isOpen accepts.
func Line(name, line string, isOpen func(value string) bool) string {
	p := secretPatterns()
	if p.reference.MatchString(line) {
		return line
	}
	quotesLiterals := slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(name))
	listsPaths := strings.EqualFold(strings.TrimSuffix(path.Base(name), path.Ext(name)), "kustomization") && !strings.ContainsAny(line, ":=")
	var out strings.Builder
	key, done, last := "", 0, 0
	for _, match := range p.token.FindAllStringSubmatchIndex(line, -1) {
		if match[2] < 0 {
			// Outside HCL, // starts no comment.
			if rest := strings.TrimSpace(line[match[0]:]); !quotesLiterals && rest[0] != '#' {
				return out.String() + line[done:match[0]] + " " + release.Redacted
			}
			break
		}
		if strings.ContainsAny(line[last:match[2]], "}]") && key != "" {
			// The key does not reach past the end of its collection.
			key = "}"
		}
		last = match[1]
		written := line[match[2]:match[3]]
		word := strings.Trim(written, `"'`)
		switch {
		case match[4] >= 0 && isKey(line[:match[2]], line[match[4]:], key == "" || quotesLiterals):
			key = word
		case p.openKey.MatchString(key) || p.plain.MatchString(word) || listsPaths || isOpen(word):
		case quotesLiterals && word == written && !touchesQuote(line, match[2], match[3]) && (key != "" || strings.ContainsAny(line, "{[(.")) && !unicode.IsDigit(rune(word[0])):
		// In HCL a bare word is a name. Alone on its line, it may be part of a heredoc.
		default:
			out.WriteString(line[done:match[2]] + release.Redacted)
			done = match[3]
		}
	}
	return out.String() + line[done:]
}

// isKey reports whether a word is a key, by the text before it and that from its sign on.
// Where a value is due, only a flow collection has one.
func isKey(before, after string, keyIsDue bool) bool {
	if rest := strings.TrimLeft(after, "="); rest != after && strings.Trim(rest, " \t\r\",]}") == "" {
		// That is how base64 ends.
		return false
	}
	return keyIsDue || strings.HasPrefix(strings.TrimSpace(after), ":") && strings.ContainsAny(before, "{[,")
}

// touchesQuote reports whether a bare word may be part of a string with a missing or a stray quote.
func touchesQuote(line string, start, end int) bool {
	return strings.HasSuffix(line[:start], `"`) || strings.HasPrefix(line[end:], `"`) || strings.Count(strings.ReplaceAll(line, `\"`, ""), `"`)%2 == 1
}

// Panic says what a recovered panic was. Only the runtime's own are known to hold no value.
func Panic(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a panic of type %T", cause)
}

// Address returns a URL or a git address without its user and its query, where tokens are put.
func Address(address string) string {
	address, _, _ = strings.Cut(address, "\n")
	address, _, _ = strings.Cut(address, "?")
	if scheme, rest, ok := strings.Cut(Passwords(address), "://"); ok {
		return scheme + "://" + strings.TrimPrefix(strings.TrimPrefix(rest, release.Redacted+"@"), "git@")
	}
	if user, rest, ok := strings.Cut(address, "@"); ok && strings.Contains(user, ":") {
		return rest
	}
	return address
}
