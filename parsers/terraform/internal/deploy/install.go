package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
	"github.com/helmguard/helmguard/release"
)

// Install returns what a release's chart is rendered from, without its Sources.
func (s *Snapshot) Install(inputs Inputs) *release.Install {
	if inputs == nil {
		return &release.Install{Unknown: []string{"the chart and values, which are in a module that was not read"}}
	}
	install := s.chart(inputs)
	for _, input := range inputs {
		install.Values = append(install.Values, input.values...)
		for _, hidden := range input.Hidden {
			// A folder has one version, whichever is asked for.
			if !slices.Contains(install.Unknown, hidden.What) && (input.Argument != "version" || install.ChartPath == "") {
				install.Unknown = append(install.Unknown, hidden.What)
			}
		}
	}
	return install
}

func (s *Snapshot) chart(inputs Inputs) *release.Install {
	if inputs.of("chart").Hidden != nil || inputs.of("repository").Hidden != nil {
		return &release.Install{}
	}
	chart, repository, version := inputs.of("chart").text, inputs.of("repository").text, inputs.of("version")
	// Like Helm, take a path that exists before a name in a repository.
	if local, ok := s.ev.InTree(path.Join(repository, chart)); ok && chart != "" && !strings.Contains(repository+chart, "://") && s.reader.Exists(local) {
		return &release.Install{ChartPath: local}
	}
	address := inputs.of("repository")
	if strings.HasPrefix(chart, "oci://") {
		address = inputs.of("chart")
		slash := strings.LastIndexByte(chart, '/')
		repository, chart = chart[:slash], chart[slash+1:]
	}
	switch {
	case !strings.Contains(repository, "://"):
		return &release.Install{Unknown: []string{chartLabels["repository"]}}
	case version.Hidden != nil:
		return &release.Install{}
	default:
		written := slices.ContainsFunc(address.traces, (*value.Trace).HasRange)
		return &release.Install{Repository: repository, ChartName: chart, Version: version.text, Nested: !written}
	}
}

func (inputs Inputs) of(argument string) *Input {
	return &inputs[slices.Index(inputArguments, argument)]
}

// Reference returns the chart, repository and version as far as they are known, also where they lead to no chart.
func (inputs Inputs) Reference() [3]string {
	return [3]string{inputs.of("chart").text, inputs.of("repository").text, inputs.of("version").text}
}

// ReusesChartDefaults reports whether Helm takes the old chart's values in place of the new one's.
func (inputs Inputs) ReusesChartDefaults() bool {
	return inputs.of("reuse_values").text == "true" && inputs.of("reset_values").text != "true"
}

// ReusesValues mirrors reuseValues of Helm's upgrade, which also keeps the old values where it is given none.
func (inputs Inputs) ReusesValues() bool {
	return inputs.ReusesChartDefaults() || !inputs.GiveValues() && inputs.of("reset_values").text != "true"
}

// GiveValues reports whether Helm may get any value.
func (inputs Inputs) GiveValues() bool {
	return slices.ContainsFunc(inputs, func(input Input) bool {
		return givesValues(input.Argument) && input.Hidden != nil || slices.ContainsFunc(input.values, func(layer release.Values) bool {
			file := manifest.Parse(layer.YAML)
			return layer.YAML == nil || file.Err != nil || file.First().Exists() && len(file.First().Content) > 0
		})
	})
}

func givesValues(argument string) bool {
	return argument == "values" || strings.HasPrefix(argument, "set")
}

// Ranges returns the origins of the inputs, the nearest of each first.
func (inputs Inputs) Ranges() []hcl.Range {
	var ranges []hcl.Range
	for _, input := range inputs {
		for _, trace := range input.traces {
			ranges = append(ranges, trace.Ranges(true)...)
		}
	}
	return ranges
}

// RefersTo reports whether an input is read from a resource.
func (inputs Inputs) RefersTo(address string) bool {
	return slices.ContainsFunc(inputs, func(input Input) bool {
		return slices.ContainsFunc(input.traces, func(trace *value.Trace) bool {
			return slices.ContainsFunc(trace.Refs(), func(ref value.Ref) bool { return ref.Address == address })
		})
	})
}
