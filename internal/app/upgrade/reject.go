package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/pair"
)

// shownKeys have values that are short and no secret. Any other value may be one.
var shownKeys = []string{"storageClassName", "storage", "accessModes[0]", "serviceName", "podManagementPolicy", "clusterIP", "volumeMode"}

// rejections returns each change of an object that the API server refuses, or may refuse.
func rejections(was, is *chart.Object) []harm {
	if was.Immutable == nil || is.Immutable == nil {
		return nil
	}
	var harms []harm
	for _, path := range pair.Keys(was.Immutable, is.Immutable) {
		change := fieldChange{was: was, is: is, path: path}
		if what, harmful := change.judge(); harmful {
			harms = append(harms, harm{effect: what, object: was.Model(""), field: path, old: was.Immutable[path], reason: change.String()})
		}
	}
	return harms
}

// fieldChange is one immutable field of an object, on both sides.
type fieldChange struct {
	was, is *chart.Object
	path    string
}

func (c fieldChange) judge() (_ effect, harmful bool) {
	old, had := c.was.Immutable[c.path]
	now, has := c.is.Immutable[c.path]
	growth, isQuantity := compareQuantities(c.path, old, now)
	switch {
	case had == has && old == now, isQuantity && growth == 0, had != has && chart.IsDefault(c.path, old+now):
		return 0, false
	case c.was.Kind == kube.Claim:
		return c.judgeClaim(had, growth)
	case c.path == "spec.clusterIP":
		// The address that the cluster gave stays when none is asked for, and may be the one that is.
		return pick(old != "" || now == "None"), now != ""
	case c.was.Kind == "Secret" || c.was.Kind == "ConfigMap":
		// The API server moves stringData into data, so the same content may come in either.
		moved := c.path != "type" && c.path != "immutable" && had != has && c.was.Kind == "Secret"
		return pick(!moved), c.path == "type" || c.was.Immutable["immutable"] != ""
	default:
		return rejected, true
	}
}

func (c fieldChange) judgeClaim(had bool, growth int) (_ effect, harmful bool) {
	switch c.path {
	case "spec.resources.requests.storage":
		return rejected, growth < 0
	case "spec.storageClassName":
		// Where base has none, the claim got the cluster's default.
		return pick(had), true
	case "spec.volumeName":
		return rejected, had
	case "spec.dataSource.name", "spec.dataSourceRef.name":
		// The API server copies each of the two into the other.
		source := func(o *chart.Object) string {
			return cmp.Or(o.Immutable["spec.dataSourceRef.name"], o.Immutable["spec.dataSource.name"])
		}
		return rejected, source(c.was) != source(c.is)
	default:
		return rejected, true
	}
}

// pick is rejected where that is certain.
func pick(certain bool) effect {
	if certain {
		return rejected
	}
	return undecided
}

// compareQuantities returns the sign of a resource's growth, and false for any other field.
func compareQuantities(path, old, now string) (int, bool) {
	if !strings.Contains(path, ".resources.") && !strings.HasSuffix(path, ".sizeLimit") {
		return 0, false
	}
	return kube.Growth(old, now)
}

// String is a clause such as "Deployment web changes spec.selector.matchLabels.app".
func (c fieldChange) String() string {
	text := fmt.Sprintf("%s %s changes %s", c.was.Kind, c.was.Name, c.path)
	if !slices.Contains(shownKeys, c.path[strings.LastIndexByte(c.path, '.')+1:]) {
		return text
	}
	show := func(o *chart.Object) string {
		if value, set := o.Immutable[c.path]; set {
			return cmp.Or(value, `""`)
		}
		return "unset"
	}
	return fmt.Sprintf("%s from %s to %s", text, show(c.was), show(c.is))
}

// takenPorts finds the Services of head that want a node port of one that leaves. Helm deletes that one last.
func takenPorts(leaving *chart.Object, head *manifest) []harm {
	var harms []harm
	for _, port := range leaving.NodePorts {
		if i := slices.IndexFunc(head.objects, func(o *chart.Object) bool { return slices.Contains(o.NodePorts, port) }); i >= 0 {
			harms = append(harms, harm{
				effect: rejected, object: leaving.Model(""), field: "nodePort",
				reason: fmt.Sprintf("Service %s wants node port %d, which Service %s still has", head.objects[i].Name, port, leaving.Name),
			})
		}
	}
	return harms
}
