package deploy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// config holds a stack's configuration by NAMESPACE:KEY.
type config struct {
	// declared is from the project and the program, and given from the stack file.
	declared, given map[string]discover.Node
	// environment lists the ESC environments that the stack imports.
	environment value
}

func (e *evaluator) qualified(key string) string {
	if strings.Contains(key, ":") {
		return strings.Replace(key, ":config:", ":", 1)
	}
	return e.project.Name + ":" + key
}

func (e *evaluator) readConfig(stack discover.Node, declarers ...discover.Node) {
	e.config = config{declared: map[string]discover.Node{}, given: map[string]discover.Node{}}
	for _, declarer := range declarers {
		for _, section := range []string{"configuration", "config"} {
			for key, node := range declarer.Get(section).Entries() {
				e.config.declared[e.qualified(key.Value)] = node
			}
		}
	}
	for key, node := range stack.Get("config").Entries() {
		e.config.given[e.qualified(key.Value)] = node
	}
	e.config.environment = configValue(stack.Get("environment"))
}

// configValue converts configuration, in which nothing is an expression.
func configValue(node discover.Node) value {
	if secure := node.Get("secure"); secure.Is(yaml.ScalarNode) && len(node.Content) == 2 {
		encrypted := unknownValue("secure#" + plan.Digest(secure.Value)).via(secure.At())
		encrypted.Secret = true
		return encrypted
	}
	return structure(node, configValue)
}

// configured returns what the files say of a key, or null.
func (e *evaluator) configured(key string) value {
	declaration := e.config.declared[key]
	if name := declaration.Get("name").Text(); name != "" && declaration.Get("type").Written() {
		key = e.qualified(name)
	}
	v := configValue(e.config.given[key])
	if !v.Set {
		v = e.declaredValue(key, declaration)
		if v.Set && e.config.environment.Set {
			v.Assumes = "the stack's environments do not set " + key
		}
	}
	if kind := declaration.Get("type").Text(); slices.Contains([]string{"boolean", "integer", "number"}, strings.ToLower(kind)) {
		v.unquoted = true
	}
	if declaration.Get("secret").Text() == "true" {
		v = e.markSecret(v)
	}
	return v
}

func (e *evaluator) declaredValue(key string, declaration discover.Node) value {
	if !declaration.Is(yaml.MappingNode) {
		return configValue(declaration)
	}
	if set := declaration.Get("value"); set.Written() {
		return configValue(set)
	}
	if !strings.HasPrefix(key, e.project.Name+":") && !declaration.Get("default").Written() {
		return configValue(declaration)
	}
	return configValue(declaration.Get("default"))
}

// configReference returns a value that the program refers to, and null if there can be none.
func (e *evaluator) configReference(name string) value {
	key := e.qualified(name)
	return e.once("configuration "+key, release.Location{}, func() value {
		if v := e.configured(key); v.Set {
			return v
		}
		if environment := e.config.environment; environment.Set {
			v := unknownValue(name + " from environment#" + plan.Digest(environment.canonical()))
			environment.walk(func(part value) { v = v.from(part) })
			return v
		}
		if _, declared := e.config.declared[key]; declared {
			return unknownValue(name)
		}
		return value{}
	})
}

// providerSettings reads a provider's inputs. A kubeconfig may be the path of a file.
func (e *evaluator) providerSettings(property func(name string) value) plan.Settings {
	settings, credentials := plan.NewSettings(func(path ...string) plan.Input {
		v := property(path[0])
		if s, ok := v.known(); ok && path[0] == "kubeconfig" && !strings.ContainsAny(s, "\n{") {
			if content := e.readFile(s); content.Set {
				v = content.from(v)
			}
		}
		if s, ok := v.known(); ok && len(path) > 1 {
			v = parseObject(s).from(v)
		}
		in := v.get(path[1:]...).input()
		if in.From == nil {
			in.From = v.origins()
		}
		return in
	})
	e.stack.Secrets = append(e.stack.Secrets, credentials...)
	return settings
}

// parseObject reads an object of strings that is given as JSON text.
func parseObject(encoded string) value {
	var members map[string]string
	_ = yaml.Unmarshal([]byte(encoded), &members) // What is not a string is left out.
	fields := map[string]value{}
	for key, member := range members {
		fields[key] = text(member)
	}
	return object(fields)
}
