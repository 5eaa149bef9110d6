package eval

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// configuration is a file of Terragrunt with those that it includes. It mirrors pkg/config of Terragrunt v1.0.
type configuration struct {
	unit *Unit
	// dir is what get_terragrunt_dir gives, in the included files too.
	dir string
	// values is what a stack passes.
	values   value.Value
	own      *terragruntFile
	includes []*terragruntFile
	// incomplete stands for an included file that cannot be read.
	incomplete *value.Value
	merged     map[string]*value.Entry
}

// terragruntFile is one file of a configuration.
type terragruntFile struct {
	*config.Terragrunt
	*configuration
	// dir is the file's own folder, at which its relative paths start.
	dir   string
	scope *Scope
	// include is the block that names it, and nil for the configuration's own.
	include  *config.Block
	strategy string
}

// The merge strategies that differ from the default.
const deepMerge, noMerge = "deep", "no_merge"

func (u *Unit) newConfiguration(parsed *config.Terragrunt, dir string, values value.Value) *configuration {
	c := &configuration{unit: u, dir: dir, values: values, merged: map[string]*value.Entry{}}
	c.own = c.newFile(parsed, dir)
	for _, block := range parsed.ByType["include"] {
		env := c.own.scope.Env()
		written := env.Eval(config.Attr(block, "path"))
		name, included := u.readFile(env, written)
		switch {
		case written.Failed():
			u.refuse(block, "path", "the path of an include cannot be evaluated: "+written.Shape.(value.Failure).Reason)
		case included == nil && name != "" && !u.ev.reader.IsIgnored(name):
			u.refuse(block, "path", fmt.Sprintf("the included file %s does not exist", name))
		case included == nil || included.Encrypted:
			unknown := u.ev.UnknownCall("include", written)
			c.incomplete = &unknown
			u.ev.gap(parsed.Path, "an included file is not in the repository, or cannot be read")
			continue
		case included.ByType["include"] != nil:
			u.refuse(included.ByType["include"][0], "path", "an included file includes another, which Terragrunt refuses")
		}
		file := c.newFile(included, path.Dir(name))
		file.strategy, _ = env.Eval(config.Attr(block, "merge_strategy")).AsString()
		file.include, c.includes = block, append(c.includes, file)
	}
	return c
}

func (c *configuration) newFile(parsed *config.Terragrunt, dir string) *terragruntFile {
	if parsed.Err != nil {
		panic(parsed.Err)
	}
	file := &terragruntFile{Terragrunt: parsed, configuration: c, dir: dir, scope: newScope(c.unit.ev, nil, inRepository)}
	file.scope.file = file
	return file
}

// readFile returns the path, as Terragrunt sees it, of the file that a value names, and that file if it exists.
// The path is empty where it is not known, or outside the repository.
func (u *Unit) readFile(env Env, written value.Value) (string, *config.Terragrunt) {
	text, known := env.Text(written).WithDefaults().Known()
	name, inside := u.ev.inCheckout(absolute(env.file.configuration.dir, text))
	if !known || !inside || written.IsNull() {
		return "", nil
	}
	for _, candidate := range []string{name, path.Join(name, config.UnitFile)} {
		inTree := u.ev.inFetched(candidate)
		if parsed := u.ev.reader.Terragrunt(inTree); parsed != nil {
			if parsed.Encrypted {
				u.ev.Encrypted = append(u.ev.Encrypted, inTree)
			}
			return candidate, parsed
		}
	}
	return name, nil
}

// refuse ends the evaluation at an argument of a block, or at the block.
func (u *Unit) refuse(block *config.Block, argument, reason string) {
	at := config.Header(block)
	if expr := config.Attr(block, argument); expr != nil {
		at = expr.Range()
	}
	if at.Filename == "" {
		at = u.At
	}
	panic(source.NewError(config.Location(at), errors.New(reason)))
}

// mergedFiles returns the files that count, the weakest first.
func (c *configuration) mergedFiles() []*terragruntFile {
	return append(slices.DeleteFunc(slices.Clone(c.includes), func(f *terragruntFile) bool { return f.strategy == noMerge }), c.own)
}

// strongest returns the file and the block in which an argument is last set, or nil.
func (c *configuration) strongest(block, argument string) (*terragruntFile, *config.Block) {
	for _, file := range slices.Backward(c.mergedFiles()) {
		if config.Attr(file.Blocks[block], argument) != nil {
			return file, file.Blocks[block]
		}
	}
	return nil, nil
}

// argument evaluates that argument.
func (c *configuration) argument(block, name string) value.Value {
	file, found := c.strongest(block, name)
	if file == nil {
		return value.Value{}
	}
	return file.included(file.scope.Env().Eval(config.Attr(found, name)))
}

// included adds to a value of the file the line that includes it.
func (f *terragruntFile) included(v value.Value) value.Value {
	if f.include != nil {
		for _, name := range []string{"path", "merge_strategy"} {
			if expr := config.Attr(f.include, name); expr != nil {
				v.Trace = value.Join(v.Trace, value.At(expr.Range(), nil))
			}
		}
	}
	return v
}

// reference resolves the first name of a traversal.
func (f *terragruntFile) reference(name string) value.Value {
	switch name {
	case "local":
		return f.section("locals")
	case "dependency", "feature":
		return f.configuration.section(name)
	case "values":
		if !f.values.IsNull() {
			return f.values
		}
	case "include":
		return f.scope.once(name, func() value.Value {
			exposed := map[string]*value.Entry{}
			for _, file := range f.includes {
				if len(file.include.Labels) == 0 {
					return file.included(asValue(file.section))
				}
				exposed[config.Label(file.include)] = value.Ready(file.included(asValue(file.section)))
			}
			if f.incomplete != nil {
				return f.incomplete.With(&value.Map{Entries: exposed, Rest: f.scope.Symbol(*f.incomplete)})
			}
			return value.MapOf(exposed)
		})
	}
	return value.Fail("%s is not defined", name)
}

// asValue returns what `include` exposes, and what read_terragrunt_config gives.
func asValue(section func(string) value.Value) value.Value {
	entries := map[string]*value.Entry{}
	for _, name := range []string{"locals", "inputs", "dependency", "feature", "generate", "remote_state", "terraform"} {
		entries[name] = value.Lazy(nil, func() value.Value { return section(name) })
	}
	return value.MapOf(entries)
}

// section returns one part of this file alone. What it lacks is null.
func (f *terragruntFile) section(name string) value.Value {
	return f.scope.once(name, func() value.Value {
		env, entries := f.scope.Env(), map[string]*value.Entry{}
		if attribute := f.Body.Attributes[name]; attribute != nil {
			return env.Eval(attribute.Expr)
		}
		switch name {
		case "locals":
			for local, attribute := range f.Locals {
				entries[local] = value.Lazy(nil, func() value.Value { return env.Eval(attribute.Expr) })
			}
			return value.MapOf(entries)
		case "dependency", "feature":
			return f.configuration.section(name)
		case "generate":
			for _, block := range f.ByType[name] {
				entries[config.Label(block)] = value.Ready(f.unit.generateBlock(env, block))
			}
			return value.MapOf(entries)
		}
		if block := f.Blocks[name]; block != nil {
			return env.Body(block)
		}
		return value.Value{}
	})
}

// evaluated is an expression whose value Terragrunt supplies.
type evaluated struct {
	*hclsyntax.LiteralValueExpr
	entry *value.Entry
}

func newAttribute(name string, at hcl.Range, compute func() value.Value) *hclsyntax.Attribute {
	return &hclsyntax.Attribute{Name: name, Expr: &evaluated{&hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}, value.Lazy(nil, compute)}}
}

// Failures returns the locals and inputs that do not evaluate, by their names. Terragrunt refuses the unit for any.
func (u *Unit) Failures() map[string]*source.Error {
	failures := map[string]*source.Error{}
	check := func(name string, v value.Value) {
		if failure, failed := u.ev.FirstFailure(v); failed {
			at := u.At
			if ranges := failure.Trace.Ranges(false); len(ranges) > 0 {
				at = ranges[0]
			}
			failures[name] = &source.Error{At: config.Location(at), Reason: name + " cannot be evaluated: " + failure.Shape.(value.Failure).Reason}
		}
	}
	if u.config == nil {
		return nil
	}
	for _, file := range append(slices.Clone(u.config.includes), u.config.own) {
		for _, name := range slices.Sorted(maps.Keys(file.Locals)) {
			check("local."+name, u.ev.Attr(file.section("locals"), name))
		}
	}
	inputs := u.config.section("inputs")
	if inputs.Failed() {
		check("inputs", inputs)
	}
	for _, name := range keysOf(inputs) {
		check("the input "+name, u.ev.Attr(inputs, name))
	}
	return failures
}
