// Package gotemplate runs the Go templates of an untrusted repository in process. It counts
// their work, so that none runs for ever or fills the memory, and can follow unknowns through them.
package gotemplate

import (
	"errors"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// The limits of all templates of one Engine.
const (
	maxSteps  = 1_000_000
	maxOutput = 16 << 20
	// maxMade bounds the bytes of all that functions return.
	maxMade = 256 << 20
)

// The errors of this package. Go's own quote the template and its data, where a secret may be.
var (
	ErrTooLarge        = source.Limit("its templates take more than the limit of %d steps or %d MiB", maxSteps, maxOutput>>20)
	ErrSyntax          = errors.New("a template cannot be parsed")
	ErrUnknownFunction = errors.New("a template calls a function that does not exist")
	ErrFails           = errors.New("a template fails")
)

// MissingKeyError is the error for a key that the data lacks, under missingkey=error.
type MissingKeyError struct{ Key string }

func (e *MissingKeyError) Error() string {
	return "a template uses the key " + e.Key + ", which is not set"
}

// syntaxError is an ErrSyntax or an ErrUnknownFunction at a line.
type syntaxError struct {
	error
	line int
}

func (e syntaxError) Unwrap() error { return e.error }

// LineOf returns the line at which a template cannot be parsed, and 0 for any other error.
func LineOf(err error) int {
	syntax, _ := errors.AsType[syntaxError](err)
	return syntax.line
}

// Engine parses and runs templates, within limits that all share. It is not safe for concurrent use.
type Engine struct {
	// Functions are not changed, so engines can share them.
	Functions template.FuncMap
	// Lookup, if set, takes their place. It returns nil for a name that is no function.
	Lookup func(name string) any
	// Left and Right are the delimiters, if not Go's own.
	Left, Right string
	// FollowsUnknowns makes a function of a token a token, and notes each branch on one.
	FollowsUnknowns bool
	// Rewrite, if set, may change a template after it is parsed. The functions that it adds are not counted.
	Rewrite func(*template.Template)

	steps, written, made int
	guessed              bool
}

// Template is a parsed template.
type Template struct {
	engine *Engine
	root   *template.Template
	// Fields are the chains of keys that it may read from its data.
	Fields [][]string
}

// Result is what a template gives.
type Result struct {
	Text string
	// Guessed is set where an unknown has decided a branch, a comparison or a number.
	Guessed bool
}

// Parse reads a template. Missing is the value of Go's option missingkey.
func (e *Engine) Parse(text, missing string) (*Template, error) {
	// Only the functions that the text names are prepared, since that costs more than most templates do.
	functions := template.FuncMap{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		if function := e.function(word); function != nil && functions[word] == nil {
			functions[word] = e.counted(word, function)
		}
	}
	root, err := template.New("").Delims(e.Left, e.Right).Funcs(functions).Option("missingkey=" + missing).Parse(text)
	if err != nil {
		// The message is "template: :LINE: REASON".
		number, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: :"), ":")
		line, _ := strconv.Atoi(number)
		if strings.Contains(err.Error(), "not defined") {
			return nil, syntaxError{ErrUnknownFunction, line}
		}
		return nil, syntaxError{ErrSyntax, line}
	}
	if e.Rewrite != nil {
		e.Rewrite(root)
	}
	t := &Template{engine: e, root: root.Funcs(template.FuncMap{stepFunction: e.step, observeFunction: e.observe})}
	for _, defined := range root.Templates() {
		t.prepare(defined.Root)
	}
	return t, nil
}

// Execute runs a template. With an error, the result still says whether it was guessed.
func (t *Template) Execute(data any) (Result, error) { return t.ExecuteDefined("", data) }

// ExecuteDefined runs one of the templates that the text defines.
func (t *Template) ExecuteDefined(name string, data any) (Result, error) {
	e := t.engine
	e.guessed = false
	out := &output{engine: e}
	err := t.root.ExecuteTemplate(out, name, data)
	result := Result{out.String(), e.guessed}
	if err == nil {
		return result, nil
	}
	switch _, key, missing := strings.Cut(err.Error(), "map has no entry for key "); {
	case errors.Is(err, ErrTooLarge):
		return result, ErrTooLarge
	case missing:
		return result, &MissingKeyError{key}
	default:
		return result, ErrFails
	}
}

// Charge counts text that the caller makes without a template.
func (e *Engine) Charge(bytes int) error {
	if e.written += bytes; e.written > maxOutput {
		return ErrTooLarge
	}
	return nil
}

type output struct {
	strings.Builder
	engine *Engine
}

func (o *output) Write(text []byte) (int, error) {
	if err := o.engine.Charge(len(text)); err != nil {
		return 0, err
	}
	return o.Builder.Write(text)
}

func (e *Engine) step() (string, error) {
	if e.steps++; e.steps > maxSteps {
		return "", ErrTooLarge
	}
	return "", nil
}
