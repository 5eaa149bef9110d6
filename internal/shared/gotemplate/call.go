package gotemplate

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/helmguard/helmguard/internal/shared/token"
)

// builtins are Go's own functions that make text, and so must be counted too.
var builtins = template.FuncMap{
	"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
}

// Sprig's functions, by what has to be known of them.
var (
	// multiplying functions give a result that is as large as two arguments multiplied.
	multiplying = strings.Fields(`repeat until untilStep seq indent nindent replace join wrapWith regexReplaceAll
		mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral`)
	// unstable functions give another result each time. They never run.
	unstable = strings.Fields(`ago bcrypt date dateInZone date_in_zone derivePassword encryptAES genCA genCAWithKey genPrivateKey
		genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey htmlDate htmlDateInZone htpasswd now
		randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4`)
	// verbatim functions put an argument into their result as it is, so a token can pass.
	verbatim = strings.Fields(`append cat dict indent list mustToJson mustToYaml nindent prepend print printf println quote set
		squote toJson toRawJson toString toYaml trim`)
)

// IsVerbatim reports whether a function of Go or Sprig puts its arguments into its result as they are.
func IsVerbatim(name string) bool { return slices.Contains(verbatim, name) }

// maxDepth ends a value that holds itself.
const maxDepth = 200

func (e *Engine) function(name string) any {
	function := e.Functions[name]
	if e.Lookup != nil {
		function = e.Lookup(name)
	}
	if function != nil {
		return function
	}
	return builtins[name]
}

// counted returns a function of the same type that stays within the limits. Go's templates turn its panic into an error.
func (e *Engine) counted(name string, function any) any {
	original := reflect.ValueOf(function)
	kind, isUnstable := original.Type(), slices.Contains(unstable, name)
	if kind.NumIn() == 0 && !isUnstable {
		return function
	}
	run := original.Call
	if kind.IsVariadic() {
		run = original.CallSlice
	}
	return reflect.MakeFunc(kind, func(in []reflect.Value) []reflect.Value {
		arguments := spread(in, kind.IsVariadic())
		if _, err := e.step(); err != nil || mostMade(name, arguments) > maxMade {
			panic(ErrTooLarge)
		}
		if isUnstable || e.FollowsUnknowns && !IsVerbatim(name) && slices.ContainsFunc(arguments, isUnknown) {
			return e.unknownResult(name, kind, arguments)
		}
		out := run(in)
		e.count(out[0])
		switch {
		case !e.FollowsUnknowns:
		case name == "dig":
			// Its default may be what counts.
			e.observe(out[0].Interface())
		case name == "hasKey":
			e.guessed = e.guessed || isUnknown(unwrapped(arguments[0].MapIndex(arguments[1])))
		}
		return out
	}).Interface()
}

// spread returns the arguments of a call one by one.
func spread(in []reflect.Value, variadic bool) []reflect.Value {
	var arguments []reflect.Value
	for i, argument := range in {
		if !variadic || i < len(in)-1 {
			arguments = append(arguments, unwrapped(argument))
			continue
		}
		for _, item := range argument.Seq2() {
			arguments = append(arguments, unwrapped(item))
		}
	}
	return arguments
}

func unwrapped(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func isUnknown(v reflect.Value) bool { return v.Kind() == reflect.String && token.In(v.String()) }

func (e *Engine) observe(value any) any {
	e.guessed = e.guessed || isUnknown(reflect.ValueOf(value))
	return value
}

// unknownResult returns a token that spells the call. Where the function gives no text, that is a guess of its zero value.
func (e *Engine) unknownResult(name string, kind reflect.Type, arguments []reflect.Value) []reflect.Value {
	var out []reflect.Value
	for result := range kind.Outs() {
		out = append(out, reflect.New(result).Elem())
	}
	var words []string
	for _, argument := range arguments {
		if e.count(argument); argument.IsValid() {
			words = append(words, token.Plain(fmt.Sprint(argument.Interface())))
		}
	}
	if word := reflect.ValueOf(token.Of(name + "(" + strings.Join(words, ", ") + ")")); word.Type().AssignableTo(out[0].Type()) {
		e.count(word)
		out[0].Set(word)
	} else {
		e.guessed = true
	}
	return out
}

var width = regexp.MustCompile(`\*|\d{4}`)

// mostMade bounds the result of a call that may be far larger than its arguments, and is 0 for the others.
func mostMade(name string, arguments []reflect.Value) float64 {
	if name != "printf" && !slices.Contains(multiplying, name) {
		return 0
	}
	sizes := []float64{1, 1}
	for _, argument := range arguments {
		if argument.CanInt() {
			// Each number of a list takes as much.
			sizes = append(sizes, 16*max(float64(argument.Int()), -float64(argument.Int())))
		} else {
			sizes = append(sizes, float64(sizeOf(argument, 0, maxMade)))
		}
	}
	slices.Sort(sizes)
	if name != "printf" {
		return sizes[len(sizes)-1] * sizes[len(sizes)-2]
	}
	format, each := arguments[0].String(), 1000.0
	if width.MatchString(format) {
		// That is the most that package fmt takes.
		each = 1e6
	}
	for _, argument := range arguments[1:] {
		each += float64(sizeOf(argument, 0, maxMade))
	}
	return float64(strings.Count(format, "%")) * each
}

func (e *Engine) count(v reflect.Value) {
	if e.made += sizeOf(v, 0, maxMade-e.made); e.made > maxMade {
		panic(ErrTooLarge)
	}
}

// sizeOf is about the bytes of a value that is written out. It stops once that is past most.
func sizeOf(v reflect.Value, depth, most int) int {
	const each = 16
	switch v = unwrapped(v); {
	case depth > maxDepth:
		return maxMade + 1
	case v.Kind() == reflect.String:
		return v.Len()
	case v.Kind() != reflect.Map && v.Kind() != reflect.Slice:
		return each
	}
	size := 0
	for key, item := range v.Seq2() {
		if size += each + sizeOf(key, depth+1, most) + sizeOf(item, depth+1, most-size); size > most {
			break
		}
	}
	return size
}
