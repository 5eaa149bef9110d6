package locate

import (
	"io/fs"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// The bounds on probing. Past them, the rating alone decides.
const (
	maxTied   = 4
	maxProbes = 48
	// maxSpent is in releases loaded again.
	maxSpent = 10_000
)

// marker goes in front of a value. It shows wherever that value ends up.
const marker = "probe0"

type probeKey struct {
	root *deploy.Root
	at   release.Location
}

// probe holds the fields that a marked value reached, by the release's document.
type probe struct {
	reached map[release.Location]release.Field
}

// confirms reports whether a line of head really feeds a field of a release.
func (l *Locator) confirms(c candidate, r *deploy.Release, field release.Field) bool {
	key := probeKey{r.Cluster.Root, c.at}
	if l.probes[key] == nil {
		if len(l.probes) >= maxProbes || l.spent >= maxSpent {
			return false
		}
		l.spent += len(r.Cluster.Releases)
		l.probes[key] = l.probe(c, r.Cluster)
	}
	return l.probes[key].reached[origin(r)].Has(field)
}

func origin(r *deploy.Release) release.Location {
	at := r.Location()
	return release.Location{Path: at.Path, Line: at.Line}
}

func (l *Locator) probe(c candidate, in *deploy.Cluster) *probe {
	lines := l.delta.File(c.at.Path).Head
	line := lines[c.at.Line-1]
	// In a URL or a path it is the last part that counts.
	offset := c.offset + strings.LastIndex(c.value, "/") + 1
	text := strings.Join(lines[:c.at.Line-1], "\n") + "\n" + line[:offset] + marker + line[offset:] + "\n" + strings.Join(lines[c.at.Line:], "\n") + "\n"
	if c.at.Line == 1 {
		text = text[1:]
	}
	p := &probe{reached: map[release.Location]release.Field{}}
	tree := altered{FS: in.Repository.Tree, path: c.at.Path, text: text, id: c.at.String() + ":" + c.value}
	for _, r := range in.Repository.WithTree(tree).Evaluate(in.Root).Releases {
		for _, field := range (release.IdentityFields | release.Chart).Each() {
			if strings.Contains(r.Text(field), marker) {
				p.reached[origin(r)] |= field
			}
		}
	}
	return p
}

// altered is a tree in which one file has other content.
type altered struct {
	fs.FS
	path, text, id string
}

func (a altered) ID(name string) string {
	if source.Under(a.path, name) {
		return source.ID(a.FS, name) + " altered at " + a.id
	}
	return source.ID(a.FS, name)
}

func (a altered) ReadFile(name string) ([]byte, error) {
	if name == a.path {
		return []byte(a.text), nil
	}
	return fs.ReadFile(a.FS, name)
}

func (a altered) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(a.FS, name) }
func (a altered) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(a.FS, name) }
func (a altered) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(a.FS, name) }
func (a altered) ReadLink(name string) (string, error)       { return fs.ReadLink(a.FS, name) }
