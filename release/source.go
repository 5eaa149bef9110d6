package release

import "net/url"

// SourceKind is the protocol by which a [Source] is had.
type SourceKind string

// The kinds of sources.
const (
	GitSource SourceKind = "git"
	OCISource SourceKind = "oci"
	// RegistrySource is a module in a Terraform registry.
	RegistrySource SourceKind = "registry"
	// ArchiveSource is a URL whose content is unpacked. That of a FileSource is the one file of its folder.
	ArchiveSource SourceKind = "archive"
	FileSource    SourceKind = "file"
)

// Source is one version of something outside the commit under check.
type Source struct {
	Kind SourceKind
	// Address is a URL, which may hold a password, or HOST/NAMESPACE/NAME/PROVIDER in a registry.
	Address string
	// Ref is a commit, a digest, or the full or short name of a tag or a branch. It is empty for the default branch.
	Ref string
	// Range asks for the newest version that it allows, of those that the regular expression Filter matches.
	Range, Filter string
	// Layer is the media type of the wanted layer of an OCI artifact, if not the first.
	Layer string
	// Own is set where the Address is known to be this repository.
	Own bool
	// Nested is set where another source names it, and no file of this repository.
	Nested bool
	// Submodule is the path at which this repository has the source as a submodule.
	Submodule string
}

// Fetch gives a parser the files of a source. Without download, it uses only what is on the
// machine. It must be safe for concurrent use, and give one answer for as long as a parser lives.
type Fetch func(source Source, download bool) Fetched

// Fetched is the answer of a [Fetch]. The zero Fetched says that nobody has asked for the source to be read.
type Fetched struct {
	// Dir is where the trees of both sides now hold the files: a [FetchedDir], or a folder in one.
	Dir string
	// Err says in a clause why reading it failed. It holds no secret.
	Err error
	// Downloadable is set where it is not on the machine, and may be downloaded.
	Downloadable bool
}

// FetchedDir names the folder of one version of a source. Git allows no file there, and a tree does not list it.
func FetchedDir(address, version string) string {
	return ".git/" + url.QueryEscape(address) + "@" + url.QueryEscape(version)
}
