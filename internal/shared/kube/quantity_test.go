package kube_test

import (
	"testing"

	"github.com/helmguard/helmguard/internal/shared/kube"
)

func TestGrowth(t *testing.T) {
	for _, c := range []struct {
		old, now string
		sign     int
		known    bool
	}{
		{"8Gi", "8192Mi", 0, true}, {"1G", "1Gi", 1, true}, {"1.5Gi", "1Gi", -1, true}, {"1e9", "1G", 0, true}, {"500m", "1", 1, true},
		{"", "1Gi", 0, false}, {"1Gi", "2GB", 0, false}, {"1Gi", "1e-999999999", 0, false}, {"1e999999999", "1Gi", 0, false},
	} {
		if sign, known := kube.Growth(c.old, c.now); sign != c.sign || known != c.known {
			t.Errorf("from %q to %q: got %d, %t; want %d, %t", c.old, c.now, sign, known, c.sign, c.known)
		}
	}
}
