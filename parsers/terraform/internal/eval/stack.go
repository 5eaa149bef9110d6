package eval

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// The limits of one stack file, with the stacks that it names.
const (
	maxStackDepth = 16
	maxStackUnits = 20_000
)

// stack is a stack file of Terragrunt, where it is generated.
type stack struct {
	*configuration
	// folder is where the tree has the file, from which its sources start.
	folder string
}

// stackEntry is a unit block or a stack block.
type stackEntry struct {
	block *config.Block
	// dir is where Terragrunt copies it. Folder is where the tree has it, or "" if source is remote.
	dir, folder          string
	source, path, values value.Value
}

func (u *Unit) openStack(dir, folder string, values value.Value) *stack {
	name := path.Join(folder, config.StackFile)
	parsed := u.ev.reader.Terragrunt(name)
	if parsed == nil {
		panic(source.NewError(config.Location(u.At), fmt.Errorf("%s does not exist", name)))
	}
	if !slices.Contains(u.Files, name) {
		u.Files = append(u.Files, name)
	}
	return &stack{u.newConfiguration(parsed, dir, values), folder}
}

// entry mirrors processComponent of Terragrunt v1.0.
func (s *stack) entry(block *config.Block) stackEntry {
	u, env := s.unit, s.own.scope.Env()
	e := stackEntry{block: block, source: env.Eval(config.Attr(block, "source")), path: env.Eval(config.Attr(block, "path")), values: env.Eval(config.Attr(block, "values"))}
	name, known := env.Text(e.path).WithDefaults().Known()
	if e.path.Failed() || e.source.Failed() || e.source.IsNull() || known && (name == "" || !source.ValidPath(path.Clean(name))) {
		u.refuse(block, "", fmt.Sprintf("%s needs a source, and a path within the stack", config.Name(block)))
	}
	if !known {
		name = config.Label(block)
	}
	e.dir = path.Join(s.dir, discover.StackFolder, name)
	if flat := env.Eval(config.Attr(block, "no_dot_terragrunt_stack")); flat.IsTrue() {
		e.dir, e.path = path.Join(s.dir, name), e.path.From(flat)
	}
	if address, known := env.Text(e.source).WithDefaults().Known(); known && !isRemoteSource(address) {
		if folder, inside := u.ev.inCheckout(absolute(s.folder, address)); inside {
			e.folder = folder
		}
	}
	if u.At = config.Header(block); e.folder != "" {
		u.ev.fetched[e.dir] = e.folder
	}
	return e
}

// followStacks goes from the stack file to the unit's entry.
func (u *Unit) followStacks() {
	root := u.ev.root
	s := u.openStack(path.Dir(root.Config), path.Dir(root.Config), u.valuesIn(path.Dir(root.Config)))
	if root.Entries == nil {
		// This root stands for a stack whose units cannot be told.
		s.eachUnit(nil, new(int), func(stackEntry, []string) {})
	}
	u.place = nil
	for i, name := range root.Entries {
		e := s.entry(s.own.Blocks[name])
		u.place, u.dir, u.values, u.Written = value.Join(e.path.Trace, u.place), e.folder, e.values, config.Attr(e.block, "values")
		switch {
		case i < len(root.Entries)-1:
			s = u.openStack(e.dir, e.folder, e.values)
		case e.folder == "":
			u.fetchUnit(e)
		}
	}
}

// fetchUnit reads a unit from another repository, or leaves it unread.
func (u *Unit) fetchUnit(e stackEntry) {
	address, _ := e.source.AsString()
	u.dir, u.unread = e.dir, e.source
	if reference, ok := remote.Module(address, ""); ok && e.block.Type == "unit" {
		// While it is not read, [Unit.Source] asks for it as this very use.
		content := u.ev.reader.Open(remote.Use{User: u.ev.root.Name() + " " + SourceBlock, Source: reference.Source})
		if dir := path.Join(content.Dir, reference.Path); content.Read() && source.FetchedDirOf(dir) == source.FetchedDirOf(content.Dir) {
			u.dir, u.unread, u.ev.fetched[e.dir] = dir, value.Value{}, dir
		}
	}
}

// eachUnit visits the entries that are units, and the remote stacks.
func (s *stack) eachUnit(above []string, count *int, visit func(e stackEntry, entries []string)) {
	u := s.unit
	for _, name := range slices.Sorted(maps.Keys(s.own.Blocks)) {
		if !strings.HasPrefix(name, "unit.") && !strings.HasPrefix(name, "stack.") {
			continue
		}
		e, entries := s.entry(s.own.Blocks[name]), append(slices.Clip(above), name)
		if *count++; *count > maxStackUnits {
			panic(source.NewError(config.Location(u.At), source.Limit("a stack has more than the limit of %d entries", maxStackUnits)))
		}
		switch {
		case e.block.Type == "unit" || e.folder == "":
			visit(e, entries)
		case len(entries) > maxStackDepth:
			u.refuse(e.block, "source", fmt.Sprintf("stacks name each other in a cycle, or deeper than the limit of %d", maxStackDepth))
		default:
			u.openStack(e.dir, e.folder, e.values).eachUnit(entries, count, visit)
		}
	}
}

// StackUnits returns the folder and the entries of each unit that a stack file generates. The root must stand for the whole stack.
func (ev *Evaluator) StackUnits() (units map[string][]string, err *source.Error) {
	u, dir := ev.Unit, path.Dir(ev.root.Config)
	units = map[string][]string{}
	err = ev.Guard(func() {
		u.openStack(dir, dir, u.valuesIn(dir)).eachUnit(nil, new(int), func(e stackEntry, entries []string) { units[e.dir] = entries })
	})
	return units, err
}
