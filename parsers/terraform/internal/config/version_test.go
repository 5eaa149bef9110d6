package config

import "testing"

func TestHeldBelow(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": false, ">= 4.0": false, "~> 5.0": false, "~> 6.40": false, "5.25.0": false, "5.30.1": false, "no version": false,
		"~> 4.0": true, "~> 5.24.0": true, "5.24.9": true, ">= 3.0, < 5.0": true,
	} {
		if got := HeldBelow([]string{constraint}, "5.25"); got != want {
			t.Errorf("%q: got %t", constraint, got)
		}
	}
}
