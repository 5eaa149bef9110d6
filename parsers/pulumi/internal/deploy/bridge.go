package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/cloud"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
)

// fullToken makes equal the spellings that resolveToken of pulumi-yaml v1.38 takes for one type.
func fullToken(kind string) string {
	parts := strings.Split(strings.ToLower(kind), ":")
	if len(parts) == 2 {
		return parts[0] + ":index:" + parts[1]
	} else if len(parts) == 3 {
		parts[1] = strings.TrimSuffix(parts[1], "/"+parts[2])
	}
	return strings.Join(parts, ":")
}

func (r *resource) isCluster() bool {
	return cloud.IsCluster(r.bridgedType()) || plan.NewURN("", "", fullToken(r.kind), "").IsCluster()
}

// terraformNames holds the packages and types that Pulumi does not name as Terraform does.
var terraformNames = map[string]string{
	"gcp": "google", "azure": "azurerm", "gcp:serviceaccount:account": "google_service_account", "gcp:organizations:project": "google_project",
	"scaleway:index:kubernetescluster": "scaleway_k8s_cluster", "scaleway:kubernetes:cluster": "scaleway_k8s_cluster",
}

// bridgedType returns the type of [cloud] from which Pulumi's is made, or "".
func (r *resource) bridgedType() string {
	token := fullToken(r.kind)
	parts := strings.Split(token, ":")
	if len(parts) != 3 || parts[0] == "kubernetes" {
		return ""
	}
	provider := cmp.Or(terraformNames[parts[0]], parts[0])
	return cmp.Or(terraformNames[token], cloud.TypeNamed(provider+parts[1]+parts[2]), cloud.TypeNamed(provider+strings.TrimPrefix(parts[2], provider)))
}

// property is a scalar, a list of scalars, or the number of objects, at one place in a resource's inputs.
type property struct {
	// path is Terraform's, as [cloud.Edit] takes it. Keys are Pulumi's.
	path string
	keys []string
	// counts is set for a number of objects.
	counts bool
}

var capital = regexp.MustCompile(`[A-Z]`)

// child mirrors how pulumi-terraform-bridge names a property: in camel case, and in the plural for several blocks.
func (p property) child(resourceType, key string) property {
	name := strings.TrimPrefix(p.path+"."+strings.ToLower(capital.ReplaceAllString(key, "_$0")), ".")
	singular := strings.TrimSuffix(name, "s")
	if stem, ok := strings.CutSuffix(name, "ies"); ok {
		singular = stem + "y"
	}
	if !cloud.Lists(resourceType, name) && cloud.Lists(resourceType, singular) {
		name = singular
	}
	return property{path: name, keys: append(p.keys[:len(p.keys):len(p.keys)], key)}
}

// collect adds the properties at and below p, by their keys.
func (p property) collect(resourceType string, v value, found map[string]property) {
	isBlocks := len(v.items) > 0 && v.items[0].fields != nil
	switch {
	case isBlocks:
		for i, item := range v.items {
			property{path: p.path, keys: append(p.keys[:len(p.keys):len(p.keys)], strconv.Itoa(i))}.collect(resourceType, item, found)
		}
	case v.fields != nil:
		for key, field := range v.fields {
			p.child(resourceType, key).collect(resourceType, field, found)
		}
	}
	if p.counts = isBlocks || v.fields != nil; p.counts {
		p.path += ".#"
	}
	// The count of a list stands for its items.
	if _, err := strconv.Atoi(p.name()); len(p.keys) > 0 && (err != nil || !p.counts) {
		found[fmt.Sprint(p.keys)] = p
	}
}

func (p property) name() string { return strings.Join(p.keys[max(0, len(p.keys)-1):], "") }

// text returns the property's value as [cloud.Edit] takes it.
func (p property) text(v value) string {
	unknown := false
	v.walk(func(part value) { unknown = unknown || part.unknown() })
	switch {
	case p.counts && v.fields != nil:
		return "1"
	case p.counts && v.items != nil:
		return strconv.Itoa(len(v.items))
	case unknown:
		return cloud.Unknown
	case v.items != nil:
		return cloud.List(v.texts()...)
	default:
		return v.Value.String()
	}
}
