package render

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"text/template"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
)

// table is a mapping as Go's templates and Sprig take it.
type table = map[string]any

// Context is what a template can see. Once it has been used, only Release may change.
type Context struct {
	// Dir is the folder that its paths start from.
	Dir string
	// Environment is the name, and KubeContext that of the environment.
	Environment, KubeContext string
	Values                   *Value
	// Open is set where a source of values was not read, so that any key may be set.
	Open bool
	// Release is set for the templates that are run for each release. It holds the fields by their names in Go.
	Release *Value
	// Overrides holds the top-level namespace, kubeContext and chart, which those templates see too.
	Overrides *Value

	values table
}

// The types mirror those of Helmfile, since a field that they lack is an error.
type (
	environment struct {
		Name, KubeContext string
		Values, Defaults  table
	}
	stateData struct {
		Environment         environment
		Namespace           string
		Values, StateValues table
	}
	releaseData struct {
		stateData
		Release            any
		KubeContext, Chart string
	}
)

func (c *Context) data(r *Renderer) any {
	if c.values == nil {
		c.values = r.export(c.Values.AsMapping(), "Values").(table)
	}
	data := stateData{environment{c.Environment, c.KubeContext, c.values, table{}}, c.Overrides.String("namespace"), c.values, c.values}
	if c.Release == nil {
		return data
	}
	return releaseData{data, r.export(c.Release, "Release"), c.Overrides.String("kubeContext"), c.Overrides.String("chart")}
}

// exported is a mapping that templates have got.
type exported struct {
	*Value
	// name is how a template spells it.
	name string
	// table keeps its address taken.
	table table
}

func (r *Renderer) export(v *Value, name string) any {
	switch {
	case v.IsMapping():
		fields := make(table, len(v.keys))
		for key, field := range v.Entries() {
			fields[key] = r.export(field, name+"."+key)
		}
		r.values[reflect.ValueOf(fields).Pointer()] = exported{v, name, fields}
		return fields
	case v.IsList():
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = r.export(item, name)
		}
		return items
	}
	var scalar any
	if v.Node.Tag == "!!str" || v.Node.Decode(&scalar) != nil {
		return v.Node.Value
	}
	return scalar
}

func isUnknown(value any) bool {
	text, ok := value.(string)
	return ok && token.In(text)
}

func isTrue(value any) bool {
	truth, _ := template.IsTrue(value)
	return truth
}

// unknown returns the token of an expression, and notes that the action has used it.
func (r *Renderer) unknown(expression string) any {
	r.run.action.Unknown = cmp.Or(r.run.action.Unknown, expression)
	return token.Of(expression)
}

// optional returns nil for an unknown that may well not be set, and notes that assumption.
func (r *Renderer) optional(value any) any {
	if !isUnknown(value) {
		return value
	}
	expression, action := token.Plain(value.(string)), r.run.action
	if variable, ok := strings.CutPrefix(expression, "env("); ok && !strings.ContainsAny(variable, "({") {
		action.Assumes = cmp.Or(action.Assumes, fmt.Sprintf("the environment variable %s is not set", strings.TrimSuffix(variable, ")")))
	} else if strings.HasPrefix(expression, "Values.") {
		action.Assumes = cmp.Or(action.Assumes, fmt.Sprintf("nothing outside the repository sets .%s", expression))
	} else {
		return value
	}
	if action.Unknown == expression {
		action.Unknown = ""
	}
	return nil
}

// found is what some keys lead to.
type found struct {
	value any
	// missing names the first key that is not there, as a template spells it, and inValues tells that values could set it.
	missing  string
	inValues bool
	// notMapping is set where that is because there are no keys.
	notMapping bool
}

// lookup follows keys, and notes the value that it ends at.
func (r *Renderer) lookup(receiver any, keys []string) found {
	var at exported
	spelt := ""
	for i, key := range keys {
		if isUnknown(receiver) {
			return found{value: r.unknown(token.Plain(receiver.(string)) + "." + token.Show(strings.Join(keys[i:], ".")))}
		}
		fields := reflect.ValueOf(receiver)
		if at = (exported{}); fields.Kind() == reflect.Map {
			at = r.values[fields.Pointer()]
		}
		if token.In(key) {
			return found{value: r.unknown(fmt.Sprintf("%s[%s]", cmp.Or(at.name, "a mapping"), token.Plain(key)))}
		}
		spelt = strings.TrimPrefix(at.name+"."+strings.Join(keys[i:], "."), ".")
		next, ok := member(fields, key)
		if !ok {
			r.noteRead(nil, spelt)
			return found{
				missing: spelt, inValues: fields.Kind() == reflect.Map && at.name != "Release" || receiver == nil && r.run.Open,
				notMapping: fields.Kind() != reflect.Map && fields.Kind() != reflect.Struct,
			}
		}
		receiver, at.Value = next, at.Get(key)
	}
	r.noteRead(at.Value, spelt)
	if isUnknown(receiver) {
		r.unknown(token.Plain(receiver.(string)))
	}
	return found{value: receiver}
}

// noteRead adds a value, which may be absent, to what the action has used.
func (r *Renderer) noteRead(v *Value, spelt string) {
	origin := Origin{Collection: v}
	if v != nil && v.Node.IsScalar() {
		origin = v.Origin
		origin.Doubt = origin.Or(origin.Guarded())
	}
	if key, inValues := strings.CutPrefix(spelt, "Values."); inValues {
		origin.Key = key
	} else if v == nil {
		return
	}
	r.run.action.read(&origin)
}

// member returns an element of a map, a field of a struct, or what a method without arguments gives.
func member(receiver reflect.Value, key string) (any, bool) {
	if !receiver.IsValid() {
		return nil, false
	}
	value := receiver.MethodByName(key)
	switch plain := reflect.Indirect(receiver); {
	case value.IsValid() && value.Type().NumIn() == 0 && value.Type().NumOut() > 0:
		value = value.Call(nil)[0]
	case plain.Kind() == reflect.Map && reflect.TypeFor[string]().AssignableTo(plain.Type().Key()):
		value = plain.MapIndex(reflect.ValueOf(key))
	case plain.Kind() == reflect.Struct:
		value = plain.FieldByName(key)
	}
	if !value.IsValid() || !value.CanInterface() {
		return nil, false
	}
	return value.Interface(), true
}

// field is what a chain of keys in a template gives. A value that nothing sets is unknown, since a flag or a parent may.
func (r *Renderer) field(receiver any, keys ...string) (any, error) {
	result := r.lookup(receiver, keys)
	if result.missing == "" {
		return result.value, nil
	}
	err := errors.New("a template uses ." + result.missing + ", which is not set")
	if !result.inValues {
		return nil, r.fail(err)
	}
	if !r.run.Open && !r.run.guard.around().InDoubt() {
		r.Lacks = append(r.Lacks, source.NewError(r.run.action.At, err))
	}
	return r.unknown(result.missing), nil
}

// fieldOr is field with a fallback for what is not set.
func (r *Renderer) fieldOr(fallback, receiver any, keys []string) (any, found) {
	result := r.lookup(receiver, keys)
	switch {
	case result.missing == "" && r.optional(result.value) == nil && result.value != nil:
		return fallback, result
	case result.missing == "":
		return result.value, result
	case result.inValues && r.run.Open:
		r.optional(token.Of(result.missing))
	}
	return fallback, result
}
