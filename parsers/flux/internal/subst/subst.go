// Package subst applies a Kustomization's postBuild variables, and keeps those
// that only the cluster knows symbolic.
package subst

import (
	"errors"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// Var is the value of one variable, which may hold tokens.
type Var struct {
	Value  string
	Secret bool
}

// Vars are the variables of one Kustomization.
type Vars struct {
	Values map[string]Var
	// Open is set when the cluster may hold further variables.
	Open bool
	// Invalid is set when one has a name that Flux refuses.
	Invalid bool
}

// Emptied is the Value of a null that substitution made. The API server refuses
// such a field, where it takes one that is absent.
const Emptied = "${}"

// maxGrowth stops variables that double along a chain. The API server takes no object much larger.
const maxGrowth = 2 << 20

// Cache prepares each text once, and parses each result once. The zero Cache is empty.
type Cache struct {
	texts   memo.Map[string, prepared]
	results memo.Map[string, parsed]
}

// Age forgets what has not been used since the call before.
func (c *Cache) Age() {
	c.texts.Age()
	c.results.Age()
}

type parsed struct {
	node yamlnode.Node
	err  error
}

type prepared struct {
	// yaml is the text as Flux prints it before it substitutes. Whether that is
	// quoted decides what the result's type is.
	yaml     string
	template *envsubst.Template
	err      error
}

func prepare(text string) prepared {
	printed, err := kubeyaml.Marshal(text)
	if err != nil {
		return prepared{err: err}
	}
	template, err := envsubst.Parse(string(printed))
	return prepared{string(printed), template, err}
}

// Run substitutes with one set of variables, and notes what it meets.
type Run struct {
	Cache *Cache
	Vars  *Vars
	// Err is the first failure, and Failed the text that caused it.
	Err    error
	Failed yamlnode.Node
	// Unset is the first variable without value or default, which strict mode refuses.
	Unset string
	// Secrets are the secret values that were used.
	Secrets []string
}

// Apply returns a node with its variables expanded. Flux substitutes in the
// text of a whole object and parses it again; doing so for each scalar gives
// the same, and spares the many that hold no variable.
func (r *Run) Apply(node yamlnode.Node) yamlnode.Node {
	return r.apply(node, "key: ")
}

func (r *Run) apply(node yamlnode.Node, context string) yamlnode.Node {
	if node.Node == nil {
		return node
	}
	if node.IsScalar() {
		if !strings.Contains(node.Value, "${") {
			return node
		}
		result, err := r.scalar(node.Value, context)
		if err == nil {
			return result
		}
		if r.Err == nil {
			r.Err, r.Failed = err, node
		}
		return node
	}
	var changed *yaml.Node
	for i, child := range node.Content {
		context := "- "
		if node.IsMapping() && i%2 == 1 {
			context = "key: "
		}
		if result := r.apply(yamlnode.Node{Node: child}, context); result.Node != child {
			if changed == nil {
				changed = &yaml.Node{Kind: node.Kind, Tag: node.Tag, Content: slices.Clone(node.Content)}
			}
			changed.Content[i] = result.Node
		}
	}
	if changed == nil {
		return node
	}
	return yamlnode.Node{Node: changed}
}

func (r *Run) scalar(text, context string) (yamlnode.Node, error) {
	p := r.Cache.texts.Get(text, func() prepared { return prepare(text) })
	if p.err != nil {
		return yamlnode.Node{}, errors.New("a ${...} cannot be parsed: write $${ to keep it as text")
	}
	template := p.template
	if symbolic := r.symbolic(p.yaml); symbolic != p.yaml {
		if parsed, err := envsubst.Parse(symbolic); err == nil {
			template = parsed
		}
	}
	unset := ""
	result, err := template.Execute(func(name string) (string, bool) {
		value, ok := r.lookup(name)
		if !ok {
			unset = name
		}
		return value, ok
	})
	if err != nil && unset != "" {
		if r.Unset == "" {
			r.Unset = unset
		}
		result, err = template.Execute(func(name string) (string, bool) { value, _ := r.lookup(name); return value, true })
	}
	if err != nil {
		return yamlnode.Node{}, errors.New("a ${...} cannot be evaluated")
	}
	if len(result) > len(p.yaml)+maxGrowth {
		return yamlnode.Node{}, source.Limit("variables add more than the limit of %d MiB to one value", maxGrowth>>20)
	}
	out := r.Cache.results.Get(context+result, func() parsed { return reparse(context + result) })
	return out.node, out.err
}

func (r *Run) lookup(name string) (string, bool) {
	if variable, ok := r.Vars.Values[name]; ok {
		return variable.Value, true
	}
	if r.Vars.Open {
		return token.Of(name), true
	}
	return "", false
}

// symbolic replaces each whole ${...} whose variable is unknown by a token, so
// that its default and its functions are part of the unknown. It also notes the
// secrets that are used, in the form that their functions give them.
func (r *Run) symbolic(text string) string {
	var out strings.Builder
	for {
		before, expression, rest := nextExpression(text)
		out.WriteString(before)
		if expression == "" {
			return out.String()
		}
		inner := expression[2 : len(expression)-1]
		name := inner[:len(inner)-len(strings.TrimLeftFunc(inner, isNameRune))]
		value, _ := r.lookup(name)
		switch {
		case token.In(value) && name != inner && value == token.Of(name):
			// To Flux, these spell one and the same default.
			expression = token.Of(strings.Replace(inner, name+":-", name+":=", 1))
		case token.In(value) && name != inner:
			expression = token.Of(token.Show(value) + inner[len(name):])
		case strings.Contains(inner, "${") || r.Vars.Values[name].Secret:
			r.noteSecrets(expression)
		}
		out.WriteString(expression)
		text = rest
	}
}

func (r *Run) noteSecrets(expression string) {
	secret := false
	result, _ := envsubst.Eval(expression, func(name string) (string, bool) {
		variable := r.Vars.Values[name]
		secret = secret || variable.Secret && variable.Value != ""
		return variable.Value, true
	})
	if secret && !slices.Contains(r.Secrets, result) {
		r.Secrets = append(r.Secrets, result)
	}
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// nextExpression cuts text around its first ${...} that $$ does not escape.
func nextExpression(text string) (before, expression, rest string) {
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch {
		case depth == 0 && strings.HasPrefix(text[i:], "$$"):
			i++
		case strings.HasPrefix(text[i:], "${"):
			if depth++; depth == 1 {
				start = i
			}
		case depth > 0 && text[i] == '}':
			if depth--; depth == 0 {
				return text[:start], text[start : i+1], text[i+1:]
			}
		}
	}
	return text, "", ""
}

var errNotYAML = errors.New("a variable's value makes the object invalid YAML: quote it")

func reparse(text string) parsed {
	file := manifest.Parse([]byte(text))
	if file.Err.IsLimit() {
		return parsed{err: source.Limit("with its variables, %s", file.Err.Reason)}
	}
	if file.Err != nil || len(file.Docs) == 0 || len(file.Docs[0].Content) == 0 {
		return parsed{err: errNotYAML}
	}
	content := file.Docs[0].Content
	result := content[len(content)-1]
	if result.Tag == "!!null" {
		result.Value = Emptied
	}
	return parsed{node: yamlnode.Node{Node: result}}
}
