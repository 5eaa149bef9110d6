package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// DefaultEnvironment is the one without -e.
const DefaultEnvironment = "default"

// anyEnvironment is a name under which every branch on the environment is followed, to find those that are declared.
var anyEnvironment = token.Of("Environment.Name")

// maxPasses bounds the branches of one `if` that are followed.
const maxPasses = 6

// command is an entry point as it was found.
type command struct {
	EntryPoint
	// files, if any, are those of the folder that are run.
	files      []string
	foundBy    string
	configured bool
	confidence release.Confidence
}

// Root is an entry point in one environment. It is shared between trees, and must not be changed.
type Root struct {
	release.Root
	Environment string
	// States holds the files in the order in which they are synced, and Entries their releases.
	States  []*State
	Entries []*Entry
	// Err is why Helmfile refuses it. It then has no entries.
	Err *source.Error
	// Lacks is the first value or file that it needs, and that is not in the repository. A flag or a pipeline may supply that.
	Lacks  *source.Error
	Unread []Unread
	// Remotes holds the other repositories that it names.
	Remotes []*remote.Content
	// Paths holds, sorted, the files that it reads or looks for.
	Paths []string

	releases  []*Entry
	questions render.Questions
	// top holds the files that the command names, and declared their environments.
	top, declared []string
	// namesEnvironment is set where a template may declare others under another name.
	namesEnvironment bool
}

// Unread is something that a root reads, and helmguard does not.
type Unread struct {
	Name, Reason string
	// Version differs where the content may.
	Version string
	At      *render.Origin
	// OnlyValues is set where it declares no release.
	OnlyValues bool
	// Remote is set where it is in another repository.
	Remote *remote.Content
}

func evaluate(tree fs.FS, c command, environment string, remotes *remote.Side) *Root {
	root := &Root{Root: release.Root{Tool: release.Helmfile, Name: c.Path, Path: c.Path, FoundBy: c.foundBy, Confidence: c.confidence}, Environment: environment}
	if environment != DefaultEnvironment {
		root.Name = fmt.Sprintf("%s (%s)", c.Path, environment)
	}
	files := render.NewFiles(tree)
	for pass, passes := 0, 1; pass < min(passes, maxPasses); pass++ {
		l := &loader{Renderer: render.New(files, pass), command: c, root: root, remotes: remotes}
		err := l.run()
		if passes = max(passes, l.Passes); pass > 0 && !err.IsLimit() {
			// Such a branch may well be one that only stops with an error.
			root.addBranches(l.entries)
			continue
		}
		if root.States, root.Entries, root.Err = l.states, l.entries, err; len(l.Lacks) > 0 {
			root.Lacks = l.Lacks[0]
		}
		if err != nil && (environment != anyEnvironment || err.Limit) {
			root.Entries = nil
			break
		}
	}
	root.questions, root.Paths = files.Questions, files.Paths()
	root.chooseReleases()
	return root
}

// addBranches adds the entries of a later pass. Where an unknown gives one entry another identity, that is unknown.
func (root *Root) addBranches(entries []*Entry) {
	type place struct {
		file string
		at   release.Location
	}
	known := map[place][]*Entry{}
	for _, e := range root.Entries {
		key := place{e.State.Path, e.Written.At}
		known[key] = append(known[key], e)
	}
	for _, e := range entries {
		key := place{e.State.Path, e.Written.At}
		i := slices.IndexFunc(known[key], func(other *Entry) bool { return other.Name.String() == e.Name.String() })
		switch {
		case i >= 0:
		case len(known[key]) == 1 && e.Written.Guarded() == known[key][0].Written.Guarded() && e.Name.Or(e.Name.Guarded()) != e.Written.Guarded():
			i = 0
		default:
			if e.Doubt().InDoubt() || e.Name.InDoubt() {
				e.inOtherBranch, root.Entries = true, append(root.Entries, e)
			}
			continue
		}
		first := known[key][i]
		first.Name, first.Namespace, first.Context = either(first.Name, e.Name), either(first.Namespace, e.Namespace), either(first.Context, e.Context)
	}
}

func either(a, b *render.Value) *render.Value {
	const or = " or "
	if a == nil || b == nil || a.Or(a.Guarded()).Unknown == "" || slices.Contains(strings.Split(token.Plain(a.String()), or), token.Plain(b.String())) {
		return a
	}
	return a.WithText(token.Of(token.Plain(a.String())+or+token.Plain(b.String())), &b.Origin)
}

// ByKey groups the entries by the release that they name. The root may be nil.
func (root *Root) ByKey() map[Key][]*Entry {
	byKey := map[Key][]*Entry{}
	for i := 0; root != nil && i < len(root.Entries); i++ {
		e := root.Entries[i]
		byKey[e.Key()] = append(byKey[e.Key()], e)
	}
	return byKey
}

// Releases returns one entry for each release that a sync may install. The root may be nil.
func (root *Root) Releases() []*Entry {
	if root == nil {
		return nil
	}
	return root.releases
}

// chooseReleases takes, of several entries for one release, the last that is likely to install it.
func (root *Root) chooseReleases() {
	index := map[Key]int{}
	for _, e := range root.Entries {
		switch i, seen := index[e.Key()]; {
		case !e.MayInstall():
		case !seen:
			index[e.Key()], root.releases = len(root.releases), append(root.releases, e)
		case e.Installs():
			root.releases[i] = e
		}
	}
}

// Context returns that of the first release, or "".
func (root *Root) Context() string {
	if len(root.Entries) == 0 {
		return ""
	}
	return root.Entries[0].Context.String()
}

// Includes reports whether the root reads a file that its command does not name.
func (root *Root) Includes(name string) bool {
	_, reads := slices.BinarySearch(root.Paths, name)
	return reads && !slices.Contains(root.top, name)
}

// Failure returns why the root does not render from the repository alone, or nil.
func (root *Root) Failure() *source.Error { return cmp.Or(root.Err, root.Lacks) }

// Gaps returns what could not be read.
func (root *Root) Gaps() (gaps []release.Gap) {
	if err := root.Failure(); err != nil {
		gaps = append(gaps, release.Gap{Path: cmp.Or(err.At.Path, root.Path), Reason: err.Reason})
	}
	for _, part := range root.Unread {
		gaps = append(gaps, release.Gap{Path: part.At.At.Path, Reason: fmt.Sprintf("%s is not read, since %s", part.Name, part.Reason)})
	}
	return gaps
}

func (root *Root) addUnread(part Unread) {
	if !slices.ContainsFunc(root.Unread, func(other Unread) bool { return other.Name == part.Name && other.Version == part.Version }) {
		root.Unread = append(root.Unread, part)
	}
}
