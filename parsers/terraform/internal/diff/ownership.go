package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// imported returns the import block that brings a release of head into the state.
func (it *item) imported() *deploy.Import {
	if it.step.inBase[it.owner] {
		return nil
	}
	return it.step.Head.Imports[it.owner]
}

// adopts reports whether a release of head takes over one that is running.
func (it *item) adopts() bool {
	if it.planned != nil {
		return it.Upgrades || it.planned.Change.Importing != nil
	}
	return it.Upgrades || it.imported() != nil
}

// handover states what happens when a release keeps its identity and changes its address.
func handover(before, after *item) *release.Effect {
	s := after.step
	effect := &release.Effect{Cause: ownerCause(before, after)}
	switch {
	case before.forgotten && after.adopts():
		return nil
	case before.forgotten:
		effect.Outcome = release.Fails
		effect.Detail = "Terraform forgets the old address and installs under the new one. The install fails because the name is in use, and the release runs unmanaged."
		effect.Remedy = fmt.Sprintf("Add an import block with `to = %s` and the id NAMESPACE/NAME.", after.Owner)
		effect.Fixes = fix("import the release at "+after.Owner, importEdit(s, &after.Resource, after.Namespace, after.Name))
		return effect
	case before.step != s:
		effect.Remedy = fmt.Sprintf("In %s, add a removed block for %s with `destroy = false`. In %s, import it at %s.",
			before.side().Root.Dir, before.now.Blocks(), after.side().Root.Dir, after.Owner)
		edits := []*release.Edit{forgetEdit(before.step, before.now, nil)}
		if !after.adopts() {
			edits = append(edits, importEdit(s, &after.Resource, after.Namespace, after.Name))
		}
		effect.Fixes = fix("hand the release over with removed and import blocks", edits...)
	case s.inBase[after.owner] || s.Head.Has(before.now):
		effect.Remedy = "Keep the order of the list, or change count to for_each with a moved block for each instance."
	default:
		effect.Remedy = fmt.Sprintf("Add `moved { from = %s  to = %s }`.", before.now, after.Owner)
		effect.Fixes = movedFix(s, before.now, &after.Resource)
	}
	switch {
	case before.stillProtected():
		effect.Outcome, effect.Detail = release.Fails, "Terraform would destroy the old instance, which prevent_destroy forbids, so the plan fails."
	case s.inBase[after.owner]:
		effect.Outcome = release.Reinstalled
		effect.Detail = "The release shifts to another index. Terraform uninstalls it and installs it again, and volumes that the chart made are deleted."
	default:
		effect.Outcome = release.Missing
		effect.Detail = "Terraform uninstalls the release at its old address and installs it at the new one, in no set order. " +
			"The install usually fails, so the release and the volumes that its chart made are gone."
	}
	return effect
}

// stillProtected reports whether prevent_destroy guards a release of base, which
// it does only while head has the block.
func (it *item) stillProtected() bool {
	s := it.step
	if !s.Head.Declares(it.now) {
		return false
	}
	module := s.Head.Top()
	if len(it.now) > 1 {
		module = s.Head.Calls[it.now[:len(it.now)-1].String()].Module
	}
	protection, ok := config.Attr(config.Nested(module.Blocks[it.now.Last().Block], "lifecycle"), "prevent_destroy").(*hclsyntax.LiteralValueExpr)
	return ok && protection.Val.RawEquals(cty.True)
}

// removal states what happens to a release that head does not declare. It is nil
// where that cannot be known, or where nothing was there.
func (it *item) removal() *release.Effect {
	s := it.step
	if s.plan == nil && it.hidden() {
		return nil
	}
	effect := &release.Effect{
		Outcome: release.Uninstalled, Cause: s.removalCause(&it.Resource, it.now),
		Detail: "Terraform uninstalls it. Volumes that the chart made are deleted.",
		Remedy: "To leave it running, add a removed block with `destroy = false`. If it only has a new address, add a moved block.",
	}
	switch at, _ := s.Head.Forgets(it.now); {
	case !s.Head.Exists() && s.plan == nil:
		s.rootRemoval(effect)
	case it.forgotten:
		effect.Outcome, effect.Policy, effect.Cause = release.Orphaned, "a removed block that forgets it", cmp.Or(deploy.Location(at), effect.Cause)
		effect.Detail, effect.Remedy = "Terraform forgets it, and it keeps running.", "To uninstall it, set `destroy = true` in the removed block."
	case s.plan != nil:
	case it.stillProtected():
		effect.Outcome, effect.Detail = release.Fails, "prevent_destroy forbids the uninstall, so the plan fails."
		effect.Remedy = "Restore the instance, or drop prevent_destroy."
	case it.lostProvider():
		effect.Outcome, effect.Detail = release.Fails, "Its provider configuration is removed with it. Terraform needs that to uninstall it, so the plan fails."
		effect.Remedy = "Keep the provider block until the removal has been applied."
	default:
		it.intoUnreadModule(effect)
	}
	if effect.Outcome == release.Uninstalled && s.lostNamespaceOf(it) != nil {
		effect.Pruned = []release.Object{prunedNamespace(it)}
	}
	return effect
}

func (s *Step) rootRemoval(effect *release.Effect) {
	if s.Base.Root.Library {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "Its module is gone, and nothing in this repository called it."
		effect.Remedy = "Tell the module's users, or restore the folder."
		return
	}
	effect.Outcome, effect.Detail = release.Orphaned, "Its root is gone, so nobody applies the removal. It keeps running, and nothing manages it."
	effect.Remedy = "Run `terraform destroy` there before you delete the root. If the root only moved, keep its backend settings."
	if files := s.Base.Root.VarFiles; len(files) > 0 && s.Delta.File(files[len(files)-1]).Deleted && !s.Delta.File(effect.Cause.Path).Deleted {
		effect.Cause = release.Location{Path: files[len(files)-1], Line: 1, InBase: true}
	}
}

// hidden reports whether a release of base is absent only because head cannot
// be read there, or was itself only a possibility.
func (it *item) hidden() bool {
	s := it.step
	if it.Presence == eval.Disabled && s.Head.Declares(it.now) || s.Head.Skipped[it.Declared().Filename] != nil {
		return true
	}
	for n := 1; n < len(it.now) && n < len(it.Address); n++ {
		was, call := s.Base.Calls[it.Address[:n].String()], s.Head.Calls[it.now[:n].String()]
		if was != nil && call != nil && was.Source == call.Source && (call.Module == nil || was.Instance.Inner().IsStandIn() != call.Instance.Inner().IsStandIn()) {
			return true
		}
	}
	return false
}

// lostProvider reports whether head lacks the provider block that made a release.
func (it *item) lostProvider() bool {
	block, s := it.Target.Block, it.step
	if block == nil {
		return false
	}
	name := block.Address.Last().Block
	if block.Scope.Call == nil {
		return it.Target.Provider != "helm" && s.Head.Top().Blocks[name] == nil
	}
	call := s.Head.Calls[block.Scope.Call.Name]
	return call == nil && !s.Head.Has(s.moved(block.Scope.Address())) || call != nil && call.Module != nil && call.Module.Blocks[name] == nil && it.Target.Provider != "helm"
}

// intoUnreadModule notes that a module which cannot be read may now hold a release.
func (it *item) intoUnreadModule(effect *release.Effect) {
	s := it.step
	for n := 1; n < len(it.now); n++ {
		if call := s.Head.Calls[it.now[:n].String()]; call != nil && call.Module == nil {
			effect.Outcome, effect.Detail = release.UnknownOutcome, "It is kept only if the module has a release at that address, with the same namespace and name."
			effect.Assumes, effect.Remedy = call.Owner+", which cannot be read, does not keep it", unreadRemedy
			return
		}
	}
	if call := s.newUnreadCall(); call != nil {
		effect.Assumes = call.Owner + ", which is new and cannot be read, installs it again"
		effect.Related = []release.Related{{Location: deploy.Location(call.Declared()), Label: "the module that was not read"}}
		effect.Remedy = "If the module takes the release over, add a moved block into it. " + unreadRemedy
	}
}

const unreadRemedy = "Run `terraform init` before the check, or pass a plan with --terraform-plan."

// newUnreadCall returns a module that head adds and that cannot be read, or nil.
func (s *Step) newUnreadCall() *deploy.Call {
	if s.unread == nil {
		known := map[string]bool{}
		for _, call := range s.Base.Calls {
			known[s.moved(call.Address).Blocks().String()] = true
		}
		s.unread = []*deploy.Call{}
		for _, address := range slices.Sorted(maps.Keys(s.Head.Calls)) {
			if call := s.Head.Calls[address]; call.Module == nil && !known[call.Address.Blocks().String()] && !catalog.Unrelated(call.Source) {
				s.unread = append(s.unread, call)
			}
		}
	}
	if len(s.unread) == 0 {
		return nil
	}
	return s.unread[0]
}

// badImport states that a new import cannot match its release.
func (it *item) badImport(change *release.Change) *release.Effect {
	s, imported := it.step, it.imported()
	effect := &release.Effect{
		Outcome: release.Reinstalled, Cause: it.declared(),
		Detail: "Terraform imports the running release, finds that the resource has another namespace or name, and uninstalls it to install a new one.",
		Remedy: "Give the resource the namespace and name of the running release, and the import the id NAMESPACE/NAME.",
	}
	if block := s.Head.Imports[it.owner]; block != nil {
		effect.Cause = deploy.Location(block.At)
	}
	if s.plan != nil {
		if it.planned.Change.Importing == nil || !it.planned.Replaced() || !change.Differs.Has(named) {
			return nil
		}
		return effect
	}
	if imported == nil {
		return nil
	}
	id, slash := s.comparable(imported.ID, false), release.Known("/")
	text, known := id.Text()
	switch {
	case id == release.Join(it.namespace, slash, it.name):
		return nil
	case known && strings.Count(text, "/") != 1, id == it.name:
		effect.Outcome, effect.Detail = release.Fails, "The provider wants an id of the form NAMESPACE/NAME, so the plan fails."
	case id == release.Join(it.name, slash, it.namespace):
		effect.Outcome, effect.Detail = release.Fails, "The id has the name before the namespace. The provider finds no such release, so the plan fails."
	case !it.contradicts(id):
		return nil
	}
	return effect
}

// contradicts reports whether an import's id certainly differs from the release
// in an argument that is not ignored.
func (it *item) contradicts(id release.Value) bool {
	ignoresNamespace, ignoresName := it.Lifecycle.Ignores("namespace"), it.Lifecycle.Ignores("name")
	if text, known := id.Text(); known {
		namespace, name, _ := strings.Cut(text, "/")
		return !ignoresNamespace && release.Known(namespace).Compare(it.namespace) == release.Different ||
			!ignoresName && release.Known(name).Compare(it.name) == release.Different
	}
	return !ignoresNamespace && !ignoresName && id.Compare(release.Join(it.namespace, release.Known("/"), it.name)) == release.Different
}

func (it *item) collision(rival, before *item) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Fails, Cause: it.written(it.Name),
		Detail:  "The install fails, because the name is in use.",
		Remedy:  "Give the new release another name or namespace.",
		Related: []release.Related{{Location: rival.declared(), Label: rival.Owner + " has that name"}},
	}
	if before == nil && it.adopts() {
		effect.Outcome, effect.Detail = release.UnknownOutcome, "It takes the release over, and the two overwrite each other at every apply."
	}
	return effect
}
