package artifact

import (
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// The lists mirror fluxcd/pkg, sourceignore. The defaults hold only while the
// repository has no pattern of its own.
const (
	alwaysIgnored = ".git/ .gitignore .gitmodules .gitattributes"

	ignoredByDefault = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip " +
		".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml " +
		"codeship-services.yml codeship-steps.yml **/.goreleaser.yml **/.sops.yaml **/.flux.yaml"
)

// Rules is the text of one .sourceignore, or of a source's spec.ignore.
type Rules struct {
	// Dir is the folder that the patterns are relative to.
	Dir, Text string
}

// Matcher tells which paths a source leaves out.
type Matcher struct {
	patterns gitignore.Matcher
	// answers saves matching each of some thirty patterns against each path again.
	answers sync.Map
}

// NewMatcher compiles rules, of which later ones win.
func NewMatcher(rules []Rules) *Matcher {
	var own []gitignore.Pattern
	for _, r := range rules {
		var domain []string
		if r.Dir != "." {
			domain = strings.Split(r.Dir, "/")
		}
		for line := range strings.Lines(r.Text) {
			if line = strings.TrimRight(line, "\r\n"); !strings.HasPrefix(line, "#") && strings.TrimSpace(line) != "" {
				own = append(own, gitignore.ParsePattern(line, domain))
			}
		}
	}
	builtin := alwaysIgnored
	if len(own) == 0 {
		builtin += " " + ignoredByDefault
	}
	var patterns []gitignore.Pattern
	for pattern := range strings.FieldsSeq(builtin) {
		patterns = append(patterns, gitignore.ParsePattern(pattern, nil))
	}
	return &Matcher{patterns: gitignore.NewMatcher(append(patterns, own...))}
}

func (m *Matcher) matches(name string, isDir bool) bool {
	if m == nil {
		return false
	}
	key := name
	if isDir {
		key += "/"
	}
	if answer, ok := m.answers.Load(key); ok {
		return answer == true
	}
	answer := m.patterns.Match(strings.Split(name, "/"), isDir)
	m.answers.Store(key, answer)
	return answer
}
