package deploy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// value is the result of an expression: null, text, a list or an object. An
// unknown of any type is text that holds an unknown expression.
type value struct {
	plan.Input
	items  []value
	fields map[string]value
	// unquoted is set for a number or a Boolean.
	unquoted bool
	// resource is set for a reference to a whole resource.
	resource *resource
	// outputOf holds the resources that the value is computed from.
	outputOf []*resource
	// contentSize is the size of all that a list or an object holds.
	contentSize int
}

// maxOrigins is more lines than any real value passes through.
const maxOrigins = 32

func text(s string) value { return value{Input: plan.Text(s)} }

func unknownValue(expression string) value { return value{Input: plan.Unknown(expression)} }

func list(items []value) value {
	v := value{Input: plan.Input{Set: true}, items: append([]value{}, items...)}
	for _, item := range items {
		v.contentSize += item.size()
	}
	return v
}

func object(fields map[string]value) value {
	v := value{Input: plan.Input{Set: true}, fields: fields}
	for key, field := range fields {
		v.contentSize += len(key) + field.size()
	}
	return v
}

// nodeSize is what a value costs beside its text, in bytes.
const nodeSize = 16

func (v value) size() int { return nodeSize + v.contentSize + len(v.Value.String()) }

// known returns the text of a scalar that is known, secret or not.
func (v value) known() (string, bool) {
	s, ok := v.Value.Text()
	return s, ok && v.Set && v.items == nil && v.fields == nil
}

func (v value) unknown() bool { return v.Value.Unknowns() != nil }

// via adds a line through which the value passes.
func (v value) via(at release.Location) value {
	if at.Path != "" && len(v.From) < maxOrigins {
		v.From = append(slices.Clip(v.From), at)
	}
	return v
}

// from marks the value as computed from others.
func (v value) from(sources ...value) value {
	for _, source := range sources {
		v.Secret, v.Assumes = v.Secret || source.Secret, cmp.Or(v.Assumes, source.Assumes)
		for _, r := range source.outputOf {
			if len(v.outputOf) < maxOrigins && !slices.Contains(v.outputOf, r) {
				v.outputOf = append(slices.Clip(v.outputOf), r)
			}
		}
		for _, at := range source.From {
			v = v.via(at)
		}
	}
	return v
}

// get returns a member by its path, and null where there is none.
func (v value) get(path ...string) value {
	for _, key := range path {
		index, err := strconv.Atoi(key)
		switch {
		case v.unknown():
			v = unknownValue(strings.Join(v.Value.Unknowns(), "") + "." + key).from(v)
		case v.fields[key].Set:
			v = v.fields[key].from(v)
		case err == nil && index >= 0 && index < len(v.items):
			v = v.items[index].from(v)
		default:
			return value{}
		}
	}
	return v
}

// input returns the value as a text input, for which "" is the same as none.
func (v value) input() plan.Input {
	in := v.Input
	if v.items != nil || v.fields != nil {
		in.Value = release.Known(v.canonical())
	}
	in.Set = in.Value != release.Value{}
	return in
}

// canonical is equal for values that are equal, or are the same expression.
func (v value) canonical() string {
	data, _ := json.Marshal(v.forJSON("", nil))
	return string(data)
}

// forJSON converts to what JSON encodes. Unknown text keeps its ${...} unless omit
// is given, which is then called with the path and text of each part that is left out.
func (v value) forJSON(path string, omit func(path, text string)) any {
	switch {
	case v.items != nil:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = item.forJSON(path+"["+strconv.Itoa(i)+"]", omit)
		}
		return items
	case v.fields != nil:
		fields := make(map[string]any, len(v.fields))
		for _, key := range slices.Sorted(maps.Keys(v.fields)) {
			if field := v.fields[key].forJSON(path+"."+key, omit); field != nil {
				fields[key] = field
			}
		}
		return fields
	case !v.Set:
		return nil
	case omit != nil && v.unknown():
		omit(path, v.Value.String())
		return nil
	case v.unquoted && json.Valid([]byte(v.Value.String())):
		return json.RawMessage(v.Value.String())
	default:
		return v.Value.String()
	}
}

// walk visits a value and all that it holds.
func (v value) walk(visit func(value)) {
	visit(v)
	for _, item := range v.items {
		item.walk(visit)
	}
	for _, key := range slices.Sorted(maps.Keys(v.fields)) {
		v.fields[key].walk(visit)
	}
}

// origins returns the lines that feed a value and all that it holds.
func (v value) origins() []release.Location {
	var lines []release.Location
	v.walk(func(part value) { lines = append(lines, part.From...) })
	return lines
}

// dependencies returns the resources that a value and all that it holds are computed from.
func (v value) dependencies() []*resource {
	var all []*resource
	v.walk(func(part value) { all = append(all, part.outputOf...) })
	return all
}

// keeping returns the value with what an old one has at a path, in which * is any key.
func (v value) keeping(old value, path []string) value {
	if len(path) == 0 {
		return old
	}
	if v.unknown() {
		return v
	}
	named := func(key string) bool { return path[0] == key || path[0] == "*" }
	v.items, v.fields = slices.Clone(v.items), maps.Clone(v.fields)
	for i, item := range v.items {
		if key := strconv.Itoa(i); named(key) {
			v.items[i] = item.keeping(old.get(key), path[1:])
		}
	}
	if !v.Set && old.fields != nil {
		v = object(map[string]value{})
	}
	for _, key := range pair.Keys(v.fields, old.fields) {
		if named(key) && v.fields != nil {
			v.fields[key] = v.fields[key].keeping(old.fields[key], path[1:])
		}
	}
	return v
}

// changeAssumes names what the parts that differ from an old value rest on, or is "".
func (v value) changeAssumes(old value) string {
	if v.fields == nil && old.fields == nil {
		var assumes string
		if v.canonical() != old.canonical() {
			list([]value{v, old}).walk(func(part value) { assumes = cmp.Or(assumes, part.Assumes) })
		}
		return assumes
	}
	for _, key := range pair.Keys(v.fields, old.fields) {
		if assumes := v.get(key).changeAssumes(old.get(key)); assumes != "" {
			return assumes
		}
	}
	return ""
}

// texts returns the known elements of a list.
func (v value) texts() []string {
	var texts []string
	for _, item := range v.items {
		if s, ok := item.known(); ok {
			texts = append(texts, s)
		}
	}
	return texts
}
