package eval

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

const (
	// checkout stands for the absolute path of the repository, which is not known.
	checkout = "/<repository>"
	// unknownPart stands in a path for a symbol.
	unknownPart = "\x00"
)

// InTree returns the path in the repository of a path that the configuration
// gives, and false if it lies outside.
func (ev *Evaluator) InTree(name string) (string, bool) {
	name, inside := ev.inCheckout(name)
	return ev.inFetched(name), inside
}

// InTree is [Evaluator.InTree] for the paths of a module, or of one of Terragrunt's files.
func (s *Scope) InTree(name string) (string, bool) {
	if s.file != nil {
		name = absolute(s.file.dir, name)
	}
	return s.Evaluator.InTree(name)
}

// absolute resolves a path from a folder of the repository.
func absolute(dir, name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return name
	}
	// Joining them would lose a .. that leaves the repository.
	return checkout + "/" + path.Join(dir, name)
}

// inCheckout is [Evaluator.InTree] as Terraform sees it, with the remote modules installed.
func (ev *Evaluator) inCheckout(name string) (string, bool) {
	if rest, isAbsolute := strings.CutPrefix(name, checkout); isAbsolute {
		name = path.Clean("./" + rest)
	} else if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return "", false
	} else {
		name = path.Join(ev.Unit.folderOf(name, ev.dir), name)
	}
	return name, source.ValidPath(name) && !source.IsFetched(name)
}

// UnknownPath is a path that is partly unknown, and so could be several files.
type UnknownPath struct {
	pattern source.Pattern
	parts   []*value.Symbol
	// choice is set where the pattern is one branch of a conditional, and dir is then the root's.
	choice *value.Symbol
	dir    string
}

// Open reports whether nothing at all is known of the path, as in file(var.path).
func (p UnknownPath) Open() bool {
	return len(p.parts) > 0 && path.Clean(strings.Join(p.pattern, "")) == p.dir
}

// Assumption is a text for each unknown part of a path.
type Assumption struct {
	// Texts is for [Options.Assumed].
	Texts map[string]string
	// Clause says it for people.
	Clause string
}

// Matcher returns a function that gives the assumption under which the path is a file.
func (p UnknownPath) Matcher() func(name string) (Assumption, bool) {
	match := p.pattern.Matcher()
	return func(name string) (Assumption, bool) {
		texts, parts := match(name), p.parts
		if texts == nil {
			return Assumption{}, false
		}
		if p.choice != nil {
			texts, parts = []string{discover.Relative(p.dir, name)}, []*value.Symbol{p.choice}
		}
		assumption := Assumption{Texts: map[string]string{}}
		var clauses []string
		for i, part := range parts {
			if earlier, repeated := assumption.Texts[part.Key]; repeated && earlier != texts[i] {
				return Assumption{}, false
			} else if !repeated && part.Key != "" {
				assumption.Texts[part.Key], clauses = texts[i], append(clauses, fmt.Sprintf("%s is %q", part.Label, texts[i]))
			}
		}
		assumption.Clause = strings.Join(clauses, " and ")
		return assumption, len(clauses) > 0
	}
}

// assumed returns the text of a path, with unknownPart for each symbol that nothing is assumed of.
func (e Env) assumed(v value.Value) (written string, unknown []*value.Symbol) {
	for _, part := range e.Text(v) {
		written += strings.ReplaceAll(part.Literal, unknownPart, "")
		if part.Symbol == nil {
			continue
		}
		if text, ok := e.Assumed[part.Symbol.Key]; ok {
			written += text
		} else {
			written, unknown = written+unknownPart, append(unknown, part.Symbol)
		}
	}
	return written, unknown
}

// pathOf returns the file that a value names. If that is not known, it notes which files it could be.
func (e Env) pathOf(v value.Value) (string, bool) {
	written, unknown := e.assumed(v)
	if len(unknown) == 0 {
		name, inTree := e.InTree(written)
		return name, inTree && written != ""
	}
	if !v.IsChoice() {
		e.notePath(written, unknown, nil)
		return "", false
	}
	e.eachBranch(v, func(branch value.Value) value.Value {
		written, parts := e.assumed(branch)
		e.notePath(written, parts, unknown[0])
		return branch
	})
	return "", false
}

func (e Env) notePath(written string, parts []*value.Symbol, choice *value.Symbol) {
	name, inTree := e.InTree(written)
	pattern := source.Pattern(strings.Split(name, unknownPart))
	// A .. after an unknown part takes that part away.
	if !inTree || len(pattern) != len(parts)+1 {
		return
	}
	key := fmt.Sprintf("%q", name)
	for _, part := range append(slices.Clip(parts), cmp.Or(choice, &value.Symbol{})) {
		key += " " + part.Key
	}
	if !e.notedPaths[key] {
		e.notedPaths[key] = true
		e.reader.ID(pattern.Dir())
		e.Paths = append(e.Paths, UnknownPath{pattern, parts, choice, e.dir})
	}
}

func pathFunction(function string) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) {
		if argument := required(args[0], cty.String, "a path"); argument.Failed() {
			return argument, true
		}
		name, known := args[0].AsString()
		switch function {
		case "basename":
			name = path.Base(name)
			known = known && name != path.Base(checkout)
		case "dirname":
			known = known && name != checkout
			name = path.Dir(name)
		default:
			if name, known = e.pathOf(args[0]); source.IsFetched(name) {
				written, _ := e.assumed(args[0])
				name, _ = e.inCheckout(written)
			}
			name = path.Join(checkout, name)
		}
		return args[0].With(value.String(name).Shape), known
	}
}
