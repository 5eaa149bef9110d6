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

// fieldCause returns the line whose edit turned one field into the other, and the zero
// Location if there is none.
func (d *rootDiff) fieldCause(before, after deploy.Field) release.Location {
	// A known value is written at the far end of its trace. For an unknown one,
	// the expression nearest to the release is the one that changed.
	text, known := after.Text.Known()
	return d.traceCause(before.Trace, after.Trace, text, !known)
}

// traceCause prefers a line that only head's trace has, then one that only base's
// has, then any edit inside an expression of several lines.
func (d *rootDiff) traceCause(before, after *value.Trace, written string, outermostFirst bool) release.Location {
	old, now := before.Ranges(outermostFirst), after.Ranges(outermostFirst)
	oldLines, newLines := d.lines(old, true), d.lines(now, false)
	for _, at := range now {
		if line := d.editedLineWith(at, written); line > 0 {
			return release.Location{Path: at.Filename, Line: line}
		}
		if location := config.Location(at); !isWholeFile(at) && d.Delta.Edited(location) && !oldLines[d.line(at, false)] {
			return location
		}
	}
	for _, at := range old {
		if location := config.Location(at); !isWholeFile(at) && d.Delta.Dropped(location) && !newLines[d.line(at, true)] {
			return d.Delta.InHead(location)
		}
	}
	for _, at := range now {
		if hunks := d.hunksIn(at); len(hunks) > 0 {
			line := min(max(hunks[0].HeadStart+1, at.Start.Line), len(d.Delta.File(at.Filename).Head))
			return release.Location{Path: at.Filename, Line: line}
		}
	}
	return release.Location{}
}

func isWholeFile(at hcl.Range) bool { return at.End.Column == 0 }

// line returns the first line of a range, without the spacing that a formatter changes.
func (d *rootDiff) line(at hcl.Range, inBase bool) string {
	lines := d.Delta.File(at.Filename).Head
	if inBase {
		lines = d.Delta.File(at.Filename).Base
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

func (d *rootDiff) lines(ranges []hcl.Range, inBase bool) map[string]bool {
	lines := make(map[string]bool, len(ranges))
	for i, at := range ranges {
		if i == 0 || at.Start != ranges[i-1].Start || at.Filename != ranges[i-1].Filename {
			lines[d.line(at, inBase)] = true
		}
	}
	return lines
}

// hunksIn returns the edits that touch a range of head.
func (d *rootDiff) hunksIn(at hcl.Range) []source.Hunk {
	hunks := d.Delta.File(at.Filename).Hunks
	first := sort.Search(len(hunks), func(i int) bool { return hunks[i].HeadEnd >= at.Start.Line })
	end := sort.Search(len(hunks), func(i int) bool { return hunks[i].HeadStart >= at.End.Line })
	return hunks[first:max(first, end)]
}

// editedLineWith returns an edited line that has the text, inside a range of several
// lines such as a heredoc, or 0.
func (d *rootDiff) editedLineWith(at hcl.Range, text string) int {
	if text == "" || at.End.Line == at.Start.Line {
		return 0
	}
	lines, searched := d.Delta.File(at.Filename).Head, 0
	for _, hunk := range d.hunksIn(at) {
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

func (d *rootDiff) causes(before, after *instance, differs, unresolved release.Field) map[release.Field]release.Location {
	causes := map[release.Field]release.Location{}
	for _, field := range (differs | unresolved).Each() {
		switch field {
		case release.Cluster:
			old, now := value.Join(before.Route, before.Target.Trace()), value.Join(after.Route, after.Target.Trace())
			causes[field] = cmp.Or(d.traceCause(old, now, "", unresolved.Has(field)), after.declared())
		case release.StorageDriver:
			old, now := before.Target.Driver, after.Target.Driver
			causes[field] = cmp.Or(d.traceCause(before.Route, after.Route, "", true), d.fieldCause(old, now), after.declared())
		case release.Name:
			causes[field] = cmp.Or(d.identityCause(before.Name, after.Name), after.argumentLocation(after.Name))
		case release.Namespace:
			causes[field] = cmp.Or(d.identityCause(before.Namespace, after.Namespace), after.argumentLocation(after.Namespace))
		case release.StorageNamespace:
			causes[field] = causes[release.Namespace]
		default:
		}
	}
	return causes
}

// identityCause also looks at what replaces the resource that computes a field.
func (d *rootDiff) identityCause(before, after deploy.Field) release.Location {
	return cmp.Or(d.fieldCause(before, after), d.replacedOrigin(after).cause)
}

func (inst *instance) declared() release.Location {
	return cmp.Or(inst.Declared(), release.Location{Path: inst.side().Root.Path()})
}

// argumentLocation returns the location in the repository that is nearest to a release's argument.
func (inst *instance) argumentLocation(field deploy.Field) release.Location {
	if ranges := field.Trace.Ranges(true); len(ranges) > 0 {
		return config.Location(ranges[0])
	}
	return inst.declared()
}

// addedCause returns the new line that gives a release of head an argument.
func (inst *instance) addedCause(field deploy.Field) release.Location {
	nearest := inst.argumentLocation(field)
	if len(inst.Address) == 1 && inst.Address.Last().Key == "" && nearest.Line > 0 && inst.diff.Delta.Edited(nearest) {
		return nearest
	}
	text, _ := field.Text.Known()
	if at := inst.diff.traceCause(nil, field.Trace, text, false); at.Path != "" {
		return at
	}
	// The name is old, so what is new is a call or a key that leads to it.
	for _, in := range inst.Chain() {
		if at := inst.diff.traceCause(nil, value.At(config.Header(in.Block), in.Key.Trace), "", true); at.Path != "" {
			return at
		}
	}
	return nearest
}

func ownerCause(before, after *instance) release.Location {
	if before.diff != after.diff {
		return after.declared()
	}
	return after.diff.addressCause(&before.Resource, before.headAddress, &after.Resource)
}

// addressCause returns the label, count or for_each that gives a resource another address.
func (d *rootDiff) addressCause(before *deploy.Resource, moved addr.Address, after *deploy.Resource) release.Location {
	old, fallback := before.Chain(), release.Location{}
	for i, in := range after.Chain() {
		if i < len(moved) && moved[i] == in.Address.Last() {
			continue
		}
		header := config.Location(config.Header(in.Block))
		if i < len(moved) && i < len(old) && moved[i].Block == in.Address.Last().Block {
			if at := d.traceCause(repetition(d.Base, old[i]), repetition(d.Head, in), "", true); at.Path != "" {
				return at
			}
		} else if header.Path != "" && d.Delta.Edited(header) {
			return header
		}
		fallback = cmp.Or(fallback, header)
	}
	return cmp.Or(fallback, after.Declared())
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
func (d *rootDiff) removalCause(before *deploy.Resource, moved addr.Address) release.Location {
	chain := before.Chain()
	for i, in := range chain {
		if len(moved) != len(chain) || i < len(chain)-1 && d.Head.Has(moved[:i+1]) {
			continue
		}
		if d.Head.Declares(moved[:i+1]) {
			gone := value.Join(in.Key.Trace, d.Base.Blocks[in.Address.WithKey("").String()])
			if at := d.traceCause(in.Key.Trace, nil, "", false); at.Path != "" {
				return at
			}
			if at := d.traceCause(gone, d.Head.Blocks[moved[:i+1].WithKey("").String()], "", false); at.Path != "" {
				return at
			}
		}
		if in.Scope.InRepository() && in.Block.TypeRange.Filename != "" {
			return d.Delta.InHead(config.Location(config.Header(in.Block)))
		}
	}
	if at := before.Declared(); at.Path != "" {
		return d.Delta.InHead(at)
	}
	return release.Location{Path: d.Head.Root.Path()}
}

// plannedCause returns the edit for which a plan replaces a resource, or else its block.
func (d *rootDiff) plannedCause(resource *planfile.Resource) release.Location {
	before, after := d.Base.Nearest(resource.Previous), d.Head.Nearest(resource.Address)
	for _, name := range resource.ReplacedBy() {
		if at := d.fieldCause(d.Base.Argument(before, name), d.Head.Argument(after, name)); at.Path != "" {
			return at
		}
	}
	return (&deploy.Resource{Instance: after}).Declared()
}
