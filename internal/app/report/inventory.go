package report

import (
	"cmp"
	"fmt"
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

func newJSONInventory(inv *release.Inventory) jsonInventory {
	return jsonInventory{
		Version: jsonVersion,
		Releases: each(inv.Releases, func(r release.Release) jsonRelease {
			return jsonRelease{*newJSONIdentity(&r), r.Tool, r.Root, r.Owner, jsonLocation(r.Declared), orEmpty(r.Via), r.Remote.String()}
		}),
		Roots:     each(inv.Roots, newJSONRoot),
		Gaps:      each(inv.Gaps, newJSONGap),
		Unreached: each(inv.Unreached, newJSONGap),
	}
}

func inventoryText(inv *release.Inventory, opts Options) string {
	p := &page{color: opts.Color}
	p.table([]string{"CLUSTER", "NAMESPACE", "NAME", "STORAGE", "CHART", "OWNER", "FILE", "VIA"}, each(inv.Releases, releaseRow))
	p.table([]string{"ROOT", "TOOL", "PATH", "CONFIDENCE", "FOUND BY"}, each(inv.Roots, func(root release.Root) []string {
		return []string{root.Name, string(root.Tool), root.Path, root.Confidence.String(), root.FoundBy}
	}))
	gapRow := func(gap release.Gap) []string { return []string{gap.Path, gap.Reason} }
	p.table([]string{"NOT READ", "REASON"}, each(inv.Gaps, gapRow))
	p.table([]string{"NOT REACHED", "REASON"}, each(inv.Unreached, gapRow))

	total := fmt.Sprintf("%s in %s, %s, %s.", counted(len(inv.Releases), "release"), counted(len(inv.Roots), "root"),
		counted(len(inv.Gaps), "gap"), counted(len(inv.Unreached), "unreached file"))
	if len(inv.Releases) == 0 {
		total = p.paint(yellow, "No Helm release was seen:") + " " + total
	}
	p.line(total)
	return p.String()
}

func releaseRow(r release.Release) []string {
	storage := r.StorageNamespace.Short().String()
	if driver := r.StorageDriver.String(); driver != "" {
		storage += " (" + driver + ")"
	}
	return []string{
		r.Cluster.Short().String(), r.Namespace.Short().String(), r.Name.Short().String(), storage, r.Chart.Short().String(),
		r.Owner, cmp.Or(r.Remote.String(), r.Declared.String()), strings.Join(r.Via, " > "),
	}
}

// table adds aligned columns and a blank line, or nothing if there are no rows.
// Unlike text/tabwriter, it measures wide characters as a terminal does.
func (p *page) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	rows = append([][]string{header}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			if row[i] = Plain(row[i]); row[i] == "" {
				row[i] = "-"
			}
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
	}
	for n, row := range rows {
		for i := range len(row) - 1 {
			row[i] += strings.Repeat(" ", widths[i]-displayWidth(row[i]))
		}
		line := strings.Join(row, "  ")
		if n == 0 {
			line = p.paint(bold, line)
		}
		p.line(line)
	}
	p.line()
}
