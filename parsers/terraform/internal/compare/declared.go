package compare

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// stillDeclared reports whether a release that head does not deploy was dropped by a
// count or a for_each, while the text that declares it is still there.
func (inst *instance) stillDeclared() bool {
	d := inst.diff
	for n := 1; n <= len(inst.headAddress); n++ {
		if !d.Head.Declares(inst.headAddress[:n]) {
			return false
		}
		if !d.Head.Has(inst.headAddress[:n]) {
			break
		}
	}
	// An entry declares a release if it names the chart, or is an object of its settings.
	return !d.deleted(inst.Chart, false) && !slices.ContainsFunc(inst.Chain(), func(in *eval.Instance) bool {
		key, _ := in.Key.AsString()
		return in.HasObject() && (d.deleted(deploy.Field{Text: value.Literal(key), Trace: in.Key.Trace}, true) || d.deleted(inst.Name, true))
	})
}

var (
	word = regexp.MustCompile(`[^\s"'=:,\[\]{}()#]+`)
	// afterKey and beforeValue match what surrounds a word of an object, and no item of a list.
	afterKey, beforeValue = regexp.MustCompile(`^["']?[^\s"'=:,]+["']?\s*[=:]`), regexp.MustCompile(`[=:]\s*$`)
)

// deleted reports whether the change deletes a word that spells out a field of base, or its file.
func (d *rootDiff) deleted(field deploy.Field, inObject bool) bool {
	whole := field.Text.Shown().String()
	return slices.ContainsFunc(field.Trace.Ranges(false), func(at hcl.Range) bool {
		file := d.Delta.File(at.Filename)
		i := slices.IndexFunc(file.Hunks, func(hunk source.Hunk) bool { return hunk.BaseStart < at.Start.Line && at.Start.Line <= hunk.BaseEnd })
		if i < 0 || file.Deleted {
			return file.Deleted
		}
		line := []rune(file.Base[at.Start.Line-1])
		column := min(max(at.Start.Column-1, 0), len(line))
		before, rest := string(line[:column]), string(line[column:])
		written := word.FindString(rest)
		if written == "" || inObject && !afterKey.MatchString(rest) && !beforeValue.MatchString(before) {
			return false
		}
		replacement := strings.Join(file.Head[file.Hunks[i].HeadStart:file.Hunks[i].HeadEnd], "\n")
		return (strings.Contains(whole, written) || path.Base(written) == whole) && !slices.Contains(word.FindAllString(replacement, -1), written)
	})
}
