package release

import (
	"cmp"
	"slices"
)

// Outcome is what the apply does to a release.
type Outcome string

// The outcomes of an apply.
const (
	// Reinstalled means downtime, and that the chart's volumes are deleted unless they are kept.
	Reinstalled Outcome = "reinstalled"
	// Orphaned leaves the old release running, unmanaged.
	Orphaned Outcome = "orphaned"
	// Missing removes the release and does not bring it back.
	Missing        Outcome = "missing"
	Uninstalled    Outcome = "uninstalled"
	Fails          Outcome = "fails"
	UnknownOutcome Outcome = "unknown"
	NoOutcome      Outcome = "none"
	// DataDeleted leaves the release running, and deletes a claim, a CRD or a Namespace of it.
	DataDeleted Outcome = "deleted"
	// DataDetached keeps a claim, and starts its workload without it.
	DataDetached Outcome = "detached"
)

// Change states what a commit does to one release. A parser reports one for
// each release that is added, removed or touched by any fact below.
type Change struct {
	// Before is nil for a new release, and After for a removed one.
	Before, After *Release
	// PairedBy says how After was recognised as Before, such as "same address".
	PairedBy string
	// Differs holds the fields that certainly differ. It is stated and not
	// derived, because two secrets can look equal.
	Differs Field
	// Unresolved holds the fields whose expression changed to no known effect.
	Unresolved Field
	// Causes holds the edited line behind each such field and, for a new
	// release, where its name and namespace are written.
	Causes map[Field]Location
	// Converted marks a release that leaves the retired helm-operator. Its Move
	// becomes an operator-migration finding.
	Converted bool

	// Each fact below is nil unless it holds, and then its Effect says what the apply
	// does. Of several facts, the first rule that applies makes the finding.

	// Move is set when an identity field differs.
	Move *Effect
	// Doubt is set when an identity field is unresolved, and becomes an
	// unresolved-identity finding. Its remedy names what to supply.
	Doubt *Effect
	// Handover is set when the owner changes, and the old one uninstalls the
	// release or the new one cannot take it over.
	Handover *Effect
	// ChartSwap is set when the tool reinstalls for the other chart name.
	ChartSwap *Effect
	// BadImport is set when a new import cannot match its release.
	BadImport *Effect
	// ClusterLoss is set when the cluster is replaced and nothing ties the release to it.
	ClusterLoss *Effect
	// NamespaceLoss is set when the Namespace is deleted under a release that stays.
	NamespaceLoss *Effect
	// Collision is set when After newly shares its Helm key with another owner.
	Collision *Effect
	// Replacement is set when a plan replaces a release whose identity stays.
	Replacement *Effect
	// StorageMissing is set when a remote cluster is not given the storage namespace.
	StorageMissing *Effect
	// Removal is set when After is nil.
	Removal *Effect
	// DataLoss is set when a claim, a CRD or a Namespace is deleted beside a release that
	// stays, or by its upgrade.
	DataLoss *Effect
	// The remaining facts are what an [Update] turns out to do, and parsers do not set them.

	// Rejection is set when the upgrade changes an immutable field.
	Rejection *Effect
	// Detachment is set when a workload starts without a claim that survives.
	Detachment *Effect
	// Renaming is set when the chart is not at hand, and its objects seem to get other names.
	Renaming *Effect
}

// Subject returns the release as head declares it, or else as base did.
func (c *Change) Subject() *Release {
	return cmp.Or(c.After, c.Before)
}

// Effects returns the effect of each fact that holds, the most serious first.
func (c *Change) Effects() []*Effect {
	facts := []*Effect{
		c.BadImport, c.Move, c.Handover, c.ChartSwap, c.ClusterLoss, c.NamespaceLoss,
		c.Collision, c.Replacement, c.StorageMissing, c.Doubt, c.Removal,
		c.DataLoss, c.Rejection, c.Detachment, c.Renaming,
	}
	return slices.DeleteFunc(facts, func(fact *Effect) bool { return fact == nil })
}

// Effect is what a tool does about one fact of a change.
type Effect struct {
	Outcome Outcome
	// Race is set where the outcome comes about only if the tool's steps run in an unlucky order.
	Race bool
	// Summary says in a sentence what changed, for a handover or a move that the tool has words of its own for.
	Summary string
	// Detail says in whole sentences what the tool does, and which setting decides
	// that. Findings with one cause and equal details are shown as one, so it
	// should not repeat the release's name.
	Detail string
	// Remedy says in whole sentences what to do if the change is not intended.
	Remedy string
	// Cause is the line behind the fact. Where it is empty, the change's Causes
	// and then the release's declaration stand in.
	Cause   Location
	Related []Related
	Fixes   []Fix

	// Assumes names what had to be assumed, as a clause. It caps the finding at a
	// warning, unless the configuration raises the rule.
	Assumes string
	// Deferred is set where the effect waits for a later step, such as the next tag, which Detail names.
	// It caps the finding as an assumption does.
	Deferred bool
	// Policy names the tool's own setting by which the author asked for this outcome.
	// It makes the finding a note.
	Policy string
	// Harmless makes the finding a note, whatever the configuration says, and lets
	// any other fact of the change go first.
	Harmless bool

	// InstallsFirst is set when the new release is installed before the old one goes.
	InstallsFirst bool
	// ByPrune is set where the objects of a templated release go by a prune of their owner,
	// and not with that owner. A prune spares other objects, and runs only if head renders.
	ByPrune bool
	// Strands is set when the uninstall looks in the new namespace, and so
	// misses objects that name none.
	Strands bool
	// DeletedWith is Cluster or Namespace where the release is lost because that is
	// deleted, which ignores Helm's resource policy. Rules set it, and parsers need not.
	DeletedWith Field
	// Pruned lists the claims, CRDs and Namespaces that are deleted beside the release.
	Pruned []Object
	// ToKeep is the step that keeps those, as a clause, where the tool's usual one does not.
	ToKeep string
	// Dropped lists those that an upgrade takes out of the release, each with its fate.
	Dropped []Object
	// StillDeclared is set for a removal where the author did not delete the release's
	// declaration: a path, a list or a count has dropped it.
	StillDeclared bool
	// Successors are the objects that head newly applies without Helm in the cluster of a
	// removed release. Its uninstall deletes those that have the names of its own, while a prune spares them.
	Successors []Object
	// LosesData is set where a claim, a CRD or a Namespace with contents is known to go.
	// That takes the chart, so parsers need not set it.
	LosesData bool
}
