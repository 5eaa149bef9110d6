package deploy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// ValuesSource is one entry of a release's valuesFrom.
type ValuesSource struct {
	DataSource
	// Text is what it holds under its key. It is unknown where Readable is not set.
	Text, TargetPath  string
	Readable, literal bool
}

// ValuesFrom returns the ConfigMaps and Secrets that the release takes values from.
func (r *Release) ValuesFrom() []ValuesSource {
	complete, _ := r.Complete()
	var sources []ValuesSource
	for _, from := range complete.Items("spec", "valuesFrom") {
		data := r.Cluster.dataAt(Ref{r.Ref.KubeConfig, kinds.Kind(from.Text("kind")), r.Ref.Namespace, from.Text("name")})
		s := ValuesSource{DataSource: data, TargetPath: from.Text("targetPath"), literal: from.True("literal")}
		if s.Original != nil {
			entries := s.Original.Data()
			s.Text, s.Readable = entries[cmp.Or(from.Text("valuesKey"), "values.yaml")]
			if !s.Readable && from.True("optional") && s.Ref.Kind == kinds.ConfigMap {
				// Unlike a Secret, a ConfigMap seldom gets further keys in the cluster.
				s.Readable, s.TargetPath = true, ""
			}
			s.Readable = s.Readable && (!token.In(s.Text) || strings.Contains(s.Text, ":"))
		}
		sources = append(sources, s)
	}
	return sources
}

var literalEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// set mirrors ReplacePathValue and ReplacePathLiteralValue of fluxcd/pkg/chartutil, as in helm-controller v1.6.
func (s ValuesSource) set() release.Values {
	text := token.Show(s.Text)
	quotedBy := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case s.literal:
		return release.Values{SetString: s.TargetPath + "=" + literalEscapes.Replace(text)}
	case quotedBy(`"`) || quotedBy(`'`):
		return release.Values{SetString: s.TargetPath + "=" + strings.Trim(text, `"'`)}
	default:
		return release.Values{Set: s.TargetPath + "=" + text}
	}
}

// editsInline reports whether a targetPath wins over the release's own values, and so over all others.
// ChartValuesFromReferences merges those in before it sets the path, and again at the end. The first
// merge shares each list, and each mapping that nothing earlier has, so setting the path edits both.
func editsInline(targetPath string, inline yamlnode.Node, earlier []ValuesSource) bool {
	plain, _, indexed := strings.Cut(targetPath, "[")
	keys := strings.Split(strings.ReplaceAll(plain, `\.`, "\x00"), ".")
	for i := range keys {
		keys[i] = strings.ReplaceAll(keys[i], "\x00", ".")
	}
	if indexed && len(inline.Items(keys...)) > 0 {
		return true
	}
	if !indexed {
		keys = keys[:len(keys)-1]
	}
	for end := 1; end <= len(keys) && inline.Get(keys[:end]...).IsMapping(); end++ {
		if !slices.ContainsFunc(earlier, func(s ValuesSource) bool {
			return s.TargetPath != "" || manifest.ParseOne(s.Text).Get(keys[:end]...).IsMapping()
		}) {
			return true
		}
	}
	return false
}

// WalkValues visits each scalar of the release's values with the nearest key above it.
func (r *Release) WalkValues(visit func(key string, scalar yamlnode.Node)) {
	complete, _ := r.Complete()
	complete.Get("spec", "values").Walk(visit)
	for _, from := range r.ValuesFrom() {
		manifest.ParseOne(from.Text).Walk(func(key string, scalar yamlnode.Node) { visit(cmp.Or(key, from.TargetPath), scalar) })
	}
}
