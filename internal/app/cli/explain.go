package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/helmguard/helmguard/internal/app/suggest"
	"github.com/helmguard/helmguard/rules"
)

func (a *app) explainCommand() *cobra.Command {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Explain one rule, or list them all",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: ids,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listRules()
			}
			rule, ok := rules.Lookup(args[0])
			if !ok {
				return fmt.Errorf("unknown rule %q: %s", args[0], suggest.Hint(args[0], ids))
			}
			_, err := fmt.Fprintf(a.Stdout, "%s (default: %s)\n\n%s\n\n%s", rule.ID, rule.Default, rule.Title, rule.Help)
			return err
		},
	}
}

func (a *app) listRules() error {
	table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	for _, rule := range rules.All() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Default, rule.Title)
	}
	return table.Flush()
}
