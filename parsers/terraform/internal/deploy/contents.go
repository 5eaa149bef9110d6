package deploy

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
)

// Contents are what a root's releases hold, as opposed to what they are called.
// Only a root that a change may feed needs them.
type Contents struct {
	Objects []*Object
	// Err is set if Objects may be incomplete.
	Err *source.Error
	// Paths are the partly unknown paths of all that was read.
	Paths []eval.UnknownPath
}

// Contents evaluates the inputs of every release, the objects beside them and their dependencies, once.
func (s *Snapshot) Contents() *Contents {
	if s.contents != nil {
		return s.contents
	}
	if s.contents = (&Contents{Err: s.Err}); !s.Exists() || s.Err != nil {
		return s.contents
	}
	// Large values must not use up the steps that an identity may still need.
	spent := *s.ev.Meter
	allButVersion := slices.DeleteFunc(slices.Clone(inputArguments), func(argument string) bool { return argument == "version" })
	for _, r := range s.Releases {
		s.readArguments(r, allButVersion...)
	}
	s.contents.Err = s.aside(s.readObjects)
	*s.ev.Meter = spent
	s.readDependencies()
	*s.ev.Meter = spent
	s.readVersions()
	*s.ev.Meter, s.contents.Paths = spent, s.ev.Paths
	return s.contents
}

// aside evaluates something that feeds no identity. Its error does not fail the
// root, and its secrets are only kept out of quotes.
func (s *Snapshot) aside(work func()) *source.Error {
	feeding := len(s.ev.Secrets)
	err := s.ev.Guard(work)
	s.Sensitive, s.ev.Secrets = append(s.Sensitive, s.ev.Secrets[feeding:]...), s.ev.Secrets[:feeding]
	return err
}

// contentReadSet is ReadSet with all that the contents are read from, local charts included.
func (s *Snapshot) contentReadSet() discover.ReadSet {
	s.Contents()
	var charts []string
	for _, inputs := range s.inputs {
		charts = append(charts, s.chart(inputs).ChartPath)
	}
	slices.Sort(charts)
	for _, chart := range slices.Compact(charts) {
		if chart != "" {
			for _, name := range install.ChartPaths(s.tree.FS, chart) {
				s.reader.ID(name)
			}
		}
	}
	return s.reader.ReadSet()
}
