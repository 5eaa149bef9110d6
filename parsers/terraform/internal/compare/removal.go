package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/catalog"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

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
