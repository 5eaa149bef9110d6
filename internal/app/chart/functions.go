package chart

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"text/template"
	"time"
	_ "unsafe" // for go:linkname

	"github.com/BurntSushi/toml"
	"sigs.k8s.io/yaml"
)

// sprigFunctions is the table from which Helm's engine copies its functions. Helm 3
// has no other way to add one. It is changed only in the child.
//
//go:linkname sprigFunctions github.com/Masterminds/sprig/v3.genericMap
var sprigFunctions template.FuncMap

// setFunctions adds the functions of Helm 4, which Flux runs from 2.8, and sets the clock.
// Every part of the time differs between revisions, and so does a name made from it.
func setFunctions(revision int) {
	now := time.Date(2030+revision, time.Month(revision), revision, revision, revision, revision, 0, time.UTC)
	maps.Copy(sprigFunctions, template.FuncMap{
		"now": func() time.Time { return now },
		"mustToYaml": func(v any) (string, error) {
			text, err := yaml.Marshal(v)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"mustToToml": func(v any) (string, error) {
			text, err := toml.Marshal(v)
			return string(text), err
		},
		"mustToDuration":       parseDuration,
		"durationNanoseconds":  func(v any) int64 { return duration(v).Nanoseconds() },
		"durationMicroseconds": func(v any) int64 { return duration(v).Microseconds() },
		"durationMilliseconds": func(v any) int64 { return duration(v).Milliseconds() },
		"durationSeconds":      func(v any) float64 { return duration(v).Seconds() },
		"durationMinutes":      func(v any) float64 { return duration(v).Minutes() },
		"durationHours":        func(v any) float64 { return duration(v).Hours() },
		"durationDays":         func(v any) float64 { return duration(v).Hours() / 24 },
		"durationWeeks":        func(v any) float64 { return duration(v).Hours() / 24 / 7 },
		"durationRoundTo":      func(v, unit any) time.Duration { return duration(v).Round(duration(unit)) },
		"durationTruncateTo":   func(v, unit any) time.Duration { return duration(v).Truncate(duration(unit)) },
	})
}

// parseDuration takes a duration, its text, or a number of seconds.
func parseDuration(v any) (time.Duration, error) {
	text := strings.TrimSpace(fmt.Sprint(v))
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	return time.ParseDuration(text)
}

// duration is zero for what is no duration.
func duration(v any) time.Duration {
	d, _ := parseDuration(v)
	return d
}
