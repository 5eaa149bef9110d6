package compare

import (
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// fix returns one fix of the edits, and none if any of them cannot be made.
func fix(description string, edits ...*release.Edit) []release.Fix {
	whole := release.Fix{Description: description}
	for _, edit := range edits {
		if edit == nil {
			return nil
		}
		whole.Edits = append(whole.Edits, *edit)
	}
	return []release.Fix{whole}
}

// movedRemedy gives each argument apart: a remedy is one line, and HCL takes no two arguments on one.
func movedRemedy(from, to string) string {
	return fmt.Sprintf("Add a moved block with `from = %s` and `to = %s`.", from, to)
}

// movedFix returns the moved block that takes an instance to a resource of head.
// It goes in the innermost module that has both, and moves a whole call or block where it can.
func movedFix(d *rootDiff, from addr.Address, after *deploy.Resource) []release.Fix {
	to, chain := after.Address, after.Chain()
	// shared counts the calls that lead to the module which gets the block.
	shared, calls := 0, min(len(from), len(to), len(chain))-1
	for shared < calls && from[shared] == to[shared] && chain[shared+1].Scope.InRepository() {
		shared++
	}
	for len(from) > shared+1 && len(to) > shared+1 && from.Last() == to.Last() {
		call, successor := from.Parent(), to.Parent()
		if d.Head.Has(call) || d.Base.Has(successor) {
			break
		}
		from, to = call, successor
	}
	if from.Last().Key == to.Last().Key && !d.Head.Declares(from) && !d.Base.Declares(to) {
		from, to = from.WithKey(""), to.WithKey("")
	}
	if len(chain) <= shared || from[shared:].Symbolic() || to[shared:].Symbolic() {
		return nil
	}
	edit := d.topLevel(chain[shared].Scope.Module, chain[shared].Block,
		"moved {", "\tfrom = "+from[shared:].String(), "\tto   = "+to[shared:].String(), "}")
	return fix(fmt.Sprintf("add a moved block from %s to %s", from[shared:], to[shared:]), edit)
}

// forgetEdit returns the removed block that leaves an object running. It goes
// beside the successor, if there is one.
func forgetEdit(d *rootDiff, address addr.Address, successor *deploy.Resource) *release.Edit {
	if !d.Head.Exists() || d.Head.Declares(address) {
		// A removed block cannot name one instance.
		return nil
	}
	var beside *config.Block
	if successor != nil && successor.Instance != nil {
		beside = successor.Chain()[0].Block
	}
	return d.topLevel(d.Head.RootModule(), beside,
		"removed {", "\tfrom = "+address.Blocks().String(), "", "\tlifecycle {", "\t\tdestroy = false", "\t}", "}")
}

// importEdit returns the import block whose id is the parts joined by slashes.
func importEdit(d *rootDiff, resource *deploy.Resource, parts ...deploy.Field) *release.Edit {
	var id []string
	for _, part := range parts {
		text, known := part.Shown().Text()
		if !known {
			return nil
		}
		id = append(id, text)
	}
	if id == nil || resource.Instance == nil || resource.Presence != eval.Present {
		return nil
	}
	quoted := hclwrite.TokensForValue(cty.StringVal(strings.Join(id, "/"))).Bytes()
	return d.topLevel(d.Head.RootModule(), resource.Chain()[0].Block, "import {", "\tto = "+resource.Owner, "\tid = "+string(quoted), "}")
}

// topLevel adds a block to a module, after another block if that is in native
// syntax, and else to the end of moved.tf. Tabs stand for levels of indentation.
func (d *rootDiff) topLevel(module *config.Module, after *config.Block, lines ...string) *release.Edit {
	if module == d.Head.RootModule() && d.Head.Source() != nil && (!strings.HasPrefix(lines[0], "moved") || d.Head.Root.Module == "") {
		// Other units share the module, while this is about one state. A stack's units share their files too.
		if module, after = (&config.Module{Dir: d.Head.Root.Dir}), nil; d.Head.Root.Entries != nil {
			return nil
		}
	}
	edit := &release.Edit{Path: path.Join(module.Dir, "moved.tf")}
	if isNative(after) && path.Dir(after.TypeRange.Filename) == module.Dir {
		edit.Path, edit.Line = after.TypeRange.Filename, after.CloseBraceRange.End.Line+1
	} else {
		edit.Line = len(d.Delta.File(edit.Path).Head) + 1
	}
	if edit.Line > 1 {
		edit.Insert = []string{""}
	}
	edit.Insert = append(edit.Insert, indented(d.indentation(after), lines)...)
	return edit
}

// isNative reports whether a block is in a file of the repository that is not JSON.
func isNative(block *config.Block) bool {
	return block != nil && block.TypeRange.Filename != "" && block.CloseBraceRange.End.Line > 0
}

// indentation returns what a block puts before its arguments.
func (d *rootDiff) indentation(block *config.Block) string {
	if isNative(block) {
		lines := d.Delta.File(block.TypeRange.Filename).Head
		for _, line := range lines[block.OpenBraceRange.Start.Line:max(block.OpenBraceRange.Start.Line, block.CloseBraceRange.Start.Line-1)] {
			if text := strings.TrimLeft(line, " \t"); text != "" && text != line {
				return line[:len(line)-len(text)]
			}
		}
	}
	return "  "
}

func indented(unit string, lines []string) []string {
	result := make([]string, len(lines))
	for i, line := range lines {
		text := strings.TrimLeft(line, "\t")
		result[i] = strings.Repeat(unit, len(line)-len(text)) + text
	}
	return result
}

// triggerEdit adds a reference to a release's replace_triggered_by.
func triggerEdit(d *rootDiff, after *instance, reference string) *release.Edit {
	block, lifecycle := after.Instance.Block, after.Lifecycle.Block
	if !isNative(block) || lifecycle != nil && !isNative(lifecycle) || after.PreventDestroy || strings.Contains(reference, addr.AnyKey) {
		return nil
	}
	argument, unit := "replace_triggered_by = ["+reference+"]", d.indentation(block)
	list, isList := config.Attr(lifecycle, "replace_triggered_by").(*hclsyntax.TupleConsExpr)
	switch {
	case isList:
		return d.prepend(list, reference, unit)
	case lifecycle == nil && block.OpenBraceRange.Start.Line < block.CloseBraceRange.Start.Line:
		lines := indented(unit, []string{"", "\tlifecycle {", "\t\t" + argument, "\t}"})
		return &release.Edit{Path: block.TypeRange.Filename, Line: block.CloseBraceRange.Start.Line, Insert: lines}
	case lifecycle != nil && lifecycle.OpenBraceRange.Start.Line < lifecycle.CloseBraceRange.Start.Line:
		// After a blank line, the formatter aligns nothing with it.
		lines := indented(unit, []string{"", "\t\t" + argument})
		if len(lifecycle.Body.Attributes)+len(lifecycle.Body.Blocks) == 0 {
			lines = lines[1:]
		}
		return &release.Edit{Path: lifecycle.TypeRange.Filename, Line: lifecycle.CloseBraceRange.Start.Line, Insert: lines}
	default:
		return nil
	}
}

// prepend makes an item the first of a list.
func (d *rootDiff) prepend(list *hclsyntax.TupleConsExpr, item, unit string) *release.Edit {
	open := list.OpenRange
	edit := &release.Edit{Path: open.Filename, Line: open.Start.Line}
	if len(list.Exprs) > 0 && list.Exprs[0].Range().Start.Line > open.Start.Line {
		edit.Line, edit.Insert = edit.Line+1, []string{strings.Repeat(unit, 3) + item + ","}
		return edit
	}
	if len(list.Exprs) > 0 {
		item += ", "
	}
	edit.Remove, edit.Insert = 1, []string{strings.Replace(d.Delta.File(open.Filename).Head[edit.Line-1], "[", "["+item, 1)}
	return edit
}
