package check

import (
	"context"
	"io/fs"
	"sync"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/release"
)

type renderFunc = func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error)

// newTemplateRenderer renders the charts that make a tool's own objects. It pulls nothing, so head cannot aim it anywhere.
func newTemplateRenderer(ctx context.Context) (render renderFunc, done func()) {
	charts := chart.NewRenderer(nil)
	var mu sync.Mutex
	return func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error) {
		mu.Lock()
		defer mu.Unlock()
		rendering, err := charts.RenderExactly(ctx, chart.Request{
			Side: chart.Side{Tree: tree, Install: install}, ID: release.Identity{Namespace: release.Known(namespace), Name: release.Known(name)},
			// A cluster that has the tool has its APIs, which such templates often ask for.
			Options: chart.Options{ByTemplate: true, AllAPIs: true},
		})
		return rendering.Templates, err
	}, charts.Close
}
