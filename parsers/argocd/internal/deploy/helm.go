package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/release"
)

// helm completes the release of a source. It mirrors helmTemplate of Argo CD v3.5.
func (s *appSource) helm(r *Release) {
	settings := s.written.Get(helmType)
	r.Application, r.Output, r.Written, r.Index, r.Declared = s.app, s.Output, s.written, s.index, s.app.Location()
	r.Name = cmp.Or(s.app.text(settings.Text("releaseName")), s.app.Name)
	r.Namespace = cmp.Or(s.app.text(settings.Text("namespace")), s.app.DestinationNamespace(), noNamespace)
	if r.remote.SkipsCRDs = settings.True("skipCrds"); r.ChartPath == "" {
		r.remote.Version = s.written.Text("targetRevision")
	}
	for _, file := range settings.Texts("valueFiles") {
		s.addValueFile(r, s.substitute(file), settings.True("ignoreMissingValueFiles"))
	}
	if object := settings.Get("valuesObject"); object.Exists() {
		r.layers = append(r.layers, layer{node: object})
	} else if text := settings.Text("values"); text != "" {
		r.layers = append(r.layers, layer{text: text})
	}
	for _, parameter := range settings.Items("parameters") {
		assignment := parameter.Text("name") + "=" + escapeCommas(s.substitute(parameter.Text("value")))
		if parameter.True("forceString") {
			r.layers = append(r.layers, layer{set: release.Values{SetString: assignment}})
		} else {
			r.layers = append(r.layers, layer{set: release.Values{Set: assignment}})
		}
	}
	for _, parameter := range settings.Items("fileParameters") {
		r.unknown = append(r.unknown, "the value "+parameter.Text("name"))
	}
	if g := s.app.Generated; g != nil && g.Path != "" {
		if g.Path == r.ChartPath {
			r.Declared = release.Location{Path: path.Join(g.Path, "Chart.yaml"), Line: 1}
		} else if info, err := fs.Stat(s.Tree, g.Path); err == nil && !info.IsDir() {
			r.Declared = release.Location{Path: g.Path, Line: 1}
		}
	}
	s.addRelease(r)
}

var (
	environmentVariable = regexp.MustCompile(`\$\$|\$\{?(ARGOCD_\w+|KUBE_\w+)\}?`)
	bareComma           = regexp.MustCompile(`\\?,`)
)

// substitute fills in the variables of Argo CD's build environment.
func (s *appSource) substitute(text string) string {
	return environmentVariable.ReplaceAllStringFunc(text, func(written string) string {
		switch name := strings.Trim(written, "${}"); name {
		case "":
			return "$"
		case "ARGOCD_APP_NAME":
			return s.app.Name
		case "ARGOCD_APP_NAMESPACE":
			return s.app.DestinationNamespace()
		case "ARGOCD_APP_SOURCE_PATH":
			return s.written.Text("path")
		case "ARGOCD_APP_SOURCE_REPO_URL":
			return s.written.Text("repoURL")
		case "ARGOCD_APP_SOURCE_TARGET_REVISION":
			return s.written.Text("targetRevision")
		default:
			return token.Of(name)
		}
	})
}

// escapeCommas mirrors cleanSetParameters.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return bareComma.ReplaceAllLiteralString(value, `\,`)
}

// addValueFile mirrors getResolvedValueFiles.
func (s *appSource) addValueFile(r *Release, written string, optional bool) {
	at := s.location(helmType, "valueFiles")
	ref, name := referredSource(sourcesOf(s.app.Spec()), written)
	switch {
	case ref.Node != nil:
		from := s.locate(s.Output, s.app, "$"+ref.Text("ref"), ref.Text("repoURL"), ref.Text("targetRevision"), func() bool { return len(s.existing(withStars(name))) > 0 })
		if found := s.find(s.Output, s.app, &from, name); found != "" && source.ValidPath(name) {
			top, inner := source.CutFetched(found)
			r.addValueFile(cmp.Or(top, "."), inner, optional, at)
		} else {
			unread := from.unread(name)
			r.unknown, r.Unreadable = append(r.unknown, unread.Name), append(r.Unreadable, [2]string{unread.Name, unread.Version})
		}
	case r.ChartPath != "" && path.IsAbs(name):
		r.addValueFile(cmp.Or(source.FetchedDirOf(r.ChartPath), "."), name[1:], optional, at)
	case r.ChartPath != "" || strings.Contains(name, "://"):
		r.addValueFile(r.ChartPath, name, optional, at)
	case path.Clean(name) == "values.yaml":
	case optional || len(r.layers) > 0 || strings.ContainsAny(name, "$*") || token.In(name):
		r.unknown = append(r.unknown, "the chart's "+token.Show(name))
	default:
		r.remote.ValuesFiles = append(r.remote.ValuesFiles, name)
	}
}

// withStars makes a pattern of a path with unknown parts.
func withStars(name string) string {
	for _, expression := range token.Value(name).Unknowns() {
		name = strings.ReplaceAll(name, token.Of(expression), "*")
	}
	return name
}

// addValueFile adds the files that a path or a glob names, from a folder.
func (r *Release) addValueFile(dir, written string, optional bool, at release.Location) {
	repo, name := r.Application.Root.Repository, path.Join(dir, written)
	if scheme, rest, isURL := strings.Cut(written, "://"); isURL {
		// The schemes of helm-secrets name a file of the repository, after that of a key.
		shown, version := redact.Address(token.Show(written)), written
		if strings.HasPrefix(scheme, "secrets") {
			version = source.ID(repo.Tree, path.Join(dir, rest[strings.LastIndex(rest, "?")+1:]))
		}
		r.unknown, r.Unreadable = append(r.unknown, shown), append(r.Unreadable, [2]string{shown, version})
		return
	}
	var found []string
	if source.ValidPath(name) && source.FetchedDirOf(name) == source.FetchedDirOf(dir) {
		found = []string{name}
		if pattern := withStars(name); strings.ContainsAny(pattern, "*?[") {
			// A pattern that is not valid matches nothing.
			found, _ = doublestar.Glob(repo.Tree, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		}
	}
	if token.In(name) {
		r.unknown = append(r.unknown, token.Show(name))
		for _, file := range found {
			r.Unreadable = append(r.Unreadable, [2]string{file, source.ID(repo.Tree, file)})
		}
		return
	}
	for _, file := range found {
		if resolved, err := source.Resolve(repo.Tree, file); err == nil {
			r.layers, optional = append(r.layers, layer{file: resolved}), true
		} else if source.IsSubmodule(repo.Tree, file) {
			r.unknown, optional = append(r.unknown, file), true
		}
	}
	if !optional {
		r.Output.Files = append(r.Output.Files, name)
		r.Output.fail(&source.Error{At: at, Reason: fmt.Sprintf("the values file %s does not exist in the repository", source.ShowFetched(name))})
	}
}
