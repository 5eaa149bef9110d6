package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

type jsonInventory struct {
	Version   int           `json:"version"`
	Releases  []jsonRelease `json:"releases"`
	Roots     []jsonRoot    `json:"roots"`
	Gaps      []jsonGap     `json:"gaps"`
	Unreached []jsonGap     `json:"unreached"`
}

type jsonRelease struct {
	jsonIdentity
	Tool     release.Tool `json:"tool"`
	Root     string       `json:"root"`
	Owner    string       `json:"owner"`
	Location jsonLocation `json:"location"`
	Via      []string     `json:"via"`
	Remote   string       `json:"remote,omitempty"`
}

func newJSONRelease(r release.Release) jsonRelease {
	return jsonRelease{*newJSONIdentity(&r), r.Tool, r.Root, r.Owner, jsonLocation(r.Declared), orEmpty(r.Via), r.Remote.String()}
}

func newJSONInventory(inv *release.Inventory) jsonInventory {
	return jsonInventory{
		Version:   jsonVersion,
		Releases:  each(inv.Releases, newJSONRelease),
		Roots:     each(inv.Roots, newJSONRoot),
		Gaps:      each(inv.Gaps, newJSONGap),
		Unreached: each(inv.Unreached, newJSONGap),
	}
}

func inventoryText(inv *release.Inventory, opts Options) string {
	p := &page{Options: opts}
	type rootKey struct {
		tool release.Tool
		name string
	}
	roots, byRoot := slices.Clone(inv.Roots), map[rootKey][]release.Release{}
	for _, r := range inv.Releases {
		key := rootKey{r.Tool, r.Root}
		if byRoot[key] == nil && !slices.ContainsFunc(roots, func(root release.Root) bool { return key == rootKey{root.Tool, root.Name} }) {
			roots = append(roots, release.Root{Tool: r.Tool, Name: r.Root, Confidence: r.Confidence})
		}
		byRoot[key] = append(byRoot[key], r)
	}
	var empty []string
	for _, root := range roots {
		key := rootKey{root.Tool, root.Name}
		if byRoot[key] == nil {
			empty = append(empty, rootName(root.Name)+"  "+aboutRoot(root))
			continue
		}
		p.after("", bold, Plain(rootName(root.Name)), faint, " "+aboutRoot(root))
		p.releases(byRoot[key])
		delete(byRoot, key)
	}
	p.section("Roots without a release:", empty)
	p.gaps("Not read:", inv.Gaps)
	p.gaps("Not reached by any root:", inv.Unreached)

	total := fmt.Sprintf("%s in %s, %s, %s.", counted(len(inv.Releases), "release"), counted(len(inv.Roots), "root"),
		counted(len(inv.Gaps), "gap"), counted(len(inv.Unreached), "unreached file"))
	if len(inv.Releases) == 0 {
		p.after("", yellow, "No Helm release was seen:", "", total)
	} else {
		p.text("", "", total)
	}
	return p.String()
}

func aboutRoot(root release.Root) string {
	path := ""
	if root.Path != root.Name && root.Path != "" {
		path = "in " + root.Path
	}
	return "(" + joined("; ", joined(" ", root.Tool.Title(), path), joined(": ", root.Confidence.String(), root.FoundBy)) + ")"
}

// releases adds those of one root, a table for each cluster.
func (p *page) releases(all []release.Release) {
	phrase := func(r release.Release) string { return release.ClusterPhrase(r.Cluster) }
	clusters, byCluster := distinct(all, phrase), groupBy(all, phrase)
	for _, cluster := range clusters {
		releases := byCluster[cluster]
		if text, named := release.ClusterWords(releases[0].Cluster); len(clusters) > 1 || named && text != "" && text != releases[0].Root {
			p.text("  ", "", "In "+cluster+":")
		}
		table := releaseColumns(releases)
		if p.Verbose {
			table.below = each(releases, func(r release.Release) []string {
				return []string{"file: " + fileOf(r), "owner: " + r.Owner, "applied by: " + route(&r)}
			})
		}
		p.table("  ", table)
	}
	p.line()
}

func fileOf(r release.Release) string { return cmp.Or(r.Remote.String(), r.Declared.String()) }

// releaseColumns leaves out a column that would only repeat others.
func releaseColumns(releases []release.Release) table {
	var t table
	add := func(c column, tells func(release.Release) bool, text func(release.Release) string) {
		if c.cells = each(releases, text); tells == nil || slices.ContainsFunc(releases, tells) {
			t.columns = append(t.columns, c)
		}
	}
	add(column{header: "NAMESPACE"}, nil, func(r release.Release) string { return r.Namespace.Short().String() })
	add(column{header: "NAME"}, nil, func(r release.Release) string {
		if slices.Contains(r.Via, release.OffByDefault) {
			return r.Name.Short().String() + " (optional)"
		}
		return r.Name.Short().String()
	})
	storesElsewhere := func(r release.Release) bool { return !r.StoresInOwnNamespace() || r.StorageDriver.String() != "" }
	add(column{header: "STORED IN", spare: 1}, storesElsewhere, func(r release.Release) string {
		if driver := r.StorageDriver.String(); driver != "" {
			return r.StorageNamespace.Short().String() + " (" + driver + ")"
		}
		return r.StorageNamespace.Short().String()
	})
	add(column{header: "CHART", spare: 2}, nil, func(r release.Release) string { return r.Chart.Short().String() })
	add(column{header: "OWNER", spare: sparest}, func(r release.Release) bool { return !hasPlainOwner(r) }, func(r release.Release) string { return r.Owner })
	add(column{header: "FILE", keepsEnd: true}, nil, fileOf)
	return t
}

// section adds a heading with its texts and a blank line, or nothing if there are none.
func (p *page) section(heading string, texts []string) {
	if len(texts) > 0 {
		p.text("", bold, heading)
		p.list("  ", texts)
		p.line()
	}
}

// gaps adds files with why they were not read. A reason that several share is given once, after them.
func (p *page) gaps(heading string, gaps []release.Gap) {
	if len(gaps) == 0 {
		return
	}
	p.text("", bold, heading)
	byReason := map[string][]string{}
	for _, gap := range gaps {
		byReason[gap.Reason] = append(byReason[gap.Reason], gap.Path)
	}
	last := ""
	for _, reason := range distinct(gaps, func(gap release.Gap) string { return gap.Reason }) {
		if paths := strings.Join(byReason[reason], "\n"); paths != last {
			p.list("  ", byReason[reason])
			last = paths
		}
		p.list("    ", []string{reason})
	}
	p.line()
}
