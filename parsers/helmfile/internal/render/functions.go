package render

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// external functions run a command, or read the environment, a secret store or the network. They never run.
var external = strings.Fields(`env expandenv requiredEnv exec envExec fetchSecretValue expandSecretRefs getHostByName`)

// pure holds the functions whose result follows from their arguments.
var pure = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	all["sprigGet"] = all["get"]
	maps.Copy(all, template.FuncMap{"toYaml": toYAML, "setValueAtPath": setValueAtPath})
	for _, name := range strings.Fields("eq ne lt le gt ge not len index slice") {
		all[name] = builtin(name)
	}
	return all
})

var errArguments = errors.New("a template calls a function with wrong arguments")

// function returns one that takes an unknown for any argument, or nil if Helmfile has none of that name.
func (r *Renderer) function(name string) any {
	own, plain := r.ownFunction(name), pure()[name]
	isExternal := slices.Contains(external, name)
	if own == nil && plain == nil && !isExternal {
		return nil
	}
	return func(arguments ...any) (any, error) {
		if own != nil {
			if result, handled, err := own(arguments); handled {
				return result, err
			}
		}
		hasUnknown := slices.ContainsFunc(arguments, isUnknown)
		if !isExternal && (!hasUnknown || gotemplate.IsVerbatim(name)) {
			if result, err := apply(plain, arguments); err == nil || !hasUnknown {
				return result, err
			}
		}
		return r.unknownCall(name, arguments), nil
	}
}

func (r *Renderer) unknownCall(name string, arguments []any) any {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		if words[i] = token.Plain(fmt.Sprint(argument)); reflect.ValueOf(argument).Kind() == reflect.Map {
			// It may hold all values.
			words[i] = "..."
		}
	}
	return r.unknown(name + "(" + redact.Passwords(strings.Join(words, ", ")) + ")")
}

// apply calls a function with arguments that were not typed for it.
func apply(function any, arguments []any) (any, error) {
	f := reflect.ValueOf(function)
	if !f.IsValid() {
		return nil, errArguments
	}
	kind, in := f.Type(), make([]reflect.Value, len(arguments))
	if len(in) != kind.NumIn() && (!kind.IsVariadic() || len(in) < kind.NumIn()-1) {
		return nil, errArguments
	}
	for i, argument := range arguments {
		want := kind.In(min(i, kind.NumIn()-1))
		if kind.IsVariadic() && i >= kind.NumIn()-1 {
			want = want.Elem()
		}
		switch in[i] = reflect.ValueOf(argument); {
		case argument == nil:
			in[i] = reflect.Zero(want)
		case in[i].CanInt() && (reflect.Zero(want).CanInt() || reflect.Zero(want).CanUint() || reflect.Zero(want).CanFloat()):
			in[i] = in[i].Convert(want)
		case !in[i].Type().AssignableTo(want):
			return nil, errArguments
		}
	}
	out := f.Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	return out[0].Interface(), err
}

// builtinCall carries the arguments and the result of one of Go's own functions, which only a template can call.
type builtinCall struct {
	Arguments []any
	result    any
}

// Return is called by the template.
func (c *builtinCall) Return(result any) string {
	c.result = result
	return ""
}

func builtin(name string) func(...any) (any, error) {
	var byArguments sync.Map
	return func(arguments ...any) (any, error) {
		t, ok := byArguments.Load(len(arguments))
		if !ok {
			text := name
			for i := range arguments {
				text += fmt.Sprintf(" (index .Arguments %d)", i)
			}
			t, _ = byArguments.LoadOrStore(len(arguments), template.Must(template.New("").Parse("{{.Return ("+text+")}}")))
		}
		c := &builtinCall{Arguments: arguments}
		err := t.(*template.Template).Execute(io.Discard, c)
		return c.result, err
	}
}

func toYAML(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return text.String(), err
}

// fromYAML parses a file once, since the template of every release may read it.
func (r *Renderer) fromYAML(arguments []any) (value any, handled bool, _ error) {
	if len(arguments) != 1 {
		return nil, true, errArguments
	}
	text, isText := arguments[0].(string)
	if !isText || isUnknown(text) {
		return nil, false, nil
	}
	node, known := r.parsed[text]
	if !known {
		var err *source.Error
		if node, err = (&yamlnode.Reader{Limits: limits}).First(text); err != nil {
			return nil, true, err
		}
		if text == r.lastRead.Text {
			r.parsed[text] = node
		}
	}
	if node.Node == nil {
		return nil, true, nil
	}
	err := node.Decode(&value)
	return value, true, err
}

func setValueAtPath(keys string, value any, values table) (table, error) {
	at := values
	for key, rest, nested := strings.Cut(keys, "."); nested; key, rest, nested = strings.Cut(keys, ".") {
		at, _ = at[key].(table)
		keys = rest
	}
	if at == nil {
		return nil, errArguments
	}
	at[keys] = value
	return values, nil
}

// handler takes the calls of a function that need the Renderer, and leaves the others to the pure one.
type handler func(arguments []any) (result any, handled bool, err error)

func (r *Renderer) ownFunction(name string) handler {
	switch name {
	case "default", "coalesce":
		return func(arguments []any) (any, bool, error) { return r.fallback(name, arguments) }
	case "get", "getOrNil":
		return func(arguments []any) (any, bool, error) { return r.get(name, arguments) }
	case "index", "hasKey", "dig":
		return func(arguments []any) (any, bool, error) { return r.byKeys(name, arguments) }
	case "fromYaml":
		return r.fromYAML
	case "ternary":
		return func(arguments []any) (any, bool, error) {
			result, err := apply(pure()[name], arguments)
			return result, err == nil, nil
		}
	case "required", "fail":
		return func(arguments []any) (any, bool, error) { return r.require(name, arguments) }
	case "include", "tpl":
		return func(arguments []any) (any, bool, error) { return r.include(name, arguments) }
	case "readFile", "readDir", "readDirEntries", "isFile", "isDir":
		return func(arguments []any) (any, bool, error) { return r.onFile(name, arguments) }
	default:
		return nil
	}
}

func (r *Renderer) fallback(name string, arguments []any) (any, bool, error) {
	if name == "default" && len(arguments) == 2 {
		arguments[1] = r.optional(arguments[1])
	}
	for i := 0; name == "coalesce" && i < len(arguments)-1; i++ {
		if arguments[i] = r.optional(arguments[i]); isTrue(arguments[i]) {
			break
		}
	}
	result, err := apply(pure()[name], arguments)
	return result, true, err
}

// get mirrors get and getOrNil of Helmfile v1.5.
func (r *Renderer) get(name string, arguments []any) (any, bool, error) {
	if len(arguments) != 2 && (len(arguments) != 3 || name != "get") {
		return nil, true, errArguments
	}
	keys, receiver := strings.FieldsFunc(fmt.Sprint(arguments[0]), func(c rune) bool { return c == '.' }), arguments[len(arguments)-1]
	if name == "getOrNil" {
		result, _ := r.fieldOr(nil, receiver, keys)
		return result, true, nil
	}
	if len(arguments) == 3 {
		if result, found := r.fieldOr(arguments[1], receiver, keys); !found.notMapping || found.inValues {
			return result, true, nil
		}
	}
	result, err := r.field(receiver, keys...)
	return result, true, err
}

// byKeys takes the lookups in mappings, so that it is known which value was read.
func (r *Renderer) byKeys(name string, arguments []any) (any, bool, error) {
	if len(arguments) < 2 {
		return nil, false, nil
	}
	receiver, written, fallback := arguments[0], arguments[1:], any(nil)
	if last := len(arguments) - 1; name == "dig" {
		receiver, written, fallback = arguments[last], arguments[:last-1], arguments[last-1]
	}
	var keys []string
	for _, key := range written {
		if text, ok := key.(string); ok {
			keys = append(keys, text)
		}
	}
	if _, isTable := receiver.(table); len(keys) < len(written) || !isTable && !isUnknown(receiver) {
		return nil, false, nil
	}
	if name == "dig" {
		result, _ := r.fieldOr(fallback, receiver, keys)
		return result, true, nil
	}
	switch result := r.lookup(receiver, keys); {
	case result.missing != "" && r.run.Open && strings.HasPrefix(result.missing, "Values."):
		return r.unknown(result.missing), true, nil
	case name == "hasKey" && !isUnknown(receiver) && !token.In(keys[0]):
		return result.missing == "", true, nil
	default:
		return result.value, true, nil
	}
}

// require fails only where that does not hang on an unknown. The author's message may hold a value.
func (r *Renderer) require(name string, arguments []any) (any, bool, error) {
	switch {
	case name == "required" && len(arguments) != 2:
		return nil, true, errArguments
	case name == "required" && arguments[1] != nil && arguments[1] != "":
		return arguments[1], true, nil
	case name == "required" && r.run.action.InDoubt():
		return r.unknown("a required value"), true, nil
	case r.run.guard.around().InDoubt():
		return "", true, nil
	default:
		return nil, true, r.fail(errors.New("a template stops with " + name))
	}
}

func (r *Renderer) include(name string, arguments []any) (any, bool, error) {
	if len(arguments) != 2 {
		return nil, true, errArguments
	}
	text, isText := arguments[0].(string)
	if !isText || name == "include" && token.In(text) {
		return nil, false, nil
	}
	t, defined := r.run.template, text
	if name == "tpl" {
		in := Input{Text: text, First: 1}
		if text == r.lastRead.Text {
			in = r.lastRead
		}
		var err error
		if t, err = r.parse(in, r.run.Dir); err != nil {
			if r.err.At.Path == "" {
				r.err.At = r.run.action.At
			}
			return nil, true, err
		}
		defined = ""
	}
	result, err := r.nested(t, defined, arguments[1])
	return result, true, err
}
