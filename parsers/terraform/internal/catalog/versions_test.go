package catalog

import "testing"

func TestCovers(t *testing.T) {
	stable, early := standIn{oldest: "2.3.0", newest: "4.1.0"}, standIn{oldest: "0.4.0", newest: "0.10.1"}
	for _, test := range []struct {
		standIn
		wanted string
		want   bool
	}{
		{stable, "", true}, {stable, "main", true}, {stable, "v3.0.2", true}, {stable, "~> 3.1", true}, {stable, ">= 1.0", true}, {stable, "4.9.0", true},
		{stable, "2.2.0", false}, {stable, "~> 1.0", false}, {stable, "5.0.0", false}, {stable, "my-branch", false}, {stable, "3012345", false},
		{early, "0.10.5", true}, {early, "0.11.0", false},
	} {
		if got := test.covers(test.wanted); got != test.want {
			t.Errorf("%q between %s and %s: got %t", test.wanted, test.oldest, test.newest, got)
		}
	}
}
