package preview

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
)

// These bound what is kept in memory: full steps, and the short records of other resources.
const (
	maxSteps   = 100_000
	maxRecords = 1_000_000
)

var (
	errTooMany = source.Limit("it has more than the limit of %d steps that concern a release, or %d other resources",
		maxSteps, maxRecords)
	errNoURN = errors.New("it has a step without a valid URN")
)

// builder folds the steps of one preview into one step for each resource.
type builder struct {
	plan    plan.Plan
	steps   map[plan.URN]*plan.Step
	unmoved []*unmoved
	// deletedFirst holds the resources whose delete-replaced came before any other step.
	deletedFirst map[plan.URN]*plan.Step
	mismatched   []plan.URN
	config       values
	secrets      map[string]bool
	// shown is the number of unchanged steps in the preview, and counted that in its summary.
	shown, counted int
	// complete is set once there are steps, a summary or a failure.
	complete bool
}

func newBuilder(streamed bool) *builder {
	return &builder{
		plan:         plan.Plan{Streamed: streamed, Others: map[plan.URN]plan.Other{}},
		steps:        map[plan.URN]*plan.Step{},
		deletedFirst: map[plan.URN]*plan.Step{},
		secrets:      map[string]bool{},
	}
}

// readMember reads one known member of a document or of an event.
func (b *builder) readMember(name string, decoder *jsontext.Decoder) error {
	var event struct {
		wireDiagnostic
		Metadata         wireStep       `json:"metadata"`
		Config           values         `json:"config"`
		ResourceChanges  map[string]int `json:"resourceChanges"`
		Result           string         `json:"result"`
		EnforcementLevel string         `json:"enforcementLevel"`
		Same             int            `json:"same"`
	}
	switch name {
	case "steps":
		b.complete = true
		return elements(decoder, b.addStep)
	case "diagnostics":
		return elements(decoder, func(d *wireDiagnostic) error { b.addDiagnostic(d); return nil })
	}
	if err := json.UnmarshalDecode(decoder, &event); err != nil {
		return err
	}
	switch name {
	case "resourcePreEvent":
		return b.addStep(&event.Metadata)
	case "preludeEvent":
		if b.config = event.Config; b.config == nil {
			b.config = values{}
		}
	case "diagnosticEvent":
		b.addDiagnostic(&event.wireDiagnostic)
	case "changeSummary", "summaryEvent":
		b.complete, b.counted = true, event.Same+event.ResourceChanges["same"]
	}
	if event.EnforcementLevel == "mandatory" || event.Result == "failed" || event.Result == "canceled" {
		b.addDiagnostic(&wireDiagnostic{Severity: "error"})
	}
	return nil
}

func (b *builder) addDiagnostic(d *wireDiagnostic) {
	if d.URN.Valid() && b.plan.Stack == "" {
		b.plan.Project, b.plan.Stack = d.URN.Project(), d.URN.Stack()
	}
	if strings.Contains(d.Message, "inputs to import do not match") {
		b.mismatched = append(b.mismatched, d.URN)
	}
	if d.Severity != "error" {
		return
	}
	b.complete = true
	if !d.URN.Valid() || d.URN.Type() == plan.StackType {
		d.URN = ""
	}
	if len(b.plan.Errors) < maxRecords {
		b.plan.Errors = append(b.plan.Errors, d.URN)
	}
}

// ops maps Pulumi's steps to what they amount to. The others change nothing.
var ops = map[string]plan.Op{
	"same": plan.Same, "update": plan.Update, "create": plan.Create, "import": plan.Create,
	"replace": plan.Replace, "create-replacement": plan.Replace, "import-replacement": plan.Replace,
	"delete": plan.Delete, "delete-replaced": plan.Delete,
}

func (b *builder) addStep(w *wireStep) error {
	if !w.URN.Valid() {
		return errNoURN
	}
	if b.plan.Stack == "" {
		b.plan.Project, b.plan.Stack = w.URN.Project(), w.URN.Stack()
	}
	w.OldState, w.NewState = cmp.Or(w.OldState, w.Old), cmp.Or(w.NewState, w.New)
	op, kind := ops[w.Op], w.URN.Type()
	if op == plan.Same && (kind != plan.ProviderType || !w.URN.IsDefault()) {
		b.shown++
	}
	var err error
	switch {
	case op == 0:
	case kind == plan.ReleaseType && b.addUnmoved(op, w):
	case kind == plan.ReleaseType || kind == plan.NamespaceType || kind == plan.ProviderType:
		err = b.addFull(op, w)
	case w.URN.DataKind() != "" && op != plan.Same && op != plan.Update:
		if err = b.addFull(op, w); err == nil && op == plan.Create {
			b.addOther(op, w)
		}
	case op != plan.Same && op != plan.Delete && w.NewState != nil:
		b.addOther(op, w)
	}
	if len(b.plan.Steps) > maxSteps || len(b.unmoved)+len(b.plan.Others)+len(b.plan.Created) > maxRecords {
		return errTooMany
	}
	return err
}

func (b *builder) addFull(op plan.Op, w *wireStep) error {
	step, err := b.convert(op, w)
	if err == nil {
		b.merge(w, step)
	}
	return err
}

func (b *builder) addUnmoved(op plan.Op, w *wireStep) bool {
	record := asUnmoved(op, w)
	if record == nil || b.steps[w.URN] != nil {
		return false
	}
	b.unmoved = append(b.unmoved, record)
	return true
}

func (b *builder) addOther(op plan.Op, w *wireStep) {
	kind, state := w.URN.Type(), w.NewState
	if !strings.HasPrefix(kind, "kubernetes:") {
		b.plan.Others[w.URN] = plan.Other{Op: max(op, b.plan.Others[w.URN].Op), Needs: state.Dependencies, Cluster: w.URN.IsCluster()}
		return
	}
	if w.Op != "create" || strings.HasSuffix(kind, "Patch") {
		return
	}
	name, ok := member(state.Inputs.Metadata, "name").Plain()
	if !ok {
		return
	}
	object := plan.Object{Owner: w.URN, Name: name, Provider: providerURN(cmp.Or(state.Provider, w.Provider))}
	object.Kind = kind[strings.LastIndexByte(kind, ':')+1:]
	object.Namespace, _ = member(state.Inputs.Metadata, "namespace").Plain()
	if strings.HasPrefix(state.Parent.Type(), "kubernetes:") {
		object.Owner = state.Parent
	}
	b.plan.Created = append(b.plan.Created, &object)
}

func (b *builder) convert(op plan.Op, w *wireStep) (*plan.Step, error) {
	if op != plan.Create && w.OldState == nil || op != plan.Delete && w.NewState == nil {
		return nil, fmt.Errorf("its %s step for %s lacks the old or the new state", w.Op, w.URN)
	}
	step := &plan.Step{Op: op, Imports: strings.HasPrefix(w.Op, "import"), ReplaceReasons: slices.Concat(w.ReplaceReasons, w.Keys)}
	if op == plan.Create {
		w.OldState = nil
	} else {
		step.DeleteFirst = w.OldState.PendingReplacement
	}
	if op == plan.Delete {
		w.NewState = nil
	}
	step.Old, step.New = b.states(w)
	return step, nil
}

// merge adds a step to those that its resource already has.
func (b *builder) merge(w *wireStep, step *plan.Step) {
	merged := b.steps[w.URN]
	if step.Old != nil && step.Op != plan.Delete {
		// After an alias, delete-replaced carries the old URN.
		for _, urn := range []plan.URN{step.Old.URN, w.URN} {
			if early := b.deletedFirst[urn]; early != nil {
				delete(b.deletedFirst, urn)
				merged, step.DeleteFirst = early, true
			}
		}
	}
	switch {
	case merged == nil:
		merged = step
		b.plan.Steps = append(b.plan.Steps, step)
		if w.Op == "delete-replaced" {
			b.deletedFirst[w.URN] = step
		}
	case step.Op == plan.Delete:
		return
	case merged.Op == plan.Create && merged.Imports && step.Old != nil:
		// The steps after an import compare what was found with the program.
		step.New.ImportID = cmp.Or(step.New.ImportID, merged.New.ImportID)
		merged.Found, merged.New, merged.ReplaceReasons = step.Old, step.New, step.ReplaceReasons
		return
	default:
		step.DeleteFirst = step.DeleteFirst || merged.DeleteFirst
		step.Imports = step.Imports || merged.Imports
		*merged = *step
	}
	b.steps[w.URN] = merged
	if step.Old != nil && b.steps[step.Old.URN] == nil && w.Op != "same" && w.Op != "update" {
		b.steps[step.Old.URN] = merged
	}
}

func (b *builder) finish() *Stack {
	for _, urn := range b.mismatched {
		if step := b.steps[urn]; step != nil {
			step.ImportRefused = true
		}
	}
	b.plan.Hidden = max(0, b.counted-b.shown)
	b.plan.NewDefault = b.settings(func(path ...string) plan.Input {
		return b.config.get(slices.Concat([]string{"kubernetes:" + path[0]}, path[1:])...)
	})
	b.plan.OldDefault = b.plan.NewDefault
	return &Stack{Plan: b.plan, unmoved: b.unmoved}
}

func (b *builder) settings(get func(...string) plan.Input) plan.Settings {
	settings, credentials := plan.NewSettings(get)
	for _, credential := range credentials {
		b.secrets[credential] = true
	}
	return settings
}
