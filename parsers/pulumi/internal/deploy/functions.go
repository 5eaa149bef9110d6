package deploy

import (
	"encoding/base64"
	"strings"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// call evaluates a built-in function. What cannot be computed is an unknown that
// is equal for equal arguments.
func (e *evaluator) call(name string, node discover.Node) value {
	argument := e.eval(node)
	if result := e.compute(strings.ToLower(name), argument, node.At()); result.Set || e.err != nil {
		return result
	}
	result := unknownValue(name + "#" + plan.Digest(argument.canonical()))
	argument.walk(func(part value) { result = result.from(part) })
	return result
}

// compute returns null where the function is not computable for this argument.
func (e *evaluator) compute(name string, argument value, at release.Location) value {
	first, second := argument.get("0"), argument.get("1")
	whole, known := argument.known()
	switch {
	case name == "fn::secret":
		return e.markSecret(argument)
	case name == "fn::join" && second.items != nil:
		var parts []value
		for _, item := range second.items {
			parts = append(parts, first, item.from(second))
		}
		return e.concatenate(parts[min(1, len(parts)):], at)
	case name == "fn::split":
		return e.split(first, second, at)
	case name == "fn::select":
		if index, ok := first.known(); ok && second.items != nil {
			return second.get(index).from(first)
		}
	case name == "fn::tojson":
		return toJSON(argument)
	case name == "fn::fileasset" || name == "fn::stringasset":
		return object(map[string]value{name: argument})
	case name == "fn::readfile" && argument.unknown():
		return e.readAny(argument)
	case !known:
	case name == "fn::tobase64":
		return text(base64.StdEncoding.EncodeToString([]byte(whole))).from(argument)
	case name == "fn::frombase64":
		if decoded, err := base64.StdEncoding.DecodeString(whole); err == nil {
			return text(string(decoded)).from(argument)
		}
	case name == "fn::readfile":
		return e.readFile(whole).from(argument)
	}
	return value{}
}

func (e *evaluator) split(separator, whole value, at release.Location) value {
	by, byKnown := separator.known()
	s, known := whole.known()
	if !byKnown || !known || !e.withinLimits(nodeSize*16*strings.Count(s, by), at) {
		return value{}
	}
	var items []value
	for part := range strings.SplitSeq(s, by) {
		items = append(items, text(part))
	}
	return list(items).from(whole, separator)
}

func toJSON(argument value) value {
	result, unknown := text(argument.canonical()), false
	argument.walk(func(part value) { result, unknown = result.from(part), unknown || part.unknown() })
	if unknown {
		result.Value = plan.WithUnknowns(result.Value.String()).Value
	}
	return result
}

// markSecret marks a value as secret, and notes its text for redaction.
func (e *evaluator) markSecret(v value) value {
	v.walk(func(part value) {
		if s, ok := part.known(); ok && s != "" && !part.unquoted {
			e.stack.Secrets = append(e.stack.Secrets, s)
		}
	})
	v.Secret = true
	return v
}
