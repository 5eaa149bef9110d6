package compare

import (
	"cmp"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// maxSearched bounds the edited lines of one expression that are searched for a value.
const maxSearched = 200

// edit returns the line whose edit turned one field into the other, and the zero
// Location if there is none.
func (s *Step) edit(before, after deploy.Field) release.Location {
	// A known value is written at the far end of its trace. For an unknown one,
	// the expression nearest to the release is the one that changed.
	text, known := after.Text.Known()
	return s.editIn(before.Trace, after.Trace, text, !known)
}

// editIn prefers a line that only head's trace has, then one that only base's
// has, then any edit inside an expression of several lines.
func (s *Step) editIn(before, after *value.Trace, written string, outermostFirst bool) release.Location {
	old, now := before.Places(outermostFirst), after.Places(outermostFirst)
	oldLines, newLines := s.lines(old, true), s.lines(now, false)
	for _, at := range now {
		if line := s.holding(at, written); line > 0 {
			return release.Location{Path: at.Filename, Line: line}
		}
		if location := deploy.Location(at); !isWholeFile(at) && s.Delta.Edited(location) && !oldLines[s.line(at, false)] {
			return location
		}
	}
	for _, at := range old {
		if location := deploy.Location(at); !isWholeFile(at) && s.Delta.Dropped(location) && !newLines[s.line(at, true)] {
			return s.Delta.InHead(location)
		}
	}
	for _, at := range now {
		if hunks := s.hunksIn(at); len(hunks) > 0 {
			line := min(max(hunks[0].HeadStart+1, at.Start.Line), len(s.Delta.File(at.Filename).Head))
			return release.Location{Path: at.Filename, Line: line}
		}
	}
	return release.Location{}
}

func isWholeFile(at hcl.Range) bool { return at.End.Column == 0 }

// line returns the first line of a place, without the spacing that a formatter changes.
func (s *Step) line(at hcl.Range, inBase bool) string {
	lines := s.Delta.File(at.Filename).Head
	if inBase {
		lines = s.Delta.File(at.Filename).Base
	}
	if at.Start.Line > len(lines) {
		return ""
	}
	line := lines[at.Start.Line-1]
	if len(line) > maxCompared {
		line = line[min(at.Start.Column-1, len(line)):min(at.Start.Column-1+maxCompared, len(line))]
	}
	return strings.Join(strings.Fields(line), "")
}

// maxCompared keeps a file of one long line from being read once for each release.
const maxCompared = 400

func (s *Step) lines(places []hcl.Range, inBase bool) map[string]bool {
	lines := make(map[string]bool, len(places))
	for i, at := range places {
		if i == 0 || at.Start != places[i-1].Start || at.Filename != places[i-1].Filename {
			lines[s.line(at, inBase)] = true
		}
	}
	return lines
}

// hunksIn returns the edits that touch a place of head.
func (s *Step) hunksIn(at hcl.Range) []source.Hunk {
	hunks := s.Delta.File(at.Filename).Hunks
	first := sort.Search(len(hunks), func(i int) bool { return hunks[i].HeadEnd >= at.Start.Line })
	end := sort.Search(len(hunks), func(i int) bool { return hunks[i].HeadStart >= at.End.Line })
	return hunks[first:max(first, end)]
}

// holding returns an edited line that has the text, inside a place of several
// lines such as a heredoc, or 0.
func (s *Step) holding(at hcl.Range, text string) int {
	if text == "" || at.End.Line == at.Start.Line {
		return 0
	}
	lines, searched := s.Delta.File(at.Filename).Head, 0
	for _, hunk := range s.hunksIn(at) {
		for i := max(hunk.HeadStart, at.Start.Line-1); i < min(hunk.HeadEnd, at.End.Line); i++ {
			if strings.Contains(lines[i], text) {
				return i + 1
			}
			if searched++; searched == maxSearched {
				return 0
			}
		}
	}
	return 0
}

func (s *Step) causes(before, after *item, differs, unresolved release.Field) map[release.Field]release.Location {
	causes := map[release.Field]release.Location{}
	for _, field := range (differs | unresolved).Each() {
		switch field {
		case release.Cluster:
			old, now := value.Join(before.Route, before.Target.Trace()), value.Join(after.Route, after.Target.Trace())
			causes[field] = cmp.Or(s.editIn(old, now, "", unresolved.Has(field)), after.declared())
		case release.StorageDriver:
			old, now := before.Target.Driver, after.Target.Driver
			causes[field] = cmp.Or(s.editIn(before.Route, after.Route, "", true), s.edit(old, now), after.declared())
		case release.Name:
			causes[field] = cmp.Or(s.fieldEdit(before.Name, after.Name), after.own(after.Name))
		case release.Namespace:
			causes[field] = cmp.Or(s.fieldEdit(before.Namespace, after.Namespace), after.own(after.Namespace))
		case release.StorageNamespace:
			causes[field] = causes[release.Namespace]
		default:
		}
	}
	return causes
}

// fieldEdit also looks at what replaces the resource that computes a field.
func (s *Step) fieldEdit(before, after deploy.Field) release.Location {
	at := s.edit(before, after)
	if old, now := s.replacedFeeder(after); at.Path == "" && old != nil {
		return s.edit(old.Replace, now.Replace)
	}
	return at
}

func (it *item) declared() release.Location {
	return cmp.Or(deploy.Location(it.Declared()), release.Location{Path: it.side().Root.Dir})
}

// own returns the place in the repository that is nearest to a release's argument.
func (it *item) own(field deploy.Field) release.Location {
	if places := field.Trace.Places(true); len(places) > 0 {
		return deploy.Location(places[0])
	}
	return it.declared()
}

// written returns the new line that gives a release of head an argument.
func (it *item) written(field deploy.Field) release.Location {
	own := it.own(field)
	if len(it.Address) == 1 && it.Address.Last().Key == "" && own.Line > 0 && it.step.Delta.Edited(own) {
		return own
	}
	text, _ := field.Text.Known()
	if at := it.step.editIn(nil, field.Trace, text, false); at.Path != "" {
		return at
	}
	// The name is old, so what is new is a call or a key that leads to it.
	for _, in := range it.Chain() {
		if at := it.step.editIn(nil, value.At(config.Header(in.Block), in.Key.Trace), "", true); at.Path != "" {
			return at
		}
	}
	return own
}

func ownerCause(before, after *item) release.Location {
	if before.step != after.step {
		return after.declared()
	}
	return after.step.addressCause(&before.Resource, before.now, &after.Resource)
}

// addressCause returns the label, count or for_each that gives a resource another address.
func (s *Step) addressCause(before *deploy.Resource, now addr.Address, after *deploy.Resource) release.Location {
	old, fallback := before.Chain(), release.Location{}
	for i, in := range after.Chain() {
		if i < len(now) && now[i] == in.Address.Last() {
			continue
		}
		header := deploy.Location(config.Header(in.Block))
		if i < len(now) && i < len(old) && now[i].Block == in.Address.Last().Block {
			if at := s.editIn(repetition(s.Base, old[i]), repetition(s.Head, in), "", true); at.Path != "" {
				return at
			}
		} else if header.Path != "" && s.Delta.Edited(header) {
			return header
		}
		fallback = cmp.Or(fallback, header)
	}
	return cmp.Or(fallback, deploy.Location(after.Declared()))
}

// repetition returns the origins of an instance's key, starting at its count or for_each.
func repetition(side *deploy.Snapshot, in *eval.Instance) *value.Trace {
	control := side.Blocks[in.Address.WithKey("").String()]
	trace := value.Join(in.Key.Trace, control)
	if expr := cmp.Or(config.Attr(in.Block, "count"), config.Attr(in.Block, "for_each")); expr != nil {
		return value.At(hcl.Range{Filename: expr.Range().Filename, Start: expr.Range().Start, End: expr.Range().Start}, trace)
	}
	return trace
}

// removalCause returns the edit that takes an instance of base away.
func (s *Step) removalCause(before *deploy.Resource, now addr.Address) release.Location {
	chain := before.Chain()
	for i, in := range chain {
		if len(now) != len(chain) || i < len(chain)-1 && s.Head.Has(now[:i+1]) {
			continue
		}
		if s.Head.Declares(now[:i+1]) {
			gone := value.Join(in.Key.Trace, s.Base.Blocks[in.Address.WithKey("").String()])
			if at := s.editIn(in.Key.Trace, nil, "", false); at.Path != "" {
				return at
			}
			if at := s.editIn(gone, s.Head.Blocks[now[:i+1].WithKey("").String()], "", false); at.Path != "" {
				return at
			}
		}
		if in.Scope.Editable() {
			return s.Delta.InHead(deploy.Location(config.Header(in.Block)))
		}
	}
	if at := before.Declared(); at.Filename != "" {
		return s.Delta.InHead(deploy.Location(at))
	}
	return release.Location{Path: s.Head.Root.Dir}
}

// plannedCause returns the edit for which a plan replaces a resource, or else its block.
func (s *Step) plannedCause(resource *planfile.Resource) release.Location {
	before, after := s.Base.Nearest(resource.Previous), s.Head.Nearest(resource.Address)
	for _, name := range resource.ReplacedBy() {
		if at := s.edit(s.Base.Argument(before, name), s.Head.Argument(after, name)); at.Path != "" {
			return at
		}
	}
	return deploy.Location((&deploy.Resource{Instance: after}).Declared())
}
