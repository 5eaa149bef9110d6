// Package drift compares the releases that a repository declares with those that `helm list` prints.
package drift

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// ListCommand prints what [Read] takes.
const ListCommand = "helm list --all-namespaces --max 10000 --output json"

const (
	// helmMax is the default of helm list's --max.
	helmMax = 256
	// maxInput is a hundred times what ten thousand releases take.
	maxInput = 256 << 20
)

// Installed is one entry of `helm list`.
type Installed struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Chart is the chart's name and version, joined by a hyphen.
	Chart  string `json:"chart"`
	Status string `json:"status"`
}

// String returns NAMESPACE/NAME.
func (i Installed) String() string { return i.Namespace + "/" + i.Name }

// hasChart reports whether the release is of a chart of that name. Names and versions both hold hyphens.
func (i Installed) hasChart(name string) bool {
	version, ok := strings.CutPrefix(i.Chart, name+"-")
	if !ok {
		return false
	}
	_, err := semver.NewVersion(version)
	return err == nil
}

// List is the output of `helm list`.
type List []Installed

// Read parses a list. Its errors quote nothing, since the wrong file may hold secrets.
func Read(r io.Reader) (List, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInput))
	if err != nil {
		return nil, err
	}
	var list List
	err = json.Unmarshal(source.Text(data), &list)
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	problem := ""
	switch {
	case len(strings.TrimSpace(string(data))) == 0:
		problem = "it is empty"
	case isSyntax:
		problem = "it is not JSON, or not all of it is"
	case err != nil || list == nil:
		problem = "it is not a list of releases"
	case slices.ContainsFunc(list, func(i Installed) bool { return i.Name == "" || i.Namespace == "" || i.Status == "" }):
		problem = "an entry lacks a name, a namespace or a status"
	default:
		return list, nil
	}
	return nil, fmt.Errorf("%s: make it with `%s`", problem, ListCommand)
}

// looksCut reports whether Helm may have had more to print.
func (l List) looksCut() bool { return len(l) == helmMax }

// mayOmit reports whether a release of that name may lie past the end of the list. Helm sorts by name, unless told otherwise.
func (l List) mayOmit(name string) bool {
	byName := func(a, b Installed) int { return strings.Compare(a.Name, b.Name) }
	return l.looksCut() && (name >= l[len(l)-1].Name || !slices.IsSortedFunc(l, byName))
}
