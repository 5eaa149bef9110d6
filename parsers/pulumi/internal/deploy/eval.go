package deploy

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/release"
)

const (
	// maxChain is how many variables or resources may refer to one another in a row.
	maxChain = 200
	// maxValue bounds one value, and maxWork all values of one stack, in bytes.
	maxValue = 16 << 20
	maxWork  = 512 << 20
)

// evaluator computes one stack's expressions, each when it is first needed.
// After the first error every result is null.
type evaluator struct {
	project   *discover.Project
	stack     *Stack
	config    config
	variables map[string]discover.Node
	resources map[string]*resource
	// declaredDefault is the Kubernetes provider with `defaultProvider: true`, or nil.
	declaredDefault *resource
	// byURN holds every resource by [plan.URN.Local].
	byURN map[string]*resource
	// base is nil unless this is the head of a stack that was deployed.
	base         *evaluator
	replacements map[*resource]replacement
	// baseCandidates holds those of base, by their pattern.
	baseCandidates map[string][]string
	// ownFiles is how many of the stack's first files are the project's own.
	ownFiles int
	// lines returns those of the program, which only a fix needs.
	lines func() []string

	results map[string]value
	active  map[string]bool
	work    int
	err     *source.Error
}

func (e *evaluator) fail(at release.Location, format string, arguments ...any) value {
	if e.err == nil {
		e.err = source.NewError(at, fmt.Errorf(format, arguments...))
	}
	return value{}
}

// once computes a named value a single time, and catches cycles.
func (e *evaluator) once(name string, at release.Location, compute func() value) value {
	if result, ok := e.results[name]; ok {
		return result
	}
	if e.active[name] {
		return e.fail(at, "%s depends on itself", name)
	}
	if len(e.active) >= maxChain {
		return e.fail(at, "%w", source.Limit("references are chained deeper than the limit of %d", maxChain))
	}
	e.active[name] = true
	result := compute()
	delete(e.active, name)
	if e.err == nil {
		e.results[name] = result
	}
	return result
}

// withinLimits reports whether a value of this size stays within the limits.
func (e *evaluator) withinLimits(size int, at release.Location) bool {
	if e.work += size; size > maxValue || e.work > maxWork {
		e.fail(at, "%w", source.Limit("expressions expand beyond the limit of %d MiB for one value, or %d MiB for all", maxValue>>20, maxWork>>20))
	}
	return e.err == nil
}

func (e *evaluator) eval(node discover.Node) value {
	if e.err != nil {
		return value{}
	}
	var v value
	switch {
	case node.Is(yaml.ScalarNode) && node.Tag == "!!str":
		v = e.interpolate(node).via(node.At())
	case isCall(node):
		v = e.call(node.Content[0].Value, node.Child(1)).via(node.At())
	default:
		v = structure(node, e.eval)
	}
	if !e.withinLimits(v.size(), node.At()) {
		return value{}
	}
	return v
}

func isCall(node discover.Node) bool {
	return node.Is(yaml.MappingNode) && len(node.Content) == 2 && strings.HasPrefix(strings.ToLower(node.Content[0].Value), "fn::")
}

// structure converts a node, and passes its children to convert.
func structure(node discover.Node, convert func(discover.Node) value) value {
	switch {
	case node.Is(yaml.ScalarNode):
		v := text(node.Value).via(node.At())
		if node.Tag == "!!bool" {
			v.Value = release.Known(strings.ToLower(node.Value))
		}
		v.unquoted = node.Tag != "!!str"
		return v
	case node.Is(yaml.SequenceNode):
		items := make([]value, len(node.Content))
		for i := range items {
			items[i] = convert(node.Child(i))
		}
		return list(items)
	case node.Is(yaml.MappingNode):
		fields := map[string]value{}
		for key, field := range node.Entries() {
			fields[key.Value] = convert(field)
		}
		return object(fields)
	default:
		return value{}
	}
}

var (
	interpolation = regexp.MustCompile(`\$\$|\$\{(?:"(?:[^"\\]|\\.)*"|[^}"])*\}?`)
	accessor      = regexp.MustCompile(`\["((?:[^"\\]|\\.)*)"\]|\[(\d+)\]|([^.\[\]]+)`)
)

func (e *evaluator) interpolate(node discover.Node) value {
	if !strings.Contains(node.Value, "$") {
		return text(node.Value)
	}
	var parts []value
	done := 0
	for _, at := range interpolation.FindAllStringIndex(node.Value, -1) {
		match, part := node.Value[at[0]:at[1]], text("$")
		if match != "$$" {
			part = e.reference(match, node.At())
		}
		if match == node.Value {
			return part
		}
		parts, done = append(parts, text(node.Value[done:at[0]]), part), at[1]
	}
	return e.concatenate(append(parts, text(node.Value[done:])), node.At())
}

func (e *evaluator) concatenate(parts []value, at release.Location) value {
	size := 0
	for _, part := range parts {
		if size += part.size(); size > maxValue {
			break
		}
	}
	if !e.withinLimits(size, at) {
		return value{}
	}
	joined := text("").from(parts...)
	joined.Value = join(parts)
	return joined
}

// join works by halves, since joining one part at a time copies the text each time.
func join(parts []value) release.Value {
	switch len(parts) {
	case 0:
		return release.Value{}
	case 1:
		return parts[0].input().Value
	default:
		return release.Join(join(parts[:len(parts)/2]), join(parts[len(parts)/2:]))
	}
}

// reference evaluates ${root.path[0]["key"]}.
func (e *evaluator) reference(expression string, at release.Location) value {
	inner, closed := strings.CutSuffix(expression[len("${"):], "}")
	path := splitPath(inner)
	if !closed || len(path) == 0 {
		return e.fail(at, "an interpolation is empty or not closed")
	}
	name, path := path[0], path[1:]
	if r := e.resources[name]; r != nil {
		return e.output(r, path)
	}
	if node, ok := e.variables[name]; ok {
		return e.once("variable "+name, at, func() value { return e.eval(node) }).get(path...)
	}
	if name == "pulumi" {
		return e.builtin().get(path...)
	}
	if v := e.configReference(name); v.Set {
		return v.get(path...)
	}
	return e.fail(at, "no resource, variable or configuration value is named %q", name)
}

// splitPath returns the keys of a property path.
func splitPath(expression string) []string {
	var path []string
	for _, match := range accessor.FindAllStringSubmatch(expression, -1) {
		path = append(path, strings.ReplaceAll(match[1], `\"`, `"`)+match[2]+match[3])
	}
	return path
}

// checkoutRoot stands for the repository's folder, wherever that is checked out.
const checkoutRoot = "/checkout"

func (e *evaluator) builtin() value {
	stack := text(e.stack.Name)
	if e.stack.Name == "" {
		stack = unknownValue("pulumi.stack")
	}
	return object(map[string]value{
		"stack":         stack,
		"project":       text(e.project.Name),
		"organization":  unknownValue("pulumi.organization"),
		"cwd":           text(checkoutRoot + "/" + e.project.ProgramDir),
		"rootDirectory": text(checkoutRoot + "/" + e.project.Dir),
	})
}
