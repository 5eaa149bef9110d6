package deploy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// Object is a claim or a CRD that Terraform itself manages, and deletes when it destroys the resource.
type Object struct {
	Resource
	Kind                  string
	Namespace, Name, Size Field
	// Target is nil where the cluster is not known.
	Target *Target
	// Forcing holds the arguments whose change may replace it. They are the same for all of one type.
	Forcing []Forcing
}

// Forcing is an argument, by its dotted path, and how the provider compares it.
type Forcing struct {
	Path string
	When Condition
	Field
}

// Condition says which change of an argument replaces its resource.
type Condition int

// The conditions.
const (
	Differs Condition = iota
	// DiffersIfSet is for an argument that keeps the cluster's value where it is not set.
	DiffersIfSet
	QuantityDiffers
	QuantityShrinks
	Never
)

// IsClaimType reports whether a resource type manages a PersistentVolumeClaim.
func IsClaimType(resourceType string) bool {
	return strings.TrimSuffix(resourceType, "_v1") == "kubernetes_persistent_volume_claim"
}

func (s *Snapshot) readObjects() {
	for _, scope := range s.scopes {
		for _, name := range scope.Module.Names {
			segment, read := addr.Segment{Block: name}, s.manifest
			if IsClaimType(segment.Type()) {
				read = s.claim
			} else if segment.Type() != "kubernetes_manifest" && segment.Type() != "kubectl_manifest" {
				continue
			}
			s.Blocks[scope.Address().Join(segment).String()] = scope.RepetitionTrace(name)
			for _, in := range scope.Instances(name) {
				if object := read(in); object != nil {
					object.Resource, object.Target = s.resource(in), s.target(in.Provider())
					s.contents.Objects = append(s.contents.Objects, object)
				}
			}
		}
	}
}

// claim follows terraform-provider-kubernetes 3a33fb6cc, schema_persistent_volume_claim.go
// and resource_kubernetes_persistent_volume_claim_v1.go.
func (s *Snapshot) claim(in *eval.Instance) *Object {
	at := func(path string, when Condition) Forcing { return Forcing{path, when, s.field(in.Path(path))} }
	name, size := at("metadata.name", DiffersIfSet), at("spec.resources.requests.storage", QuantityShrinks)
	object := &Object{Kind: kube.Claim, Namespace: s.field(in.Env.OrDefault(in.Path("metadata.namespace"))), Name: name.Field, Size: size.Field}
	if !name.Set {
		object.Name = s.field(value.Value{Shape: value.AtAddress(in.Name).Attr("name")})
	}
	object.Forcing = []Forcing{
		name, at("metadata.generate_name", Differs), {"metadata.namespace", Differs, object.Namespace},
		{"spec.access_modes", Differs, s.field(in.Env.Function("toset", in.Path("spec.access_modes")))},
		at("spec.storage_class_name", DiffersIfSet), at("spec.volume_name", DiffersIfSet), at("spec.volume_mode", DiffersIfSet),
		at("spec.selector.match_labels", Differs), at("spec.resources.limits.storage", QuantityDiffers), size,
	}
	return object
}

// manifest returns nil unless a kubernetes_manifest or a kubectl_manifest is known to hold a claim or a CRD.
func (s *Snapshot) manifest(in *eval.Instance) *Object {
	argument, body := "manifest", in.Argument("manifest")
	text := Forcing{"yaml_body", Never, Field{}}
	if in.Type() == "kubectl_manifest" {
		argument, body = "yaml_body", in.Argument("yaml_body")
		if keeps, known := in.Argument("apply_only").AsBool(); keeps || !known && !in.Argument("apply_only").IsNull() {
			return nil
		}
		if text.Field = s.field(body); in.Argument("force_new").IsTrue() {
			text.When = Differs
		}
		body = s.decodeObject(in, body)
	}
	get := func(path string) value.Value { return in.Env.Path(body, path) }
	kind, _ := get("kind").AsString()
	if kind != kube.Claim && kind != kube.CRD {
		return nil
	}
	object := &Object{Kind: kind, Name: s.field(get("metadata.name"))}
	if kind == kube.Claim {
		namespace := in.Argument("override_namespace")
		if namespace.IsNull() {
			namespace = get("metadata.namespace")
		}
		object.Namespace, object.Size = s.field(in.Env.OrDefault(namespace)), s.field(get("spec.resources.requests.storage"))
	}
	object.Forcing = []Forcing{{argument + ".metadata.name", Differs, object.Name}, {argument + ".metadata.namespace", Differs, object.Namespace}, text}
	return object
}

// decodeObject decodes only a text that may be a claim or a CRD. Any other is null.
func (s *Snapshot) decodeObject(in *eval.Instance, body value.Value) value.Value {
	if symbol, ok := body.Shape.(*value.Symbol); ok && symbol.Encodes != nil {
		return symbol.Encodes.From(value.Value{Secret: body.Secret})
	}
	if slices.ContainsFunc(s.ev.Text(body), func(part value.Part) bool {
		return strings.Contains(part.Literal, kube.Claim) || strings.Contains(part.Literal, kube.CRD)
	}) {
		return in.Env.Function("yamldecode", body)
	}
	return value.Value{}
}

// claimKey matches the keys under which charts take the name of a claim.
var claimKey = regexp.MustCompile(`(?i)(claim|pvc|volume|storage)[^.]*$|(^|\.)name$`)

// Names reports whether the values hold the name of a claim.
func (inputs Inputs) Names(claim *Object) bool {
	name, known := claim.Name.Text.Known()
	found := false
	for _, input := range inputs {
		for _, hidden := range input.Hidden {
			found = found || claimKey.MatchString(hidden.Place) && sameText(hidden.Field, claim.Name)
		}
		for _, layer := range input.values {
			check := func(key, text string) { found = found || known && text == name && claimKey.MatchString(key) }
			if key, text, isSet := strings.Cut(layer.Set+layer.SetString, "="); isSet {
				check(key, text)
			}
			manifest.Parse(layer.YAML).First().Walk(func(key string, scalar yamlnode.Node) { check(key, scalar.Value) })
		}
	}
	return found
}

// DependsOn reports whether the depends_on of a release, or of a call above it, names a resource.
func (s *Snapshot) DependsOn(r *Release, address string) (found bool) {
	_ = s.aside(func() {
		for _, in := range r.Chain() {
			s.ev.Walk(in.Argument("depends_on"), func(v value.Value) {
				object, ok := v.Shape.(value.Object)
				found = found || ok && object.Label == address
			})
		}
	})
	return found
}
