package eval

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// document is a file that a function has read.
type document struct {
	// path is empty for a file of a remote module.
	path string
	text string
	// id is set where git does not hold the content in the clear, and so text means nothing.
	id string
	// tooLarge is set, with id, for a file that is not read at all.
	tooLarge bool
}

type documentKey struct {
	name       string
	forDecoder bool
}

// read returns false where not even the file is known: one that is not committed
// may still be there when Terraform runs.
func (e Env) read(argument value.Value) (document, bool) {
	name, ok := e.pathOf(argument)
	if !ok {
		return document{}, false
	}
	key := documentKey{name, e.forDecoder}
	if known, ok := e.documents[key]; ok {
		return known, true
	}
	var found document
	data, err := e.installation().ReadFile(name)
	if err != nil && e.forDecoder {
		found.path, data, err = e.reader.ReadDataFile(name)
	} else if err != nil {
		found.path, data, err = e.reader.ReadFile(name)
	}
	if found.tooLarge = errors.Is(err, source.ErrTooLarge); err != nil && !found.tooLarge {
		return document{}, false
	}
	if found.text = string(data); found.tooLarge || source.IsEncrypted(data) {
		found.id = e.reader.ID(name)
	}
	if source.IsFetched(name) {
		found.path = ""
	}
	e.Spend(len(data) / bytesPerReadStep)
	e.documents[key] = found
	return found, true
}

// bytesPerReadStep is how much of a file is read and hashed in about the time of one step.
const bytesPerReadStep = 256

// text is [Env.read] for a function that works on a file's text.
func (e Env) text(argument value.Value) (document, bool) {
	found, ok := e.read(argument)
	if found.tooLarge || found.id == "" && len(found.text) > config.MaxFileSize {
		panic(source.NewError(release.Location{Path: found.path}, config.ErrTooLarge))
	}
	if ok && found.id == "" && source.IsBinary([]byte(found.text)) {
		found.id = e.reader.ID(found.path)
	}
	return found, ok
}

// absent is the result for a file that the repository lacks. Where its path was
// only assumed, the assumption fails.
func (e Env) absent(argument value.Value) (value.Value, bool) {
	_, literal := argument.AsString()
	_, resolved := e.pathOf(argument)
	e.AssumedFileMissing = e.AssumedFileMissing || resolved && !literal
	return value.Fail("the file is not in the repository").From(argument), resolved && !literal
}

// unknown returns the result of a function of the file, which stays the same while the file does.
func (d document) unknown(function string) value.Value {
	symbol := &value.Symbol{Key: function + "#" + strconv.Quote(d.id), Label: fmt.Sprintf("%s(%q)", function, path.Base(d.path)), Exists: true}
	return value.Value{Shape: symbol, Trace: d.whole()}
}

// whole returns the trace of a file's entire text.
func (d document) whole() *value.Trace {
	return value.At(hcl.Range{Filename: d.path, Start: hcl.InitialPos, End: hcl.Pos{Line: strings.Count(d.text, "\n") + 2}}, nil)
}

// onFile returns a function whose first argument names a file, which it gets by read.
func onFile(read func(Env, value.Value) (document, bool), use func(Env, document, []value.Value) value.Value) nativeCall {
	return func(e Env, args []value.Value) (value.Value, bool) {
		found, ok := read(e, args[0])
		if !ok {
			return e.absent(args[0])
		}
		return use(e, found, args).From(args[0]), true
	}
}

func file(e Env, found document, _ []value.Value) value.Value {
	if found.id != "" {
		return found.unknown("file")
	}
	e.SpendBytes(len(found.text))
	e.sources[found.text] = found.path
	return value.Value{Shape: value.String(found.text).Shape, Trace: found.whole()}
}

func fileDigest(name string) nativeCall {
	return onFile(Env.read, func(e Env, found document, _ []value.Value) value.Value {
		if found.id != "" {
			return found.unknown("file" + name)
		}
		e.Spend(len(found.text) / bytesPerReadStep)
		text := digests[name](found.text)
		e.SpendBytes(len(text))
		return value.Value{Shape: value.String(text).Shape, Trace: found.whole()}
	})
}

func fileExists(e Env, args []value.Value) (value.Value, bool) {
	name, ok := e.pathOf(args[0])
	return value.Bool(ok && e.reader.Exists(name)).From(args[0]), ok && e.origin <= fetched
}

func fileSet(e Env, args []value.Value) (value.Value, bool) {
	if e.origin > fetched {
		return value.Value{}, false
	}
	written, unknownDir := e.assumed(args[0])
	pattern, unknownPattern := e.assumed(args[1])
	if unknown := slices.Concat(unknownDir, unknownPattern); len(unknown) > 0 {
		whole := written + "/" + pattern
		if i := strings.IndexAny(whole, "*?[{"); i >= 0 {
			// The glob's own part is one more unknown, which nothing else depends on.
			whole, unknown = whole[:i]+unknownPart, append(unknown[:strings.Count(whole[:i], unknownPart)], &value.Symbol{})
		}
		e.notePath(whole, unknown, nil)
		return value.Value{}, false
	}
	dir, inTree := e.InTree(written)
	if !inTree {
		return value.Value{}, false
	}
	names, err := e.reader.Glob(dir, pattern)
	items := make([]value.Value, len(names))
	for i, name := range names {
		if items[i] = value.String(name); !source.IsFetched(dir) {
			items[i].Trace = value.At(hcl.Range{Filename: path.Join(dir, name), Start: hcl.InitialPos, End: hcl.InitialPos}, nil)
		}
	}
	return e.Convert(value.ListOf(items...), cty.Set(cty.String), nil).From(args...), err == nil
}

func templateFile(e Env, found document, args []value.Value) value.Value {
	if found.id != "" {
		return e.UnknownCall("templatefile", found.unknown("file"), args[1])
	}
	return e.template(found, args[1])
}

func templateString(e Env, args []value.Value) (value.Value, bool) {
	text, known := args[0].AsString()
	if !known {
		return value.Value{}, false
	}
	return e.template(document{path: e.sources[text], text: text}, args[1]).From(args[0]), true
}

// template takes each variable that it names from a map, which may be unknown.
func (e Env) template(found document, variables value.Value) value.Value {
	template, parsed := e.templates[found]
	if !parsed {
		e.Spend(len(found.text) / 4)
		var err *source.Error
		if template, err = config.ParseTemplate(found.path, []byte(found.text)); err.IsLimit() {
			panic(err)
		}
		e.templates[found] = template
	}
	if template == nil {
		return value.Fail("the template %s does not parse", found.path).From(value.Value{Trace: found.whole()})
	}
	inside := Env{Scope: e.Scope, boundOnly: true, strict: e.strict}
	for _, reference := range template.Variables() {
		if _, bound := inside.lookup(reference.RootName()); !bound {
			inside = inside.with(reference.RootName(), e.Attr(variables, reference.RootName()))
		}
	}
	return inside.Eval(template)
}
