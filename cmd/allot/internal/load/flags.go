package load

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/allot/allot/sdk/v1/placement"
)

// FromFlag adds --from, which may be repeated, and returns where its values will be.
func FromFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("from", nil, "start from the cluster at this master's address or in this `dump`; repeat it to add /slaves, /quota or the like")
}

// ConstraintsFlag adds a flag that takes constraints and may be repeated. Each
// use of the flag gives one list.
func ConstraintsFlag(cmd *cobra.Command, name, usage string) *[]placement.Constraints {
	lists := new([]placement.Constraints)
	cmd.Flags().Func(name, usage, func(written string) error {
		list, err := placement.ParseConstraints(written)
		if err == nil && len(list) == 0 {
			err = errors.New("it needs a constraint, such as rack:IS:r1")
		}
		*lists = append(*lists, list)
		return err
	})
	return lists
}
