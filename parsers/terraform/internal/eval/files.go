package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// checkout stands for the absolute path of the repository, which is not known.
const checkout = "/<repository>"

func fileFunction(name string) (own, bool) {
	switch name {
	case "file":
		return own{1, file}, true
	case "fileexists":
		return own{1, fileExists}, true
	case "fileset":
		return own{2, fileSet}, true
	case "templatefile":
		return own{2, templateFile}, true
	case "abspath", "basename", "dirname":
		return own{1, pathFunction(name)}, true
	case "yamldecode", "jsondecode":
		return own{1, decoder(name)}, true
	default:
		return own{}, false
	}
}

// InTree returns the path in the repository of a path that the configuration
// gives, and false if it lies outside.
func (ev *Evaluator) InTree(name string) (string, bool) {
	if rest, absolute := strings.CutPrefix(name, checkout); absolute {
		name = path.Clean("./" + rest)
	} else if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return "", false
	} else {
		name = path.Join(ev.root.Dir, name)
	}
	return name, fs.ValidPath(name)
}

func (e Env) pathOf(v value.Value) (string, bool) {
	name, known := v.AsString()
	if !known {
		return "", false
	}
	return e.InTree(name)
}

func pathFunction(function string) func(Env, []value.Value) (value.Value, bool) {
	return func(e Env, args []value.Value) (value.Value, bool) {
		name, known := args[0].AsString()
		switch function {
		case "basename":
			name = path.Base(name)
			known = known && name != path.Base(checkout)
		case "dirname":
			known = known && name != checkout
			name = path.Dir(name)
		default:
			name, known = e.pathOf(args[0])
			name = path.Join(checkout, name)
		}
		return args[0].With(value.String(name).Shape), known
	}
}

// document is a file that a function has read.
type document struct {
	// path is empty for a file of an installed module.
	path string
	text string
}

// read returns false where the content cannot be known: a file that is not
// committed may still be there when Terraform runs.
func (e Env) read(argument value.Value) (document, bool) {
	name, ok := e.pathOf(argument)
	if !ok {
		return document{}, false
	}
	if known, ok := e.documents[name]; ok {
		return known, true
	}
	var resolved string
	data, err := e.installation().ReadFile(name)
	if err != nil {
		resolved, data, err = e.reader.ReadFile(name)
	}
	if errors.Is(err, source.ErrTooLarge) || len(data) > config.MaxFileSize {
		panic(&value.Abort{Reason: fmt.Sprintf("%s is larger than the limit of %d MiB", name, config.MaxFileSize>>20)})
	}
	if err != nil || source.IsBinary(data) {
		return document{}, false
	}
	e.SpendBytes(len(data))
	e.documents[name] = document{resolved, string(data)}
	return e.documents[name], true
}

// whole returns the trace of a file's entire text.
func (d document) whole() *value.Trace {
	return value.At(hcl.Range{Filename: d.path, Start: hcl.InitialPos, End: hcl.Pos{Line: strings.Count(d.text, "\n") + 2}}, nil)
}

func file(e Env, args []value.Value) (value.Value, bool) {
	found, ok := e.read(args[0])
	if !ok {
		return value.Value{}, false
	}
	e.SpendBytes(len(found.text))
	content := value.String(found.text)
	content.Trace = found.whole()
	e.sources[found.text] = found.path
	return content.From(args[0]), true
}

func fileExists(e Env, args []value.Value) (value.Value, bool) {
	name, ok := e.pathOf(args[0])
	return value.Bool(ok && e.reader.Exists(name)).From(args[0]), ok && e.origin == inRepository
}

func fileSet(e Env, args []value.Value) (value.Value, bool) {
	dir, inTree := e.pathOf(args[0])
	pattern, known := args[1].AsString()
	if !inTree || !known || e.origin != inRepository {
		return value.Value{}, false
	}
	names, err := e.reader.Glob(dir, pattern)
	items := make([]value.Value, len(names))
	for i, name := range names {
		items[i] = value.String(name)
		items[i].Trace = value.At(hcl.Range{Filename: path.Join(dir, name), Start: hcl.InitialPos, End: hcl.InitialPos}, nil)
	}
	return value.Value{Shape: e.Set(items)}.From(args...), err == nil
}

func templateFile(e Env, args []value.Value) (value.Value, bool) {
	found, ok := e.read(args[0])
	variables, isMap := args[1].Shape.(*value.Map)
	if !ok || !isMap || variables.Rest != nil {
		return value.Value{}, false
	}
	template, parsed := e.templates[found]
	if !parsed {
		e.Spend(len(found.text) / 4)
		template, _ = config.ParseTemplate(found.path, []byte(found.text))
		e.templates[found] = template
	}
	if template == nil {
		return value.Fail("the template %s does not parse", found.path).From(value.Value{Trace: found.whole()}), true
	}
	inside := Env{Scope: e.Scope, closed: true}
	for _, name := range variables.Keys() {
		inside = inside.with(name, e.Attr(args[1], name))
	}
	return inside.Eval(template).From(args[0]), true
}
