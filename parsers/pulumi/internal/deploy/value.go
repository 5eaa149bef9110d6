package deploy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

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
// is given, which is then called with the path of each part that is left out.
func (v value) forJSON(path string, omit func(path string)) any {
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
		omit(path)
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
	for _, field := range v.fields {
		field.walk(visit)
	}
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
