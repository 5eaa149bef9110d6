package release

// Update is a release that stays, and that its tool upgrades with another chart or
// other values. A parser does not render it, so it may well be harmless.
type Update struct {
	// Before and After both have an Install.
	Before, After *Release
	PairedBy      string
	// Deferred says in a whole sentence when the upgrade runs, if that is not at the next apply.
	Deferred string
	// Assumes names what had to be assumed, as a clause.
	Assumes string
	// ReusesValues is set when the values of After are laid over those of Before.
	ReusesValues bool
	// KeepsDropped is set when objects that leave the chart are not deleted. PruneAssumes names,
	// as a clause, what their deletion takes beyond the apply.
	KeepsDropped bool
	PruneAssumes string
	// UninstalledBy names the setting by which the tool uninstalls the release if its upgrade fails.
	UninstalledBy string
	// Unread names a source of values that changes and cannot be read, such as an encrypted one.
	Unread string
}

// DeletedNamespace is a Namespace that an apply deletes. It may hold releases
// of other roots and other tools, which its parser does not see.
type DeletedNamespace struct {
	Name string
	Tool Tool
	// Root is the Name of the [Root] that deletes it.
	Root string
	// Cluster is spelled as in the identity of a release of that root.
	Cluster Value
	// Effect is the NamespaceLoss of any release in it.
	Effect Effect
}
