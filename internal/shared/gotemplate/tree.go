package gotemplate

import (
	"slices"
	"text/template/parse"
)

// The functions that are put into a parsed template. Its own text cannot call them.
const stepFunction, observeFunction = "_step", "_observe"

// deciding are Go's own functions that decide something by their arguments.
var deciding = []string{"and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "len", "slice"}

func call(function string, arguments ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, arguments...)}
}

func pipe(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{command}}
}

// prepare puts a call that counts into every block, so that no loop runs for ever.
func (t *Template) prepare(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			t.preparePipe(n.Pipe)
		case *parse.TemplateNode:
			t.preparePipe(n.Pipe)
		case *parse.IfNode:
			t.prepareBranch(&n.BranchNode)
		case *parse.RangeNode:
			t.prepareBranch(&n.BranchNode)
		case *parse.WithNode:
			t.prepareBranch(&n.BranchNode)
		}
	}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe(call(stepFunction))}))
}

func (t *Template) prepareBranch(branch *parse.BranchNode) {
	if t.preparePipe(branch.Pipe); t.engine.FollowsUnknowns {
		branch.Pipe.Cmds = append(branch.Pipe.Cmds, call(observeFunction))
	}
	t.prepare(branch.List)
	t.prepare(branch.ElseList)
}

// preparePipe notes the fields of a pipeline, and has all observed that Go's own functions decide by.
func (t *Template) preparePipe(p *parse.PipeNode) {
	if p == nil || !t.engine.FollowsUnknowns {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range p.Cmds {
		t.addLookup(command)
		decides := slices.Contains(deciding, functionOf(command))
		for j, argument := range command.Args {
			t.prepareArgument(argument)
			if decides && j > 0 && argument.Type() != parse.NodeNil {
				command.Args[j] = pipe(call(observeFunction, argument))
			}
		}
		if decides && i > 0 {
			commands = append(commands, call(observeFunction))
		}
		commands = append(commands, command)
	}
	p.Cmds = commands
}

func (t *Template) prepareArgument(argument parse.Node) {
	if chain, ok := argument.(*parse.ChainNode); ok {
		argument = chain.Node
	}
	if inner, ok := argument.(*parse.PipeNode); ok {
		t.preparePipe(inner)
	} else if keys, _ := keysOf(argument); len(keys) > 0 {
		t.Fields = append(t.Fields, keys)
	}
}

func functionOf(command *parse.CommandNode) string {
	if identifier, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return identifier.Ident
	}
	return ""
}

// keysOf returns the keys by which an argument is read from the data, and false if it is anything else.
func keysOf(argument parse.Node) ([]string, bool) {
	switch n := argument.(type) {
	case *parse.DotNode:
		return nil, true
	case *parse.FieldNode:
		return n.Ident, true
	case *parse.VariableNode:
		if n.Ident[0] == "$" {
			return n.Ident[1:], true
		}
	}
	return nil, false
}

// addLookup notes the field that a function reads by literal keys.
func (t *Template) addLookup(command *parse.CommandNode) {
	var from parse.Node
	var literals []parse.Node
	switch function, last := functionOf(command), len(command.Args)-1; {
	case last >= 2 && (function == "index" || function == "get" || function == "hasKey"):
		from, literals = command.Args[1], command.Args[2:]
	case last >= 3 && function == "dig":
		from, literals = command.Args[last], command.Args[1:last-1]
	}
	keys, ok := keysOf(from)
	for _, literal := range literals {
		key, isText := literal.(*parse.StringNode)
		if !isText {
			return
		}
		keys = append(slices.Clip(keys), key.Text)
	}
	if ok {
		t.Fields = append(t.Fields, keys)
	}
}
