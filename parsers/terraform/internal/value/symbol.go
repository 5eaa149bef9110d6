package value

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Keys hold control characters as marks. Literal text in a key is quoted, so
// it never holds one.
const (
	addressMark    = "\x01"
	unreliableMark = "\x02"
)

const (
	maxKeyLength   = 1024
	maxLabelLength = 120
)

// AtAddress returns the symbol of a resource or module. Its key follows the
// address through moved blocks.
func AtAddress(address string) *Symbol {
	return &Symbol{Key: addressMark + address + addressMark, Label: address}
}

// Impure returns the symbol of a call that gives another value each time.
func Impure(function string) Value {
	return Value{Shape: &Symbol{Key: unreliableMark + function, Label: function + "()"}}
}

func replaceAddresses(key string, replace func(string) string) string {
	if !strings.Contains(key, addressMark) {
		return key
	}
	pieces := strings.Split(key, addressMark)
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = replace(pieces[i])
	}
	return strings.Join(pieces, addressMark)
}

// newSymbol keeps keys short, as nested calls would double them at each level.
// A digest takes the place of all but the marks.
func newSymbol(key, label string) *Symbol {
	if len(key) > maxKeyLength {
		var addresses []string
		outline := replaceAddresses(key, func(address string) string {
			if !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
			return strconv.Itoa(slices.Index(addresses, address))
		})
		key = fmt.Sprintf("#%x", sha256.Sum224([]byte(outline)))
		for _, address := range addresses {
			key += AtAddress(address).Key
		}
		if strings.Contains(outline, unreliableMark) {
			key += unreliableMark
		}
	}
	if len(label) > maxLabelLength {
		label = strings.ToValidUTF8(label[:maxLabelLength], "") + "..."
	}
	return &Symbol{Key: key, Label: label}
}

// Attr returns the symbol of one attribute of s.
func (s *Symbol) Attr(name string) *Symbol {
	return newSymbol(s.Key+"["+strconv.Quote(name)+"]", s.Label+"."+name)
}

// Computed returns the symbol of an attribute that the provider gives s.
func (s *Symbol) Computed(name string) *Symbol {
	attribute := s.Attr(name)
	attribute.Exists = true
	return attribute
}

// Symbol returns a symbol that stands for v, however much of it is known.
func (m *Meter) Symbol(v Value) *Symbol {
	m.Spend(1)
	switch shape := v.Shape.(type) {
	case *Symbol:
		return shape
	case Object:
		return shape.Symbol
	case Scalar:
		s, _ := v.AsString()
		m.SpendBytes(len(s))
		if shape.Type() == cty.String {
			s = strconv.Quote(s)
		}
		return newSymbol(s, s)
	case Text:
		parts := make([]Value, len(shape))
		for i := range shape {
			parts[i].Shape = shape[i : i+1].Shape()
		}
		return m.compose("concat(", parts, ")")
	case List:
		return m.compose("[", shape.Items, "]")
	case *Map:
		var parts []Value
		for _, key := range shape.Keys() {
			parts = append(parts, String(key), shape.Entries[key].Value())
		}
		if shape.Rest != nil {
			parts = append(parts, Value{Shape: shape.Rest})
		}
		return m.compose("{", parts, "}")
	case *Choice:
		return m.compose("if(", []Value{shape.If, shape.Then, shape.Else}, ")")
	case Failure:
		return newSymbol(unreliableMark+strconv.Quote(shape.Reason), "error: "+shape.Reason)
	default:
		return &Symbol{Key: "null", Label: "null"}
	}
}

func (m *Meter) compose(open string, parts []Value, end string) *Symbol {
	keys, labels := make([]string, len(parts)), make([]string, len(parts))
	for i, part := range parts {
		symbol := m.Symbol(part)
		m.SpendBytes(len(symbol.Key))
		keys[i], labels[i] = symbol.Key, symbol.Label
	}
	return newSymbol(open+strings.Join(keys, ",")+end, open+strings.Join(labels, ", ")+end)
}

// UnknownCall returns the unknown result of a function or operator.
func (m *Meter) UnknownCall(function string, args ...Value) Value {
	result := m.Origins(args...)
	result.Shape = m.compose(function+"(", args, ")")
	return result
}

// Overridable is like [Meter.UnknownCall], for a function whose last argument is its fallback.
func (m *Meter) Overridable(function string, args ...Value) Value {
	result := m.UnknownCall(function, args...)
	m.Symbol(result).Fallback, _ = args[len(args)-1].AsString()
	return result
}

// Choose returns the result of a conditional whose condition is unknown.
func (m *Meter) Choose(condition, then, otherwise Value) Value {
	switch {
	case then.Failed():
		m.Doubts++
		return otherwise.From(condition)
	case otherwise.Failed():
		m.Doubts++
		return then.From(condition)
	case !then.IsCollection() && !otherwise.IsCollection() && m.Symbol(then).Key == m.Symbol(otherwise).Key:
		return then.From(otherwise)
	default:
		return Value{Shape: &Choice{condition, then, otherwise}}.From(then, otherwise, condition)
	}
}

// Walk calls visit for v and for every value inside it.
func (m *Meter) Walk(v Value, visit func(Value)) {
	m.Spend(1)
	switch shape := v.Shape.(type) {
	case List:
		for _, item := range shape.Items {
			m.Walk(item, visit)
		}
	case *Map:
		for _, key := range shape.Keys() {
			m.Walk(shape.Entries[key].Value(), visit)
		}
	}
	visit(v)
}

// Origins returns a null that came from everything inside the values.
func (m *Meter) Origins(values ...Value) Value {
	var traces []*Trace
	secret := false
	for _, v := range values {
		m.Walk(v, func(inner Value) {
			traces, secret = append(traces, inner.Trace), secret || inner.Secret
		})
	}
	return Value{Trace: joinAll(traces), Secret: secret}
}

// FirstFailure returns the first failure inside the values.
func (m *Meter) FirstFailure(values ...Value) (failure Value, found bool) {
	for _, v := range values {
		m.Walk(v, func(inner Value) {
			if !found && inner.Failed() {
				failure, found = inner, true
			}
		})
	}
	return failure, found
}
