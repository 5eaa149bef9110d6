package config

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// DataPath leads to a value of decoded data. The empty one is the top.
type DataPath string

// Key returns the path of an entry.
func (p DataPath) Key(name string) DataPath { return p + "\n" + DataPath(strconv.Quote(name)) }

// Index returns the path of an item.
func (p DataPath) Index(i int) DataPath { return p + "\n" + DataPath(strconv.Itoa(i)) }

// Last returns what is equal for the paths that end in the same key or index.
func (p DataPath) Last() DataPath { return p[max(0, strings.LastIndexByte(string(p), '\n')):] }

// Outline is decoded data in a form that is quick to compare.
type Outline struct {
	// Rest is equal for data that differ only in their strings.
	Rest    string
	Strings map[DataPath]string
}

// maxOutlined is the number of values up to which data gets an Outline.
const maxOutlined = 10_000

// NewOutline returns nil for data that is not valid, or is large.
func NewOutline(data *Data) *Outline {
	if !data.Valid || data.Nodes > maxOutlined {
		return nil
	}
	outline := &Outline{Strings: map[DataPath]string{}}
	var rest strings.Builder
	var add func(DataPath, cty.Value)
	add = func(at DataPath, v cty.Value) {
		switch t := v.Type(); {
		case v.IsNull() || !v.IsKnown():
			rest.WriteString("null,")
		case t == cty.String:
			outline.Strings[at] = v.AsString()
			rest.WriteString("string,")
		case t.IsObjectType():
			rest.WriteByte('{')
			for key, element := range v.Elements() {
				rest.WriteString(strconv.Quote(key.AsString()))
				add(at.Key(key.AsString()), element)
			}
			rest.WriteByte('}')
		case t.IsTupleType():
			rest.WriteByte('[')
			for i, element := range v.AsValueSlice() {
				add(at.Index(i), element)
			}
			rest.WriteByte(']')
		default:
			fmt.Fprintf(&rest, "%#v,", v)
		}
	}
	add("", data.Value)
	outline.Rest = rest.String()
	return outline
}
