package artifact

import (
	"slices"
	"strings"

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
type Matcher struct{ patterns []pattern }

type pattern struct {
	gitignore.Pattern
	// literal is text that every match holds. Looking for it is far quicker than matching.
	literal string
}

func compile(line string, domain []string) pattern {
	p := pattern{Pattern: gitignore.ParsePattern(line, domain)}
	if !strings.ContainsAny(line, `[\`) {
		for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("!*?/ ", r) }) {
			if len(part) > len(p.literal) {
				p.literal = part
			}
		}
	}
	return p
}

// NewMatcher compiles rules, of which later ones win.
func NewMatcher(rules []Rules) *Matcher {
	var own []pattern
	for _, r := range rules {
		var domain []string
		if r.Dir != "." {
			domain = strings.Split(r.Dir, "/")
		}
		for line := range strings.Lines(r.Text) {
			if line = strings.TrimRight(line, "\r\n"); !strings.HasPrefix(line, "#") && strings.TrimSpace(line) != "" {
				own = append(own, compile(line, domain))
			}
		}
	}
	builtin := alwaysIgnored
	if len(own) == 0 {
		builtin += " " + ignoredByDefault
	}
	m := &Matcher{}
	for line := range strings.FieldsSeq(builtin) {
		m.patterns = append(m.patterns, compile(line, nil))
	}
	m.patterns = append(m.patterns, own...)
	return m
}

func (m *Matcher) matches(name string, isDir bool) bool {
	if m == nil {
		return false
	}
	for _, p := range slices.Backward(m.patterns) {
		if !strings.Contains(name, p.literal) {
			continue
		}
		if result := p.Match(strings.Split(name, "/"), isDir); result != gitignore.NoMatch {
			return result == gitignore.Exclude
		}
	}
	return false
}
