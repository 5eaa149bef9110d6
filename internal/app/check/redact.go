package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// shortSecret is the length below which a secret is replaced only as a whole
// word. Cutting it out of other words would garble the text, and show by the
// gaps what it is.
const shortSecret = 6

// redactor removes secrets by value from everything that is printed.
type redactor struct {
	long  *strings.Replacer
	short map[string]bool
	word  *regexp.Regexp
}

func newRedactor(secrets []string) *redactor {
	r := &redactor{short: map[string]bool{}}
	secrets = slices.Clone(secrets)
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	// The mark maps to itself, so that a second pass changes nothing.
	pairs := []string{release.Redacted, release.Redacted}
	var words []string
	for _, secret := range slices.Compact(secrets) {
		if len(secret) >= shortSecret {
			pairs = append(pairs, secret, release.Redacted)
		} else if secret = strings.ToValidUTF8(strings.TrimSpace(secret), ""); secret != "" {
			r.short[secret] = true
			words = append(words, regexp.QuoteMeta(secret))
		}
	}
	if len(pairs) > 2 {
		r.long = strings.NewReplacer(pairs...)
	}
	if len(words) > 0 {
		r.word = regexp.MustCompile(`\b(?:` + strings.Join(words, "|") + `)\b`)
	}
	return r
}

func (r *redactor) text(text string) string {
	if r.short[text] {
		return release.Redacted
	}
	text = redact.Passwords(source.ShowFetched(text))
	if r.long != nil {
		text = r.long.Replace(text)
	}
	if r.word != nil {
		text = r.word.ReplaceAllLiteralString(text, release.Redacted)
	}
	return text
}

func (r *redactor) holds(text string) bool { return r.text(text) != source.ShowFetched(text) }

func (r *redactor) each(texts ...*string) {
	for _, text := range texts {
		*text = r.text(*text)
	}
}

// release returns a copy, since parsers keep their releases for later checks.
func (r *redactor) release(original *release.Release) *release.Release {
	if original == nil {
		return nil
	}
	shown := *original
	for _, value := range []*release.Value{
		&shown.Cluster, &shown.Namespace, &shown.Name, &shown.StorageNamespace, &shown.StorageDriver, &shown.Chart,
	} {
		if r.holds(value.String()) {
			*value = release.Secret(*value)
		}
	}
	r.each(&shown.Owner, &shown.Root, &shown.Refused, &shown.Remote.Path)
	shown.Via = slices.Clone(shown.Via)
	for i := range shown.Via {
		r.each(&shown.Via[i])
	}
	return &shown
}

func (r *redactor) findings(findings []release.Finding) {
	for i := range findings {
		f := &findings[i]
		f.Before, f.After = r.release(f.Before), r.release(f.After)
		r.each(&f.Owner, &f.Summary, &f.Detail, &f.Remedy)
		f.Related = slices.Clone(f.Related)
		for j := range f.Related {
			r.each(&f.Related[j].Label)
		}
		f.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), r.inFix)
		if f.AtStake != nil {
			stake := *f.AtStake
			r.each(&stake.Summary, &stake.Known, &stake.Unknown)
			stake.Objects = slices.Clone(stake.Objects)
			for j := range stake.Objects {
				r.each(&stake.Objects[j].Kind, &stake.Objects[j].Namespace, &stake.Objects[j].Name, &stake.Objects[j].Size)
			}
			f.AtStake = &stake
		}
	}
}

func (r *redactor) inFix(fix release.Fix) bool {
	return r.holds(fix.Description) || slices.ContainsFunc(fix.Edits, func(edit release.Edit) bool {
		return slices.ContainsFunc(edit.Insert, r.holds)
	})
}

func (r *redactor) roots(roots []release.Root) []release.Root {
	for i := range roots {
		r.each(&roots[i].Name, &roots[i].FoundBy)
	}
	return roots
}

// gaps also sorts them, and drops repeats and those that the configuration ignores.
func (r *redactor) gaps(gaps []release.Gap, settings *config.Config) []release.Gap {
	gaps = slices.DeleteFunc(gaps, func(gap release.Gap) bool { return settings.Ignored(gap.Path) })
	for i := range gaps {
		if r.each(&gaps[i].Reason); source.IsFetched(gaps[i].Path) {
			r.each(&gaps[i].Path)
		}
	}
	slices.SortFunc(gaps, func(a, b release.Gap) int {
		if order := cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason)); order != 0 || a.Current == b.Current {
			return order
		}
		// Of two equal gaps, a current one comes first, and so stays.
		if a.Current {
			return -1
		}
		return 1
	})
	return slices.CompactFunc(gaps, func(a, b release.Gap) bool { return a.Path == b.Path && a.Reason == b.Reason })
}
