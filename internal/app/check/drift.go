package check

import (
	"context"

	"github.com/helmguard/helmguard/internal/app/drift"
	"github.com/helmguard/helmguard/release"
)

// Changes returns what the tools say of a change, without charts, rules or policy, and a subject line without secrets.
func (c *Checker) Changes(ctx context.Context, request Request, subject string) (_ []release.Change, _ string, err error) {
	defer func() { err = c.overridingError(ctx, err) }()
	request.access = c.accessOf(ctx, &request)
	_, comparison, err := c.compare(ctx, &request)
	if err != nil || len(comparison.Changes) == 0 {
		return nil, "", err
	}
	return comparison.Changes, newQuoter(comparison, nil).secrets.text(subject), nil
}

// RedactDrift removes an inventory's secrets from what a cluster and history say.
func RedactDrift(result *drift.Result, inventory *release.Inventory) {
	secrets := newRedactor(inventory.Secrets)
	for _, u := range result.Undeclared {
		if secrets.each(&u.Namespace, &u.Name, &u.Chart, &u.Status); u.Dropped != nil {
			secrets.each(&u.Dropped.Subject, &u.Dropped.Location.Path)
		}
	}
	for i := range result.Unsure {
		secrets.each(&result.Unsure[i].Release, &result.Unsure[i].Reason)
	}
}
