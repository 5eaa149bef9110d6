package render

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/helmguard/helmguard/release"
)

// site is a node of a template that reports to the Renderer when it runs.
type site struct {
	// file holds the lines of its input, and line is the index of its first.
	file *inputLines
	line int
	text string

	// variables are those that it sets, and assigns tells that they exist already.
	variables []string
	assigns   bool

	kind    siteKind
	hasElse bool
	// position counts the `else if` before it.
	position int
}

type siteKind int

const (
	choice siteKind = iota + 1
	loop
)

type inputLines struct {
	Input
	lines []string
	// starts holds the offset of each line in all that is parsed.
	starts []int
}

// origin returns the site's Nth line.
func (s site) origin(n int, guard *Origin) *Origin {
	line := min(s.line+n, len(s.file.lines)-1)
	return &Origin{At: release.Location{Path: s.file.Path, Line: s.file.First + line}, Text: s.file.lines[line], Guard: guard}
}

// rewriter puts calls of the Renderer into a template. Its own text cannot call them.
type rewriter struct {
	*Renderer
	files []*inputLines
}

func (r *Renderer) rewrite(root *template.Template) {
	w, offset := rewriter{Renderer: r}, 0
	for _, in := range r.parsing {
		file := &inputLines{Input: in, lines: strings.Split(in.Text, "\n")}
		for _, line := range file.lines {
			file.starts, offset = append(file.starts, offset), offset+len(line)+1
		}
		w.files, offset = append(w.files, file), offset-1
	}
	if end := len(r.parsing[0].Text); root.Tree != nil {
		// Helpers only define templates.
		root.Root.Nodes = slices.DeleteFunc(root.Root.Nodes, func(node parse.Node) bool {
			if text, ok := node.(*parse.TextNode); ok && int(text.Pos) < end {
				text.Text = text.Text[:min(len(text.Text), end-int(text.Pos))]
			}
			return int(node.Position()) >= end
		})
	}
	for _, defined := range root.Templates() {
		w.list(defined.Root, 0)
	}
	root.Funcs(template.FuncMap{
		"_text": r.text, "_begin": r.begin, "_print": r.print, "_declare": r.declare, "_variable": r.variable, "_enter": r.enter,
		"_leave": r.leave, "_field": r.field, "_optional": r.optional, "_value": func(_ int, value any) any { return value },
		// These only pass on what exists, which counting would measure anew each time.
		"get": r.function("get"), "getOrNil": r.function("getOrNil"), "index": r.function("index"), "hasKey": r.function("hasKey"),
	})
}

// add returns the number of a new site, as an argument.
func (w rewriter) add(node parse.Node, s site, declaring *parse.PipeNode) parse.Node {
	offset := int(node.Position())
	s.file = w.files[sort.Search(len(w.files)-1, func(i int) bool { return w.files[i+1].starts[0] > offset })]
	s.line = sort.SearchInts(s.file.starts, offset+1) - 1
	if declaring != nil {
		s.assigns = declaring.IsAssign
		for _, variable := range declaring.Decl {
			s.variables = append(s.variables, variable.Ident[0])
		}
	}
	w.sites = append(w.sites, s)
	return &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(len(w.sites) - 1), Text: strconv.Itoa(len(w.sites) - 1)}
}

func call(function string, arguments ...parse.Node) *parse.PipeNode {
	command := &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, arguments...)}
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{command}}
}

func action(pipe *parse.PipeNode) parse.Node {
	return &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe}
}

func literal(text string) parse.Node {
	return &parse.StringNode{NodeType: parse.NodeString, Quoted: strconv.Quote(text), Text: text}
}

// list rewrites a block. Position counts the `else if` before its first node.
func (w rewriter) list(list *parse.ListNode, position int) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			nodes = append(nodes, action(call("_text", w.add(n, site{text: string(n.Text)}, nil))))
		case *parse.ActionNode:
			function := "_print"
			if len(n.Pipe.Decl) > 0 {
				function = "_declare"
			}
			w.wrap(n.Pipe, function, w.add(n, site{}, n.Pipe))
			nodes = append(nodes, n)
		case *parse.TemplateNode:
			if nodes = append(nodes, n); n.Pipe != nil {
				w.wrap(n.Pipe, "_value", w.add(n, site{}, nil))
			}
		case *parse.IfNode:
			nodes = append(nodes, n, w.branch(&n.BranchNode, site{kind: choice, hasElse: n.ElseList != nil, position: position}))
		case *parse.RangeNode:
			nodes = append(nodes, n, w.branch(&n.BranchNode, site{kind: loop}))
		case *parse.WithNode:
			nodes = append(nodes, n, w.branch(&n.BranchNode, site{}))
		default:
			nodes = append(nodes, n)
		}
	}
	list.Nodes = nodes
}

// branch returns the action that follows the branch.
func (w rewriter) branch(n *parse.BranchNode, s site) parse.Node {
	id := w.add(n, s, n.Pipe)
	w.wrap(n.Pipe, "_enter", id)
	w.list(n.List, 0)
	w.list(n.ElseList, s.position+1)
	return action(call("_leave", id))
}

// wrap passes the value of a pipeline through a function.
func (w rewriter) wrap(pipe *parse.PipeNode, function string, id parse.Node) {
	w.pipe(pipe)
	pipe.Cmds = call(function, call("_begin", id), &parse.PipeNode{NodeType: parse.NodePipe, Cmds: pipe.Cmds}).Cmds
}

func (w rewriter) pipe(pipe *parse.PipeNode) {
	for i, command := range pipe.Cmds {
		name, isFunction := command.Args[0].(*parse.IdentifierNode)
		for j, argument := range command.Args {
			// A field with arguments is a method.
			if j > 0 || i == 0 && len(command.Args) == 1 {
				command.Args[j] = w.argument(argument)
			}
			if isFunction && name.Ident == "or" && j > 0 && j == len(command.Args)-2 && isFallback(command.Args[j+1]) {
				command.Args[j] = call("_optional", command.Args[j])
			}
		}
	}
}

func isFallback(node parse.Node) bool { return node.Type() == parse.NodeString }

func (w rewriter) argument(node parse.Node) parse.Node {
	var receiver parse.Node
	var keys []string
	switch n := node.(type) {
	case *parse.PipeNode:
		w.pipe(n)
		return n
	case *parse.FieldNode:
		receiver, keys = &parse.DotNode{NodeType: parse.NodeDot}, n.Ident
	case *parse.ChainNode:
		receiver, keys = w.argument(n.Node), n.Field
	case *parse.VariableNode:
		receiver, keys = call("_variable", literal(n.Ident[0]), &parse.VariableNode{NodeType: parse.NodeVariable, Ident: n.Ident[:1]}), n.Ident[1:]
	default:
		return node
	}
	if len(keys) == 0 {
		return receiver
	}
	arguments := []parse.Node{receiver}
	for _, key := range keys {
		arguments = append(arguments, literal(key))
	}
	return call("_field", arguments...)
}
