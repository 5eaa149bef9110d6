// Package eval evaluates a root's configuration on demand. What cannot be known
// offline becomes a symbol, and every value keeps the lines that it came from.
package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Evaluator evaluates one root. Its methods, and those of all that it returns,
// must be called inside [Evaluator.Guard].
type Evaluator struct {
	*value.Meter
	// RootScope is the root module.
	RootScope *Scope
	// Unit is set for a unit of Terragrunt.
	Unit *Unit
	Lock config.Lock
	Gaps []release.Gap
	// Secrets holds the strings inside the sensitive values that were read.
	Secrets []string
	// Encrypted lists the files that were needed and cannot be read.
	Encrypted []string
	// Paths are the partly unknown paths that file functions were given.
	Paths []UnknownPath
	// AssumedFileMissing is set once a path that was only assumed has led to no file.
	AssumedFileMissing bool
	// Outputs holds what each output of another root that was read is in each of its environments.
	Outputs map[Output]Outputs
	Options

	root discover.Root
	// dir is the folder in which Terraform runs.
	dir       string
	reader    *discover.Reader
	installed *discover.Installation
	// fetched holds the folder of each fetched source, by the path at which Terraform has it.
	fetched   map[string]string
	varFiles  []*config.File
	instances map[string]*Instance
	count     int
	// unread holds the module sources that a gap has named.
	unread map[string]bool

	// at is the innermost expression of the repository that is being evaluated.
	at    hcl.Range
	depth int

	documents  map[documentKey]document
	notedPaths map[string]bool
	// sources maps the content of each file that was read to its path.
	sources    map[string]string
	templates  map[document]hclsyntax.Expression
	decoded    map[decodedKey]value.Value
	columns    map[columnKey][]value.Value
	otherRoots map[string]*Evaluator
	// generated holds, for the expressions of generated files, what Terragrunt made them from.
	generated map[hclsyntax.Expression]*generatedExpression
}

// Options are what an evaluation takes for granted.
type Options struct {
	// Isolated keeps the outputs of other roots unknown. Those that are Altered
	// are other unknowns than they would be without it.
	Isolated bool
	Altered  map[Output]bool
	// Supplied names root variables that are given from outside, whatever their default.
	Supplied map[string]bool
	// SkipBrokenFiles leaves out the configuration files that do not parse.
	SkipBrokenFiles bool
	// SwitchesOn gives a Disabled instance to each block that only a root variable's default turns off.
	SwitchesOn bool
	// Assumed gives the unknown parts of paths their text, by their keys.
	Assumed map[string]string
}

// New returns the evaluator of a root that the reader's tree has.
func New(reader *discover.Reader, root discover.Root) *Evaluator {
	ev := &Evaluator{
		Meter: &value.Meter{}, Lock: reader.Lock(root.Dir), root: root, dir: root.Dir, reader: reader, varFiles: reader.VarFiles(root),
		Outputs: map[Output]Outputs{}, instances: map[string]*Instance{}, unread: map[string]bool{}, columns: map[columnKey][]value.Value{},
		fetched: map[string]string{}, documents: map[documentKey]document{}, notedPaths: map[string]bool{}, sources: map[string]string{},
		templates: map[document]hclsyntax.Expression{}, decoded: map[decodedKey]value.Value{}, otherRoots: map[string]*Evaluator{},
	}
	module, _ := reader.Module(root.Dir)
	if root.IsUnit() {
		// [Evaluator.Check] finds the module.
		module, ev.Unit = config.NewModule(root.Dir, nil, nil), &Unit{ev: ev, configs: map[string]*configuration{}}
	}
	ev.RootScope = newScope(ev, module, inRepository)
	return ev
}

// Guard runs work, and returns the error, limit or panic that ended it.
func (ev *Evaluator) Guard(work func()) (err *source.Error) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
			return
		case *source.Error:
			err = recovered
		case *value.Abort:
			err = source.NewError(config.Location(ev.at), recovered.Err)
		default:
			err = &source.Error{Reason: "evaluation gave up: " + redact.Panic(recovered), At: config.Location(ev.at)}
		}
		ev.depth, ev.at = 0, hcl.Range{}
	}()
	work()
	return nil
}

// Check refuses a root whose own files do not parse.
func (ev *Evaluator) Check() {
	if ev.Unit != nil && ev.Unit.Files == nil {
		ev.Unit.load()
	}
	for _, file := range ev.varFiles {
		if file.Err != nil {
			panic(file.Err)
		}
		if file.Encrypted {
			ev.Encrypted = append(ev.Encrypted, file.Path)
		}
	}
	for _, name := range slices.Concat(ev.Encrypted, ev.reader.EncryptedVarFiles(ev.root.Dir)) {
		ev.gap(name, "the file is encrypted, so the variables that it may set are unknown")
	}
	ev.checkModule(ev.RootScope.Module)
}

func (ev *Evaluator) checkModule(module *config.Module) {
	if module.Err != nil && (!ev.SkipBrokenFiles || module.Err.Limit) {
		panic(module.Err)
	}
	for _, file := range module.Skipped {
		if file.Encrypted {
			ev.Encrypted = append(ev.Encrypted, file.Path)
			ev.gap(file.Path, "the file is encrypted")
		}
	}
	for _, name := range ev.reader.Dangling(module.Dir) {
		ev.gap(name, "the symlink leads to no file in the repository")
	}
}

func (ev *Evaluator) gap(path, reason string) {
	if gap := (release.Gap{Path: path, Reason: reason}); path != "" && !slices.Contains(ev.Gaps, gap) {
		ev.Gaps = append(ev.Gaps, gap)
	}
}

func (ev *Evaluator) installation() *discover.Installation {
	if ev.installed == nil {
		ev.installed = ev.reader.Installation(ev.root.Dir)
	}
	return ev.installed
}

// Instance returns the resource that a [value.Ref] names.
func (ev *Evaluator) Instance(address string) *Instance { return ev.instances[address] }

// MarkSecret marks a value as secret, and notes its text for redaction.
func (ev *Evaluator) MarkSecret(v value.Value) value.Value {
	ev.Walk(v, func(inner value.Value) {
		_, isBool := inner.AsBool()
		_, isNumber := inner.AsInt()
		if text, known := inner.AsString(); known && text != "" && !isBool && (!isNumber || len(text) > 3) {
			ev.Secrets = append(ev.Secrets, text)
		}
	})
	v.Secret = true
	return v
}

// NoteSensitiveVariables notes the values of a module's sensitive variables, whether or
// not anything reads them: also the defaults and assignments that are overridden.
func (s *Scope) NoteSensitiveVariables() {
	constant := Env{Scope: s, boundOnly: true}
	for _, block := range s.Module.Names {
		name, isVariable := strings.CutPrefix(block, "var.")
		if !isVariable || !constant.Eval(config.Attr(s.Module.Blocks[block], "sensitive")).IsTrue() {
			continue
		}
		s.variable(name)
		s.MarkSecret(constant.Eval(config.Attr(s.Module.Blocks[block], "default")))
		for _, file := range s.varFiles {
			if attribute := file.Body.Attributes[name]; attribute != nil && s.Call == nil {
				s.MarkSecret(constant.Eval(attribute.Expr))
			}
		}
	}
}

// enter makes an expression the location of any error from now on, unless it is outside the repository.
func (ev *Evaluator) enter(at hcl.Range) {
	if at.Filename != "" {
		ev.at = at
	}
}
