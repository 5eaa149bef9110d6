package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// Helm is what the inputs of a release give to Helm.
type Helm struct {
	// Install has no Sources. In a preview, a chart of the repository is still a ChartName.
	Install release.Install
	// From lists the lines that feed it, the nearest first. One without a column stands for its whole file.
	From                                    []release.Location
	ReuseValues, ResetValues, TakeOwnership bool
	// Assumes names what an input that changes rests on, as a clause.
	Assumes string
	// UnknownValues is set when a part of the values is left out of Install.
	UnknownValues bool
	// unknowns has, for each of Install.Unknown, text that changes when that input does.
	unknowns map[string]string
}

// NewHelm reads a release's inputs but for its values. Get finds them by their path.
func NewHelm(get func(path ...string) Input) *Helm {
	h := &Helm{ReuseValues: get("reuseValues").Is("true"), ResetValues: get("resetValues").Is("true"), TakeOwnership: get("takeOwnership").Is("true")}
	plain := func(path ...string) string {
		in := get(path...)
		text, ok := in.Plain()
		if in.Set && !ok {
			h.AddUnknown(strings.Join(path, "."), in.Value.String())
		}
		return text
	}
	chart, repository := plain("chart"), plain("repositoryOpts", "repo")
	h.Install.Version = plain("version")
	if reference, ok := strings.CutPrefix(chart, "oci://"); ok {
		h.Install.Repository, h.Install.ChartName = "oci://"+path.Dir(reference), path.Base(reference)
	} else if chart != "" {
		h.Install.Repository, h.Install.ChartName = repository, chart
	}
	if command := get("postrender"); command.Set {
		h.AddUnknown("what postrender does", command.Value.String())
	}
	return h
}

// AddUnknown notes an input that cannot be read. It is unchanged while its expression is.
func (h *Helm) AddUnknown(name, expression string) {
	if h.unknowns == nil {
		h.unknowns = map[string]string{}
	}
	h.Install.Unknown = append(h.Install.Unknown, name)
	h.unknowns[name] = Digest(h.unknowns[name] + expression)
}

// AddUnknownValue is AddUnknown for a part of the values.
func (h *Helm) AddUnknownValue(name, expression string) {
	h.UnknownValues = true
	h.AddUnknown(name, expression)
}

// ChangedUnknown names an input that changes and that a side cannot read, or is "".
func ChangedUnknown(old, now *Helm) string {
	for _, side := range []*Helm{now, old} {
		for _, name := range slices.Sorted(maps.Keys(side.unknowns)) {
			if old.unknowns[name] != now.unknowns[name] {
				return name
			}
		}
	}
	return ""
}
