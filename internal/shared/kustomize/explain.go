package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/source"
)

var patterns = sync.OnceValue(func() (p struct{ folder, unmatched, repeated *regexp.Regexp }) {
	p.folder = regexp.MustCompile(`path '/folder(\d+)'`)
	p.unmatched = regexp.MustCompile(`no resource matches strategic merge patch \\*"(\w+)\.[^/]*/([^"\\]*)`)
	p.repeated = regexp.MustCompile(`already registered id: (\w+)\.[^/]*/([^\s"\\]*)`)
	return p
})

// quotable matches the parts of kustomize's messages that are known to hold no
// value: fixed words, the ids of objects, and the paths of fields. It mirrors
// kustomize v5.8, whose other texts quote patches, literals and objects.
var quotable = sync.OnceValue(func() *regexp.Regexp {
	const id, field = `[A-Z]\w*\.[\w.\[\]]*/[\w.\[\]-]*`, `[\w./~*-]*`
	return regexp.MustCompile(strings.Join([]string{
		`(?:add|remove|replace|move|copy) operation does not apply: doc is missing (?:from |destination )?(?:path|key): "?` + field + `"?`,
		`(?:add|remove|replace|move|copy|test) operation (?:does not apply|for path)`, `error in (?:add|remove|replace|move|copy) for path: '` + field + `'`,
		`testing value ` + field + ` failed`, `Unexpected kind`,
		`unable to parse SM or JSON patch`, `must specify a target for JSON patch`, `illegally qualifies as both an SM and JSON patch`,
		"Multiple Strategic-Merge Patches in one `patches` entry is not allowed to set `patches.target` field",
		`(?:no|multiple) matches for (?:Id|selector) (?:` + id + `)?`, `failed to find unique target for patch (?:` + id + `)?`,
		`nothing selected by (?:` + id + `)?`, "fieldPath `" + field + "` is missing for replacement source",
		`unable to find (?:or create )?field "` + field + `" in replacement target`, `options.index \d+ is out of bounds`,
		`replacements must specify a source and at least one target`, `target must specify resources to select`,
		`delimiter option can only be used with scalar nodes`, `namespace transformation produces ID conflict`,
		`may not add resource with an already registered id`, `exists; (?:behavior must be merge or replace|can not use behavior)`,
		`does not exist; cannot merge or replace`, `invalid literal source`, `invalid utf8 bytes`, `is not a valid key name`,
		`illegally repeats the key`, `a (?:configmap|secret) must have a name`, `source .{0,20}contains too many '='`,
		`resource with name [\w.-]+ does not match a config with the following GVK`, `considering field '` + field + `' of object ` + id,
		`wrong (?:node kind|Node Kind)`, `expected \w+ but got \w+`, `unknown patch strategy`, `error parsing regexp`, `unable to parse requirement`,
		`missing metadata.name`, `missing kind`, `conflicting fieldspecs`, `found multiple possible referrals`, `kustomize panicked`,
		`cannot be mapped to a field in the set of known resources`, `var '\w+' already encountered`, `unable to load builtin`, `fails configuration`,
	}, "|"))
})

// kustomizeSays returns what is known to be safe of kustomize's message.
func (p *Profile) kustomizeSays(message string) string {
	// What follows these is the text of a patch or a configuration.
	for _, opening := range []string{"[patch: ", "with config: "} {
		message, _, _ = strings.Cut(message, opening)
	}
	if said := quotable().FindString(strings.ReplaceAll(message, `\"`, `"`)); said != "" {
		return "kustomize says: " + strings.TrimSpace(said)
	}
	return "kustomize refuses it, in words that may quote a secret: run `" + p.Command + "` to see them"
}

// explain turns kustomize's message about made-up files into one about the real ones.
func (w *batchWriter) explain(result *batchResult) *source.Error {
	leaves := w.leaves[w.batch.first:w.batch.end]
	if errors.Is(result.err, errNotJSON) {
		if result.failed >= 0 && result.failed < len(leaves) && leaves[result.failed].doc != nil && leaves[result.failed].doc.JSONErr != nil {
			return leaves[result.failed].doc.JSONErr.In(leaves[result.failed].path)
		}
		return &source.Error{At: w.top.kustomization.Location(""), Reason: "in a patch, " + cmp.Or(w.patched.jsonErr, &source.Error{Reason: errNotJSON.Error()}).Reason}
	}
	message, n := result.err.Error(), w.nodes[0]
	if found := patterns().folder.FindAllStringSubmatch(message, -1); found != nil {
		number, _ := strconv.Atoi(found[len(found)-1][1])
		n = w.nodes[min(number, len(w.nodes)-1)]
	}
	if match := patterns().unmatched.FindStringSubmatch(message); match != nil {
		for _, p := range n.rewritten.patches {
			if p.doc != nil && p.doc.Kind == match[1] && strings.HasPrefix(match[2], p.doc.Name+".") {
				name := strings.TrimPrefix(p.doc.Namespace+"/"+p.doc.Name, "/")
				return &source.Error{At: p.at, Reason: fmt.Sprintf("a patch names %s %s (%s), which matches no single object of the build", p.doc.Kind, name, p.doc.APIVersion)}
			}
		}
	}
	if match := patterns().repeated.FindStringSubmatch(message); match != nil {
		var duplicates []*Object
		for _, l := range leaves {
			if l.doc != nil && l.doc.Kind == match[1] && strings.HasPrefix(match[2], l.doc.Name+".") {
				duplicates = append(duplicates, &Object{Meta: l.doc.Meta, Doc: l.doc, Path: l.path})
			}
		}
		if len(duplicates) > 0 {
			return duplicate(duplicates[0], duplicates[len(duplicates)-1])
		}
	}
	if strings.Contains(message, "exceeding the limit") {
		return source.NewError(n.kustomization.Location(""), source.Limit("the copies of a JSON patch add more than the limit of %d MiB", maxCopied>>20))
	}
	return &source.Error{At: n.kustomization.Location(""), Reason: w.profile.kustomizeSays(message)}
}
