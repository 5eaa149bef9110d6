package eval

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Unit is what Terragrunt makes a root module from: a source, the unit's own files, and generated ones.
type Unit struct {
	// At is the start of the unit's file, or the entry of its stack.
	At hcl.Range
	// Source stands for terraform.source as a module call, so that it is fetched and compared as one. It is nil without a source.
	Source *Instance
	// Files holds Terragrunt's files, once they are loaded: the unit's own, those that it includes, and those of its stacks.
	Files []string
	// Written is what the unit says of itself alone: its inputs, or the values of its entry. It may be nil.
	Written hclsyntax.Expression

	ev *Evaluator
	// dir is where the tree has the unit's files, and place is the origin of where Terragrunt has them.
	dir   string
	place *value.Trace
	// config is nil for a unit of another repository that is not read. Unread is then that source, and values what its stack passes.
	config         *configuration
	unread, values value.Value
	configs        map[string]*configuration
	// pieces holds the parts of each generated file's template.
	pieces map[*value.Entry]func() []piece
	// depth counts the units that depend on it in this evaluation.
	depth int
}

// SourceBlock is the address of [Unit.Source].
const SourceBlock = "terraform.source"

// located adds to a value that it follows from where the unit is.
func (u *Unit) located(v value.Value) value.Value {
	v.Trace = value.Join(v.Trace, u.place)
	return v
}

// open reads the unit's configuration.
func (u *Unit) open() {
	ev, root := u.ev, u.ev.root
	u.Files, u.dir = []string{root.Config}, root.Dir
	u.At = hcl.Range{Filename: root.Config, Start: hcl.InitialPos, End: hcl.InitialPos}
	u.place = value.At(hcl.Range{Filename: root.Config, Start: hcl.InitialPos, End: hcl.Pos{Line: 1}}, nil)
	name := root.Config
	if path.Base(name) == config.StackFile {
		if u.followStacks(); !u.unread.IsNull() {
			return
		}
		name = path.Join(u.dir, config.UnitFile)
		u.Files = append(u.Files, name)
	} else {
		u.values = u.valuesIn(u.dir)
	}
	parsed := cmp.Or(ev.reader.Terragrunt(name), ev.reader.Terragrunt(name+".json"))
	if parsed == nil {
		panic(source.NewError(config.Location(u.At), fmt.Errorf("%s does not exist", source.ShowFetched(name))))
	}
	if inputs := parsed.Body.Attributes["inputs"]; inputs != nil && root.Entries == nil {
		u.Written = inputs.Expr
	}
	if parsed.Encrypted {
		ev.Encrypted = append(ev.Encrypted, name)
		ev.gap(name, "the file is encrypted")
	}
	u.config = u.newConfiguration(parsed, root.Dir, u.values)
	for _, file := range u.config.includes {
		u.Files = append(u.Files, file.Path)
	}
}

// valuesIn returns what a folder's file of values holds, or null.
func (u *Unit) valuesIn(dir string) value.Value {
	if file := u.ev.reader.File(u.ev.inFetched(path.Join(dir, config.ValuesFile))); file != nil {
		return u.ev.RootScope.Env().attributes(file)
	}
	return value.Value{}
}

// sourceAddress returns the unit's source as a module block would spell it, and the folder if it is in the tree.
func (u *Unit) sourceAddress() (written value.Value, address, version, dir string) {
	if written = u.unread; u.config != nil {
		written = u.config.argument("terraform", "source")
	}
	if failure, failed := written.Shape.(value.Failure); failed {
		_, block := u.config.strongest("terraform", "source")
		u.refuse(block, "source", "the source cannot be evaluated: "+failure.Reason)
	}
	text := u.ev.Text(written).WithDefaults()
	address, known := text.Known()
	switch {
	case written.IsNull() || known && address == "":
		return written, "", "", u.dir
	case !known:
		return written, strings.ReplaceAll(text.Shown().String(), "?", ""), "", ""
	case strings.HasPrefix(address, "tfr://"):
		address, query, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(address, "tfr://"), "/"), "?")
		arguments, _ := url.ParseQuery(query)
		return written, address, arguments.Get("version"), ""
	case isRemoteSource(address):
		return written, address, "", ""
	}
	if name, inside := u.ev.InTree(absolute(u.ev.root.Dir, strings.TrimPrefix(address, "file://"))); inside {
		return written, "./" + discover.Relative(u.ev.root.Dir, name), "", name
	}
	return written, address, "", ""
}

// isRemoteSource mirrors go-getter's detectors, after which anything is a path.
func isRemoteSource(address string) bool {
	host, _, _ := strings.Cut(address, "/")
	return !strings.HasPrefix(address, "file://") && (strings.ContainsAny(host, ":@") || strings.Contains(strings.TrimLeft(host, "."), ".") && strings.Count(address, "/") > 1)
}

// Describe returns what tells whether a unit is a root, and which module it uses.
func (ev *Evaluator) Describe() *discover.Unit {
	u, unit := ev.Unit, &discover.Unit{Root: ev.root}
	unit.Broken = ev.Guard(func() {
		u.open()
		_, address, _, dir := u.sourceAddress()
		if dir == "" || source.IsFetched(dir) {
			unit.MayHoldRelease = !catalog.Unrelated(address)
		} else if module, err := ev.reader.Folder(dir); err == nil {
			unit.Module = module
		} else {
			// It is missing, or in a submodule.
			unit.MayHoldRelease = true
		}
	}) != nil
	unit.Uses = u.Files[min(1, len(u.Files)):]
	for _, name := range u.Files {
		_, text, _ := ev.reader.ReadFile(name)
		unit.MayHoldRelease = unit.MayHoldRelease || strings.Contains(string(text), "helm_release")
	}
	return unit
}

// load makes the root module.
func (u *Unit) load() {
	ev := u.ev
	u.open()
	u.checkBackends()
	own, _ := ev.reader.Module(u.dir)
	if source.IsFetched(u.dir) {
		own, _ = ev.reader.FetchedModule(u.dir, "")
	}
	scope := newScope(ev, config.NewModule(u.dir, nil, nil), inRepository)
	files, moduleDir := map[string]*config.File{}, u.dir
	if u.Source = u.sourceCall(); u.Source != nil && u.Source.Callee().Module != nil {
		callee := u.Source.Callee()
		files, moduleDir, u.Source.inner = callee.Module.Files(), callee.Module.Dir, scope
		scope.origin, scope.folder = callee.origin, callee.folder
		if callee.origin <= fetched {
			ev.dir = cmp.Or(callee.folder, moduleDir)
		}
	}
	maps.Copy(files, own.Files())
	varFiles := u.automaticVarFiles(moduleDir)
	u.generate(files, varFiles)
	scope.Module = config.NewModule(moduleDir, config.LoadOrder(slices.Sorted(maps.Keys(files))), func(name string) *config.File { return files[name] })
	if ev.RootScope = scope; u.Source != nil && u.Source.inner == nil {
		// That is where its providers are.
		scope.callees, u.Source.Scope = u.Source.Scope.callees, scope
	}
	// Only those of the configuration are left to follow.
	configured := ev.varFiles[len(ev.varFiles)-len(ev.root.VarFiles):]
	ev.varFiles = slices.Concat(inLoadOrder(varFiles), u.extraVarFiles(), configured)
	lock, found := ev.reader.UnitLock(u.dir)
	if !found {
		lock = ev.reader.Lock(moduleDir)
	}
	binary, _ := u.section("terraform_binary").AsString()
	ev.Lock, ev.Lock.Tofu = lock, lock.Tofu || strings.Contains(binary, "tofu")
}

// checkBackends refuses a remote_state block without a backend, as Terragrunt does.
func (u *Unit) checkBackends() {
	if u.config == nil {
		return
	}
	for _, file := range u.config.mergedFiles() {
		if block := file.Blocks["remote_state"]; block != nil && config.Attr(block, "backend") == nil {
			u.refuse(block, "backend", "remote_state has no backend")
		}
	}
}

// section is null for a unit that is not read.
func (u *Unit) section(name string) value.Value {
	switch {
	case u.config == nil && name == "inputs":
		return u.values
	case u.config == nil:
		return value.Value{}
	case name == "terraform_binary":
		for _, file := range slices.Backward(u.config.mergedFiles()) {
			if v := file.section(name); !v.IsNull() {
				return v
			}
		}
		return value.Value{}
	default:
		return u.config.section(name)
	}
}

// sourceCall returns nil for a unit without a source.
func (u *Unit) sourceCall() *Instance {
	written, address, version, dir := u.sourceAddress()
	if address == "" {
		return nil
	}
	at := u.At
	if ranges := written.Trace.Ranges(true); len(ranges) > 0 {
		at = ranges[0]
	}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	add := func(name string, at hcl.Range, compute func() value.Value) {
		body.Attributes[name] = newAttribute(name, at, compute)
	}
	add("source", at, func() value.Value { return written.With(value.String(address).Shape) })
	if version != "" {
		add("version", at, func() value.Value { return written.With(value.String(version).Shape) })
	}
	if dir == "" {
		inputs := u.section("inputs")
		for _, name := range slices.DeleteFunc(slices.Clone(keysOf(inputs)), func(name string) bool { return !IsInput(name) }) {
			add(name, hcl.Range{}, func() value.Value { return u.ev.Attr(inputs, name) })
		}
		if table, isMap := inputs.Shape.(*value.Map); inputs.Opaque() || isMap && table.Rest != nil {
			add("inputs", hcl.Range{}, func() value.Value { return inputs })
		}
	}
	scope := newScope(u.ev, config.NewModule(u.ev.root.Dir, nil, nil), inRepository)
	in := &Instance{
		Address: addr.Address{{Block: SourceBlock}}, Name: SourceBlock, Scope: scope, Env: scope.Env(),
		Block: &config.Block{Type: "module", Body: body, TypeRange: at},
	}
	if source.IsFetched(dir) {
		// It lies in the same other repository as the unit.
		module, _ := u.ev.reader.FetchedModule(dir, "")
		folder := path.Join(u.ev.root.Dir, ".terragrunt-cache", path.Base(dir))
		u.ev.fetched[folder], scope.callees[SourceBlock] = dir, &Callee{Source: source.Unversioned(dir), Module: module, origin: fetched, folder: folder}
	}
	return in
}

// SourceAt returns the line that names the unit's module, or else the unit.
func (u *Unit) SourceAt() release.Location {
	if u.Source != nil {
		return config.Location(u.Source.Block.TypeRange)
	}
	return config.Location(u.At)
}

// folderOf returns the folder from which Terraform gets a relative path: the unit's own files lie over the module's. The Unit may be nil.
func (u *Unit) folderOf(name, moduleDir string) string {
	if u != nil && moduleDir != u.ev.root.Dir && source.ValidPath(path.Clean(name)) && path.Clean(name) != "." && u.ev.reader.Has(path.Join(u.dir, name)) {
		return u.ev.root.Dir
	}
	return moduleDir
}

// input returns what the unit passes for a variable.
func (u *Unit) input(name string) (value.Value, bool) {
	env, inputs := u.ev.RootScope.Env(), u.section("inputs")
	table, isMap := inputs.Shape.(*value.Map)
	switch {
	case isMap && table.Entries[name] != nil, inputs.Failed():
		return env.Attr(inputs, name), true
	case !inputs.Opaque() && (!isMap || table.Rest == nil):
		return value.Value{}, false
	}
	if fallback := config.Attr(u.ev.RootScope.Module.Blocks["var."+name], "default"); fallback != nil {
		return env.Function("lookup", inputs, value.String(name), Env{Scope: env.Scope, boundOnly: true}.Eval(fallback)), true
	}
	return env.Attr(inputs, name), true
}

// remoteState returns the type and the settings of its backend, if it names one. The Unit may be nil.
func (u *Unit) remoteState() (backend string, settings value.Value, found bool) {
	if u == nil {
		return "", settings, false
	}
	env, state := u.ev.RootScope.Env(), u.section("remote_state")
	if state.IsNull() {
		return "", settings, false
	}
	return env.Text(env.Path(state, "backend")).Shown().String(), env.Path(state, "config"), true
}
