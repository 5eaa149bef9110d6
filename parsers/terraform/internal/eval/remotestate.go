package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// stateSettings lists, for each backend, the settings that say where the state
// is. Those with a question mark may be left out.
var stateSettings = map[string][]string{
	"s3":         {"bucket", "key"},
	"gcs":        {"bucket", "prefix"},
	"azurerm":    {"storage_account_name", "container_name", "key"},
	"remote":     {"organization", "workspaces.name"},
	"local":      {"path"},
	"consul":     {"path", "address?"},
	"http":       {"address"},
	"kubernetes": {"secret_suffix", "namespace?"},
	"oss":        {"bucket", "prefix?", "key"},
	"cos":        {"bucket", "prefix?", "key"},
}

// state is where a root keeps its state.
type state struct {
	backend  string
	settings []value.Value
	complete bool
	// workspace is what a reader of the state asks for.
	workspace value.Value
}

func (e Env) stateOf(backend string, settings value.Value) state {
	s := state{backend: backend, complete: stateSettings[backend] != nil}
	if backend == "cloud" {
		s.backend, s.complete = "remote", true
	}
	if !s.complete {
		s.settings = []value.Value{settings}
	}
	for _, setting := range stateSettings[s.backend] {
		name, optional := strings.CutSuffix(setting, "?")
		v := e.Path(settings, name)
		text, known := v.AsString()
		if inTree, ok := e.InTree(text); backend == "local" && known && ok {
			v = v.With(value.String(inTree).Shape)
		}
		s.settings, s.complete = append(s.settings, v), s.complete && (known || optional && v.IsNull())
	}
	if !s.complete {
		s.settings = append(s.settings, e.Path(settings, "workspaces"))
	}
	return s
}

func (s state) value() value.Value {
	return value.ListOf(value.String(s.backend), value.ListOf(s.settings...), s.workspace)
}

func (ev *Evaluator) stateKey(s state) string {
	return s.backend + ev.Symbol(value.ListOf(s.settings...)).Key
}

// State returns a key for the root's backend. It is distinctive if the block
// names the state, and does not leave that to `terraform init`.
func (ev *Evaluator) State() (key string, distinctive bool) {
	backend, settings := ev.backend()
	s := ev.RootScope.Env().stateOf(backend, settings)
	return ev.stateKey(s), slices.ContainsFunc([]string{"key", "prefix", "path", "workspaces", "address", "secret_suffix", "schema_name"},
		func(name string) bool { return !ev.RootScope.Env().Path(settings, name).IsNull() })
}

// backend returns the type and the settings of the root's backend.
func (ev *Evaluator) backend() (string, value.Value) {
	if backend, settings, found := ev.Unit.remoteState(); found {
		return backend, settings
	}
	backend, settings := "local", value.MapOf(map[string]*value.Entry{"path": value.Ready(value.String(defaultStateFile))})
	if block := ev.RootScope.Module.Backend; block != nil {
		backend = cmp.Or(strings.Join(block.Labels, ""), block.Type)
		if backend != "local" || config.Attr(block, "path") != nil {
			settings = ev.RootScope.Env().Body(block)
		}
	}
	return backend, settings
}

const defaultStateFile = "terraform.tfstate"

// StateAddress returns where the state is, as a text without credentials. It is null where the configuration does
// not name that. For a local state, the second result is its path from the root, with which it may move.
func (ev *Evaluator) StateAddress() (address value.Value, fromRoot string) {
	e := ev.RootScope.Env()
	backend, settings := ev.backend()
	if _, named := ev.State(); !named {
		return value.Value{}, ""
	}
	if name, known := e.Path(settings, "path").AsString(); backend == "local" && known && !path.IsAbs(name) {
		return value.Value{}, ""
	} else if inTree, inside := ev.inCheckout(name); backend == "local" && known && inside {
		fromRoot = discover.Relative(ev.root.Dir, inTree)
	}
	parts := []value.Value{value.String(backend + ":")}
	for _, name := range stateAddress {
		if v := e.Path(settings, name); !v.IsNull() && (name != "address" || backend != "consul") {
			parts = append(parts, value.String("/"), v.With(e.Text(v).Shape()))
		}
	}
	return e.Concat(parts...).From(settings), fromRoot
}

// stateAddress lists the settings by which any backend tells states apart.
var stateAddress = []string{
	"address", "organization", "storage_account_name", "container_name", "bucket", "namespace", "prefix", "path", "key",
	"secret_suffix", "schema_name", "workspaces.name", "workspaces.prefix",
}

// remoteState returns the state that a data source reads.
func (in *Instance) remoteState() state {
	if in.Type() == "data.tfe_outputs" {
		workspaces := value.MapOf(map[string]*value.Entry{"name": value.Ready(in.Argument("workspace"))})
		return in.Env.stateOf("remote", value.MapOf(map[string]*value.Entry{
			"organization": value.Ready(in.Argument("organization")), "workspaces": value.Ready(workspaces),
		}))
	}
	backend, _ := in.Argument("backend").AsString()
	s := in.Env.stateOf(backend, in.Argument("config"))
	if name, _ := in.Argument("workspace").AsString(); name != "default" {
		s.workspace = in.Argument("workspace")
	}
	return s
}

// Output names an output of another root, by that root's state.
type Output struct{ state, name string }

// Outputs is what one output is in the environments of its root.
type Outputs struct {
	// Keys holds a key of each environment's value. What a resource computes has none.
	Keys map[string]string
	// Known is set where all agree on a known value.
	Known bool
}

// remoteOutputs returns the outputs of another root. Each is known only if
// exactly one folder of the repository writes that state, and its environments
// agree on the value.
func (in *Instance) remoteOutputs(attribute string) value.Value {
	ev := in.Scope.Evaluator
	unknown := in.computed("outputs")
	symbol := *ev.Symbol(unknown)
	symbol.Label = in.Name + "." + attribute
	return unknown.With(value.Object{Symbol: &symbol, Attr: func(name string) value.Value {
		state := in.remoteState()
		output := Output{ev.stateKey(state), name}
		v, known := ev.agreedOutput(ev.writers(state), output)
		if known {
			return v
		}
		unknown := symbol.Attr(name)
		if ev.Altered[output] {
			unknown.Key += " altered"
		}
		return v.With(unknown)
	}})
}

// writers returns the environments of the one folder that writes a state.
func (ev *Evaluator) writers(wanted state) []*Evaluator {
	if ev.Isolated || !wanted.complete {
		return nil
	}
	further := ""
	if name, known := wanted.settings[0].AsString(); known && wanted.backend == "local" {
		further = path.Dir(name)
	}
	var writers []*Evaluator
	for _, root := range ev.reader.StatefulRoots(further) {
		other := ev.otherRoot(root)
		var key string
		if other.Guard(func() { other.Check(); key, _ = other.State() }) != nil || key != ev.stateKey(wanted) {
			continue
		}
		if root.Dir == ev.root.Dir || len(writers) > 0 && writers[0].root.Dir != root.Dir {
			return nil
		}
		writers = append(writers, other)
	}
	return writers
}

func (ev *Evaluator) otherRoot(root discover.Root) *Evaluator {
	if ev.otherRoots[root.Name()] == nil {
		root.Library = false
		other := New(ev.reader, root)
		other.Isolated, other.Meter = true, ev.Meter
		ev.otherRoots[root.Name()] = other
	}
	return ev.otherRoots[root.Name()]
}

// outputPart separates an output's name from the keys of a part of it.
const outputPart = "\x00"

func (ev *Evaluator) output(name string) (value.Value, bool) {
	keys := strings.Split(name, outputPart)
	v, declared := ev.RootScope.Output(keys[0])
	for _, key := range keys[1:] {
		v = ev.Attr(v, key)
	}
	return v, declared
}

// agreedOutput returns an output if it is known, and else only its origins.
func (ev *Evaluator) agreedOutput(writers []*Evaluator, output Output) (agreed value.Value, ok bool) {
	outputs := Outputs{Keys: map[string]string{}, Known: len(writers) > 0}
	var origins value.Value
	for i, writer := range writers {
		var v value.Value
		known, key := false, ""
		err := writer.Guard(func() {
			if v, known = writer.output(output.name); known {
				_, known = writer.Cty(v)
			}
			origins = origins.From(ev.DetachedOrigins(v))
			if known || len(ev.Origins(v).Trace.Refs()) == 0 {
				key = ev.Symbol(v).Key
			}
		})
		ev.Secrets, writer.Secrets = append(ev.Secrets, writer.Secrets...), nil
		if err.IsLimit() {
			panic(err)
		}
		outputs.Keys[writer.root.Name()] = key
		outputs.Known = outputs.Known && err == nil && known && (i == 0 || key == ev.Symbol(agreed).Key)
		agreed = v
	}
	if len(writers) > 0 {
		ev.Outputs[output] = outputs
	}
	if !outputs.Known {
		return origins, false
	}
	return ev.Detached(agreed), true
}
