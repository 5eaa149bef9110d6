package deploy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Most edits to a data file only bump a chart. Offline that can be told without evaluating the root again.

// readVersions must come last, to show the strings of data files that nothing but a version reads.
func (s *Snapshot) readVersions() {
	others := s.reader.Strings()
	for _, r := range s.Releases {
		s.readArguments(r, "version")
	}
	// Another root, whose outputs this one reads, has decoded the file for itself.
	read := map[discover.DataString]bool{}
	for _, other := range others {
		read[other] = true
	}
	s.versionStrings = slices.DeleteFunc(slices.Clone(s.reader.Strings()[len(others):]), func(version discover.DataString) bool { return read[version] })
}

// versionReadSet is contentReadSet that leaves open the versions of remote charts. It is nil where the root is evaluated in further ways.
func (s *Snapshot) versionReadSet() *discover.Versions {
	if s.contentReadSet(); s.Err != nil || s.hasSwitch || s.Unit() != nil {
		return nil
	}
	byText := map[string][]discover.DataString{}
	for _, read := range s.versionStrings {
		byText[read.Text] = append(byText[read.Text], read)
	}
	releases := map[discover.DataString][]release.Location{}
	for _, r := range s.Releases {
		inputs := s.Inputs(r)
		if inputs == nil || inputs.of("version").traces == nil {
			continue
		}
		version := inputs.of("version")
		ranges := version.traces[0].Ranges(true)
		if version.Hidden != nil && slices.ContainsFunc(ranges, s.readsVersionAt) {
			return nil
		}
		for _, read := range byText[version.text] {
			if slices.Contains(ranges, read.At) && s.chart(inputs).ChartPath == "" && !r.Lifecycle.Ignores("version") {
				releases[read] = append(releases[read], r.Declared())
			}
		}
	}
	return s.reader.Versions(releases)
}

func (s *Snapshot) readsVersionAt(at hcl.Range) bool {
	return slices.ContainsFunc(s.versionStrings, func(read discover.DataString) bool { return read.At == at })
}
