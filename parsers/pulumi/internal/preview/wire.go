package preview

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
)

// wireStep is a step of the document, or the metadata of an event.
type wireStep struct {
	Op             string              `json:"op"`
	URN            plan.URN            `json:"urn"`
	Provider       string              `json:"provider"`
	OldState       *wireState          `json:"oldState"`
	NewState       *wireState          `json:"newState"`
	DiffReasons    []string            `json:"diffReasons"`
	ReplaceReasons []string            `json:"replaceReasons"`
	DetailedDiff   map[string]struct{} `json:"detailedDiff"`

	// Events have other names for four of these.
	Old   *wireState `json:"old"`
	New   *wireState `json:"new"`
	Diffs []string   `json:"diffs"`
	Keys  []string   `json:"keys"`
}

type wireState struct {
	URN                plan.URN   `json:"urn"`
	ID                 string     `json:"id"`
	Parent             plan.URN   `json:"parent"`
	Provider           string     `json:"provider"`
	Inputs             inputs     `json:"inputs"`
	Outputs            outputs    `json:"outputs"`
	Dependencies       []plan.URN `json:"dependencies"`
	Protect            bool       `json:"protect"`
	RetainOnDelete     bool       `json:"retainOnDelete"`
	PendingReplacement bool       `json:"pendingReplacement"`
	ReplaceOnChanges   []string   `json:"replaceOnChanges"`
	ImportID           string     `json:"importID"`
	SourcePosition     string     `json:"sourcePosition"`
	StackTrace         []struct {
		SourcePosition string `json:"sourcePosition"`
	} `json:"stackTrace"`
}

// inputs are read before it is certain whose they are, so each may have any type.
type inputs struct {
	Name      value `json:"name"`
	Namespace value `json:"namespace"`
	Chart     value `json:"chart"`
	Values    value `json:"values"`
	Metadata  value `json:"metadata"`
	Spec      value `json:"spec"`

	RepositoryOpts value `json:"repositoryOpts"`
	Postrender     value `json:"postrender"`
	ReuseValues    value `json:"reuseValues"`
	ResetValues    value `json:"resetValues"`
	TakeOwnership  value `json:"takeOwnership"`
	// ResourceNames is an input before provider 4.5.5, which rendered the chart in a preview.
	ResourceNames value `json:"resourceNames"`

	Kubeconfig            value `json:"kubeconfig"`
	Context               value `json:"context"`
	Cluster               value `json:"cluster"`
	ClusterIdentifier     value `json:"clusterIdentifier"`
	HelmReleaseSettings   value `json:"helmReleaseSettings"`
	UpsertExistingObjects value `json:"upsertExistingObjects"`
	EnableServerSideApply value `json:"enableServerSideApply"`
	Version               value `json:"version"`
}

func (in *inputs) ofProvider() values {
	return values{
		"kubeconfig": in.Kubeconfig, "context": in.Context, "cluster": in.Cluster, "namespace": in.Namespace,
		"clusterIdentifier": in.ClusterIdentifier, "helmReleaseSettings": in.HelmReleaseSettings,
		"upsertExistingObjects": in.UpsertExistingObjects, "enableServerSideApply": in.EnableServerSideApply,
		"version": in.Version,
	}
}

func (in *inputs) ofRelease() values {
	return values{
		"chart": in.Chart, "version": in.Version, "repositoryOpts": in.RepositoryOpts, "postrender": in.Postrender,
		"reuseValues": in.ReuseValues, "resetValues": in.ResetValues, "takeOwnership": in.TakeOwnership,
	}
}

type outputs struct {
	ResourceNames value `json:"resourceNames"`
}

type wireDiagnostic struct {
	URN      plan.URN `json:"urn"`
	Message  string   `json:"message"`
	Severity string   `json:"severity"`
}

// value is a property of any type, not yet decoded.
type value = jsontext.Value

type values map[string]value

const (
	unknownMark = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
	secretMark  = "[secret]"
	// signatureKey marks a secret in events.
	signatureKey = "4dabf18193072939515e22adb298388d"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// get returns the property at a path. A secret has no value yet.
func (v values) get(path ...string) plan.Input { return member(v[path[0]], path[1:]...) }

// member looks into an object, which a provider's inputs hold as JSON text.
func member(object value, path ...string) plan.Input {
	whole := decode(object)
	if len(path) == 0 || !whole.Set || whole.Secret || whole.Pending {
		return whole
	}
	var members values
	if json.Unmarshal([]byte(whole.Value.String()), &members, lenient) != nil {
		return plan.Input{}
	}
	return members.get(path...)
}

func decode(raw value) plan.Input {
	text := string(raw)
	switch raw.Kind() {
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, raw)
		text = string(unquoted)
	case 'n':
		text = ""
	case '{':
		var members values
		if bytes.Contains(raw, []byte(signatureKey)) && json.Unmarshal(raw, &members, lenient) == nil && members[signatureKey] != nil {
			return eventSecret(members["plaintext"])
		}
	default:
	}
	switch text {
	case "":
		return plan.Input{}
	case secretMark:
		return plan.Input{Set: true, Secret: true}
	case unknownMark:
		pending := plan.Unknown(plan.PendingExpression)
		pending.Pending = true
		return pending
	default:
		return plan.Text(text)
	}
}

// eventSecret returns a secret of an event, which --show-secrets gives as JSON in a string.
func eventSecret(plaintext value) plan.Input {
	secret := decode(value(decode(plaintext).Value.String()))
	secret.Set, secret.Secret = true, true
	return secret
}

// providerURN drops the id from a reference to a provider.
func providerURN(reference string) plan.URN {
	return plan.URN(reference[:max(0, strings.LastIndex(reference, "::"))])
}
