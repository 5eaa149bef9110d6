package remote

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/helmguard/helmguard/release"
)

// Reference is a folder or a file in a source.
type Reference struct {
	release.Source
	// Path is relative to the source's top, and empty for that.
	Path string
}

var forcedGetter = regexp.MustCompile(`^(\w+)::(.+)$`)

// Module reads the source and version arguments of a module block, as Terraform 1.16 does with go-getter's
// detectors. It returns false for what is local, or in a bucket or in Mercurial.
func Module(address, version string) (Reference, bool) {
	if module, err := tfaddr.ParseModuleSource(address); err == nil {
		return Reference{release.Source{Kind: release.RegistrySource, Address: module.Package.String(), Range: version}, module.Subdir}, true
	}
	getter := ""
	if match := forcedGetter.FindStringSubmatch(address); match != nil {
		getter, address = match[1], match[2]
	}
	address, query, _ := strings.Cut(address, "?")
	arguments, _ := url.ParseQuery(query)
	scheme, rest := cutScheme(address)
	rest, dir, _ := strings.Cut(rest, "//")
	git := Reference{release.Source{Kind: release.GitSource, Address: scheme + rest, Ref: arguments.Get("ref")}, dir}
	switch parts := strings.SplitN(rest, "/", 4); {
	case getter != "" && getter != "git" && getter != "https" && getter != "http", scheme == "file://":
		return Reference{}, false
	case scheme == "" && len(parts) > 2 && (parts[0] == "github.com" || parts[0] == "bitbucket.org"):
		git.Address, git.Path = "https://"+path.Join(parts[:3]...), path.Join(append(parts[3:], dir)...)
		return git, true
	case scheme == "":
		return git, scpForm.MatchString(rest) && strings.Contains(rest, "@")
	case getter == "git" || scheme == "git://":
		return git, true
	case scheme == "oci://":
		// Only OpenTofu has these.
		ref := cmp.Or(arguments.Get("digest"), arguments.Get("tag"), "latest")
		return Reference{release.Source{Kind: release.OCISource, Address: scheme + rest, Ref: ref, Layer: ZipLayer}, dir}, true
	default:
		archive := release.Source{Kind: release.ArchiveSource, Address: strings.TrimSuffix(scheme+rest+"?"+query, "?")}
		return Reference{archive, dir}, scheme == "https://" || scheme == "http://"
	}
}

// ZipLayer is the media type of a module in an OCI registry.
const ZipLayer = "archive/zip"

func cutScheme(address string) (scheme, rest string) {
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		return strings.ToLower(scheme) + "://", rest
	}
	return "", address
}

// Kustomize reads an entry of a kustomization that is no local path. It mirrors NewRepoSpecFromURL of kustomize
// v5.8, which is internal there. Kustomize first tries each URL as a file; here its form decides.
func Kustomize(entry string, mayBeFolder bool) (Reference, bool) {
	address, query, _ := strings.Cut(strings.TrimPrefix(entry, "git::"), "?")
	arguments, _ := url.ParseQuery(query)
	scheme, rest := cutScheme(address)
	separators := "/"
	if scheme == "" || strings.Contains(strings.ToLower(rest), "@github.com:") {
		separators = "/:"
	}
	end := strings.IndexAny(rest, separators)
	if end < 0 || scheme == "file://" {
		return Reference{}, false
	}
	host, rest := rest[:end+1], rest[end+1:]
	isYAML := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(rest))
	if strings.HasPrefix(scheme, "http") && (isYAML || !mayBeFolder) {
		return Reference{release.Source{Kind: release.FileSource, Address: entry}, FileName}, true
	}
	switch {
	case scheme == "" && strings.EqualFold(host[:end], "github.com"):
		scheme, host = "https://", "github.com/"
	case scheme == "" || scheme == "ssh://" && strings.HasSuffix(host, ":"):
		scheme, host = "", host[:end]+":"
	}
	repository, dir := cutRepository(rest)
	source := release.Source{Kind: release.GitSource, Address: scheme + host + repository, Ref: cmp.Or(arguments.Get("ref"), arguments.Get("version"))}
	return Reference{source, dir}, mayBeFolder && repository != ""
}

// FileName is that of the one file of a [release.FileSource].
const FileName = "file"

func cutRepository(name string) (repository, dir string) {
	if before, after, ok := strings.Cut(name, "_git/"); ok {
		repository, dir, _ = strings.Cut(after, "/")
		return before + "_git/" + repository, dir
	}
	if repository, dir, ok := strings.Cut(name, "//"); ok {
		return repository, dir
	}
	if repository, dir, ok := strings.Cut(name, ".git"); ok {
		return repository + ".git", dir
	}
	if parts := strings.SplitN(name, "/", 3); len(parts) > 1 {
		return parts[0] + "/" + parts[1], path.Join(parts[2:]...)
	}
	return "", ""
}
