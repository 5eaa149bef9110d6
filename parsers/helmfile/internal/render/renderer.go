package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/gotemplate"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// maxNesting bounds the calls of include and tpl within each other.
const maxNesting = 100

var errNesting = source.Limit("its templates call each other deeper than the limit of %d", maxNesting)

// Renderer runs the templates of one evaluation, within limits that all share. It is not safe for concurrent use.
type Renderer struct {
	*Files
	// Pass chooses the branch of each `if` that cannot be decided offline. In pass 0, unknowns are
	// true and fallbacks hold. Pass N takes the Nth branch of a chain, or else its last.
	Pass int
	// Passes is how many it takes to reach each branch that was met so far.
	Passes int
	// Lacks holds the keys that a template has used, and that nothing sets.
	Lacks []*source.Error

	engine    gotemplate.Engine
	templates map[templateKey]*gotemplate.Template
	sites     []site
	parsing   []Input
	// copies holds the lines that the current action has got from other files or templates, by their text.
	copies map[string]*Origin
	// lastRead is the file that a template has read last, which it may pass to tpl.
	lastRead Input
	// parsed holds the files that fromYaml has got, by their text.
	parsed map[string]yamlnode.Node
	values map[uintptr]exported
	run    *run
	err    *source.Error
}

type templateKey struct {
	dir string
	Input
}

// run is one execution of a template.
type run struct {
	*Context
	template *gotemplate.Template
	depth    int
	// action is the one that is being evaluated, and guard the branch around it.
	action    *Origin
	guard     *Origin
	branches  []branch
	variables map[string]*Origin
	lines     []*Origin
	// blank is set while the last line has only white space.
	blank bool
}

type branch struct {
	site  int
	outer *Origin
}

// New returns a Renderer for one pass.
func New(files *Files, pass int) *Renderer {
	r := &Renderer{Files: files, Pass: pass, Passes: 1, templates: map[templateKey]*gotemplate.Template{}, values: map[uintptr]exported{}, copies: map[string]*Origin{}}
	r.parsed = map[string]yamlnode.Node{}
	r.engine = gotemplate.Engine{Lookup: r.function, Rewrite: r.rewrite}
	return r
}

// Render runs a template. Where an unknown has led to an error, that is Unreadable.
func (r *Renderer) Render(in Input, context *Context) (Output, *source.Error) {
	if !strings.Contains(in.Text, "{{") {
		return Plain(in), nil
	}
	r.err = nil
	t, err := r.parse(in, context.Dir)
	if err != nil {
		return Output{}, r.err
	}
	out, _ := r.execute(&run{Context: context, template: t, guard: in.Guard}, "", context.data(r))
	out.Path, out.First, out.Guard = in.Path, in.First, in.Guard
	return out, r.err
}

// RenderScalar returns a string whose template is run. Any other value stays as it is.
func (r *Renderer) RenderScalar(v *Value, context *Context) (*Value, *source.Error) {
	if !strings.Contains(v.String(), "{{") {
		return v, nil
	}
	out, err := r.Render(Input{Path: v.At.Path, Text: v.String(), First: v.At.Line, Guard: v.Guard}, context)
	if err != nil {
		return v, err
	}
	var reads []*Origin
	for _, line := range out.lines {
		reads = append(reads, line.Reads...)
		for guard := line.Guard; guard != v.Guard; guard = guard.Guard {
			reads = append(reads, guard)
		}
	}
	return v.WithText(strings.TrimSpace(out.Text), reads...), nil
}

// parse reads a template, and the helpers of its folder if it may call one.
func (r *Renderer) parse(in Input, dir string) (*gotemplate.Template, error) {
	in.Guard = nil
	text := in.Text
	if r.parsing = []Input{in}; strings.Contains(text, "include") || strings.Contains(text, "template") {
		for _, file := range r.Glob(dir, "_*.tpl") {
			if helper, err := r.Read(file.Path); err == nil {
				text, r.parsing = text+helper, append(r.parsing, Input{Path: file.Path, Text: helper, First: 1})
			}
		}
	}
	key := templateKey{dir, in}
	if t := r.templates[key]; t != nil {
		return t, nil
	}
	t, err := r.engine.Parse(text, "error")
	if err != nil {
		line := gotemplate.LineOf(err)
		for _, in = range r.parsing {
			if lines := strings.Count(in.Text, "\n"); line > lines+1 {
				line -= lines
				continue
			}
			break
		}
		r.err = cmp.Or(r.err, source.NewError(release.Location{Path: in.Path, Line: in.First + max(line, 1) - 1}, err))
		return nil, err
	}
	r.templates[key] = t
	return t, nil
}

func (r *Renderer) execute(current *run, name string, data any) (Output, error) {
	outer := r.run
	current.action, current.variables, current.blank = &Origin{}, map[string]*Origin{}, true
	current.lines = []*Origin{{Guard: current.guard}}
	r.run = current
	defer func() { r.run = outer }()
	result, err := current.template.ExecuteDefined(name, data)
	if err != nil {
		err = r.fail(err)
	}
	return Output{Input{Text: result.Text}, current.lines}, err
}

// nested runs a template for a function, whose caller may print its lines.
func (r *Renderer) nested(t *gotemplate.Template, name string, data any) (any, error) {
	if r.run.depth >= maxNesting {
		return nil, r.fail(errNesting)
	}
	out, err := r.execute(&run{Context: r.run.Context, template: t, depth: r.run.depth + 1, guard: r.run.guard}, name, data)
	if text := strings.TrimSpace(out.Text); !strings.Contains(text, "\n") {
		// One line is rather a value than YAML, and may be changed before it is printed.
		for _, line := range out.lines {
			r.run.action.read(line)
			r.run.action.Doubt = r.run.action.Or(line.Guarded())
		}
		return out.Text, err
	}
	for i, line := range strings.Split(out.Text, "\n") {
		r.copies[strings.TrimSpace(line)] = out.lines[min(i, len(out.lines)-1)]
	}
	return out.Text, err
}

// fail notes the first error, whose text must quote no value.
func (r *Renderer) fail(err error) error {
	if r.err == nil {
		r.err = source.NewError(r.run.action.At, err)
		r.err.Unreadable = !errors.Is(err, source.ErrLimit) && r.run.action.Or(r.run.guard.around()).Unknown != ""
	}
	return err
}

// write notes the origin of text that the template is about to put out. At returns that of its Nth line.
func (r *run) write(text string, at func(n int, piece string) *Origin) {
	n := 0
	for piece := range strings.SplitSeq(text, "\n") {
		if n > 0 {
			r.lines, r.blank = append(r.lines, &Origin{Guard: r.guard}), true
		}
		line, from := r.lines[len(r.lines)-1], at(n, piece)
		switch n++; {
		case r.blank:
			line.At, line.Text, line.Guard = from.At, from.Text, from.Guard
			r.blank = strings.TrimSpace(piece) == ""
		case from.At.Line != line.At.Line && piece != "":
			line.read(&Origin{At: from.At, Text: from.Text})
		}
		// A branch within a line decides its value.
		if from.Guard != line.Guard && from.Guard != nil && piece != "" && from.Guard.At.Line >= line.At.Line {
			line.read(from.Guard)
		}
		line.read(from.Reads...)
		line.Doubt = line.Or(from.Doubt)
	}
}

// text puts out what is written between two actions.
func (r *Renderer) text(id int) string {
	s := r.sites[id]
	r.run.write(s.text, func(n int, _ string) *Origin { return s.origin(n, r.run.guard) })
	return s.text
}

// begin starts an action.
func (r *Renderer) begin(id int) int {
	r.run.action = r.sites[id].origin(0, r.run.guard)
	return id
}

// print puts out the value of an action, as Go's templates do.
func (r *Renderer) print(_ int, value any) string {
	text, action := "<no value>", r.run.action
	if value != nil {
		text = fmt.Sprint(value)
	}
	r.run.write(text, func(_ int, piece string) *Origin {
		copied := r.copies[strings.TrimSpace(piece)]
		if copied == nil || copied.At.Path == "" {
			return action
		}
		line := *copied
		if line.Reads = append([]*Origin{{At: action.At, Text: action.Text, Reads: action.Reads}}, line.Reads...); line.Guard == nil {
			line.Guard = action.Guard
		}
		return &line
	})
	if r.run.depth == 0 {
		clear(r.copies)
	}
	return text
}

// declare notes what went into the variables that an action sets.
func (r *Renderer) declare(id int, value any) any {
	for _, name := range r.sites[id].variables {
		variable := *r.run.action
		if was := r.run.variables[name]; was != nil && r.sites[id].assigns {
			// Whether it keeps its old value is up to the branch.
			variable.read(was)
			if variable.Guard != was.Guard && variable.Guard != nil {
				variable.read(variable.Guard)
			}
		}
		r.run.variables[name] = &variable
	}
	return value
}

func (r *Renderer) variable(name string, value any) any {
	if origin := r.run.variables[name]; origin != nil {
		r.run.action.read(origin)
	}
	return value
}

// enter starts a branch, and returns the value that decides it.
func (r *Renderer) enter(id int, value any) any {
	s, guard := r.sites[id], r.run.action
	if isUnknown(value) {
		guard.Unknown = cmp.Or(guard.Unknown, token.Plain(value.(string)))
	}
	taken := isTrue(value)
	if !taken {
		// An unknown counts as true, so something known has made this false.
		guard.Unknown = ""
	}
	switch {
	case s.kind == loop && isUnknown(value):
		value = table{token.Of("a key of " + guard.Unknown): token.Of("an item of " + guard.Unknown)}
	case s.kind == choice && guard.InDoubt():
		if !taken || s.hasElse {
			r.Passes = max(r.Passes, s.position+2)
		}
		if r.Pass > 0 {
			value = !s.hasElse || s.position >= r.Pass-1
			if s.hasElse {
				r.Passes = max(r.Passes, s.position+3)
			}
		}
	}
	r.declare(id, value)
	r.run.branches, r.run.guard = append(r.run.branches, branch{id, r.run.guard}), guard
	return value
}

// leave ends a branch, and those that a break or a continue has left open in it.
func (r *Renderer) leave(id int) string {
	for i := len(r.run.branches) - 1; i >= 0; i-- {
		if r.run.branches[i].site == id {
			r.run.branches, r.run.guard = r.run.branches[:i], r.run.branches[i].outer
			break
		}
	}
	return ""
}
