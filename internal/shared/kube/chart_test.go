package kube_test

import (
	"testing"

	"github.com/helmguard/helmguard/internal/shared/kube"
)

func TestChartName(t *testing.T) {
	for _, reference := range []string{
		"web-ui", "repo/web-ui", "../charts/web-ui/", "oci://registry.example:5000/a/web-ui:1.2.3", "oci://registry.example/web-ui@sha256:ab",
		"web-ui.tgz", "web-ui-v1.2.3.tgz", "https://me@charts.example/web-ui-1.2.3-rc.1.tgz?token=a/b",
	} {
		if got := kube.ChartName(reference); got != "web-ui" {
			t.Errorf("%s gives %q", reference, got)
		}
	}
}
