// Package addr holds the addresses of resources and modules, and moves between them.
package addr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Address is a chain of module calls, which may end in a resource.
type Address []Segment

// Segment is one block and one of its instances.
type Segment struct {
	// Block is "module.NAME", "TYPE.NAME" or "data.TYPE.NAME".
	Block string
	// Key is empty, or as Terraform prints it, with its brackets.
	Key string
}

const (
	// First is the key of the first instance under count.
	First = "[0]"
	// AnyKey stands for the keys of a for_each that cannot be evaluated.
	AnyKey = "[*]"
)

var templateEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

// IntKey returns the key of an instance under count.
func IntKey(i int) string { return "[" + strconv.Itoa(i) + "]" }

// StringKey returns the key of an instance under for_each.
func StringKey(s string) string {
	return "[" + templateEscapes.Replace(strconv.Quote(s)) + "]"
}

// IsModule reports whether the segment is a module call.
func (s Segment) IsModule() bool { return strings.HasPrefix(s.Block, "module.") }

// Type returns a resource's type, with "data." before that of a data source.
func (s Segment) Type() string { return s.Block[:max(0, strings.LastIndexByte(s.Block, '.'))] }

// String returns the address as Terraform prints it.
func (a Address) String() string {
	var text strings.Builder
	for i, segment := range a {
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(segment.Block)
		text.WriteString(segment.Key)
	}
	return text.String()
}

// Last returns the final segment of an address that is not empty.
func (a Address) Last() Segment { return a[len(a)-1] }

// Join returns a followed by the segments.
func (a Address) Join(segments ...Segment) Address { return slices.Concat(a, segments) }

// WithKey returns a with another key on its last segment.
func (a Address) WithKey(key string) Address {
	return a.Parent().Join(Segment{a.Last().Block, key})
}

// Blocks returns a without any key.
func (a Address) Blocks() Address {
	bare := slices.Clone(a)
	for i := range bare {
		bare[i].Key = ""
	}
	return bare
}

// Parent returns the calls that lead to the final segment.
func (a Address) Parent() Address { return a[:len(a)-1] }

// Symbolic reports whether a stands for instances whose keys are unknown.
func (a Address) Symbolic() bool {
	return slices.ContainsFunc(a, func(s Segment) bool { return s.Key == AnyKey })
}

// Parse reads an address that [Address.String] or Terraform printed.
func Parse(text string) (Address, bool) {
	traversal, diags := hclsyntax.ParseTraversalPartial([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, false
	}
	return FromTraversal(traversal)
}

// FromTraversal reads an address as moved, removed and import blocks write it.
func FromTraversal(traversal hcl.Traversal) (Address, bool) {
	var address Address
	var names []string
	for _, part := range traversal {
		key := AnyKey
		switch part := part.(type) {
		case hcl.TraverseRoot:
			names = append(names, part.Name)
			continue
		case hcl.TraverseAttr:
			names = append(names, part.Name)
			if len(names) == 3 || len(names) == 2 && names[0] != "data" {
				address, names = append(address, Segment{Block: strings.Join(names, ".")}), nil
			}
			continue
		case hcl.TraverseIndex:
			key = KeyOf(part.Key)
		}
		if len(address) == 0 || len(names) > 0 {
			return nil, false
		}
		address[len(address)-1].Key = key
	}
	return address, len(address) > 0 && len(names) == 0
}

// KeyOf returns the key that a string or number gives.
func KeyOf(key cty.Value) string {
	switch {
	case !key.IsKnown() || key.IsNull():
		return AnyKey
	case key.Type() == cty.String:
		return StringKey(key.AsString())
	case key.Type() == cty.Number:
		i, _ := key.AsBigFloat().Int64()
		return IntKey(int(i))
	default:
		return AnyKey
	}
}
