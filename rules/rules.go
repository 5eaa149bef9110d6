// Package rules judges changes to releases. Each rule is one file with one page
// of help, and [All] lists them in the order in which they apply. Rules do no
// I/O and know no tool's file syntax.
package rules

import (
	"embed"
	"slices"

	"github.com/helmguard/helmguard/release"
)

//go:embed help/*.md
var help embed.FS

// Rule is one kind of finding.
type Rule struct {
	ID      string
	Default release.Severity
	// Title says in one sentence when the rule fires.
	Title string
	// Help is Markdown: what is flagged, why it hurts, and what to do.
	Help string

	// judge returns nil where the rule does not apply. Rules about something
	// other than a change have none.
	judge func(*release.Change) *match
}

// Manual is the address of the manual's folder.
const Manual = "https://github.com/helmguard/helmguard/blob/main/docs/"

// URL returns the address of the rule's page.
func (r Rule) URL() string { return Manual + "rules/" + r.ID + ".md" }

// match is what a rule has found in a change.
type match struct {
	effect  release.Effect
	summary string
	// fields are the ones that the summary names; the first with a cause locates the finding.
	fields release.Field
	// isMove is set by the rules that each read one field of the same move.
	isMove bool
	// severity overrides the rule's default.
	severity release.Severity
}

var table = withHelp(
	invalidName,
	importMismatch,
	operatorMigration,
	clusterChanged,
	namespaceChanged,
	releaseNameChanged,
	storageNamespaceChanged,
	storageDriverChanged,
	ownerChanged,
	clusterReplaced,
	namespaceDeleted,
	releaseCollision,
	chartChanged,
	dataDeleted,
	upgradeRejected,
	releaseReplaced,
	dataDetached,
	resourcesRenamed,
	remoteStorageNamespace,
	unresolvedIdentity,
	releaseRemoved,
	renderFailed,
	unreadChange,
	unusedAcknowledgement,
)

func withHelp(rules ...Rule) []Rule {
	for i := range rules {
		// A test makes sure that every page exists.
		page, _ := help.ReadFile("help/" + rules[i].ID + ".md")
		rules[i].Help = string(page)
	}
	return rules
}

// All returns every rule. A change gets the first that applies.
func All() []Rule { return slices.Clone(table) }

// Lookup returns the rule with the given id.
func Lookup(id string) (Rule, bool) {
	i := slices.IndexFunc(table, func(r Rule) bool { return r.ID == id })
	if i < 0 {
		return Rule{}, false
	}
	return table[i], true
}
