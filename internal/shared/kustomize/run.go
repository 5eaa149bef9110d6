package kustomize

import (
	"errors"
	"strconv"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// batchResult is what kustomize made of one batch. It depends on the written files alone.
type batchResult struct {
	objects []builtObject
	err     error
	// failed is the origin of the object that err is about, or -1.
	failed int
}

type builtObject struct {
	node yamlnode.Node
	// origin is the document's number in the batch, or -1 for a generated object.
	origin int
}

// maxCopied bounds what the copy operations of one JSON patch add to an object.
const maxCopied = 1 << 20

// schema guards kustomize's global OpenAPI schema. Parsing Kubernetes' part of it
// takes as long as sixty small builds, so that waits for a build that needs it.
var schema struct {
	sync.RWMutex
	ready, complete bool
}

func holdSchema(complete bool) (unlock func()) {
	schema.RLock()
	if schema.complete || schema.ready && !complete {
		return schema.RUnlock
	}
	schema.RUnlock()
	schema.Lock()
	if !schema.ready {
		jsonpatch.AccumulatedCopySizeLimit = maxCopied
	}
	if !schema.complete && (complete || !schema.ready) {
		openapi.ResetOpenAPI()
		if !complete {
			openapi.SuppressBuiltInSchemaUse()
		}
		// kustomize would fill the schema at its first use, racing with other builds.
		openapi.Schema()
		schema.ready, schema.complete = true, complete
	}
	schema.Unlock()
	return holdSchema(complete)
}

// kustomize runs one batch. Nothing can stop it, so its work is counted beforehand.
func (w *batchWriter) kustomize() *batchResult {
	w.builder.slots <- struct{}{}
	defer func() { <-w.builder.slots }()
	defer holdSchema(w.needsSchema)()
	return w.runKustomize()
}

func (w *batchWriter) runKustomize() (result *batchResult) {
	defer func() {
		if recover() != nil {
			result = &batchResult{err: errors.New("kustomize panicked"), failed: -1}
		}
	}()
	resources, err := krusty.MakeKustomizer(&krusty.Options{
		LoadRestrictions: types.LoadRestrictionsNone,
		PluginConfig:     types.DisabledPluginConfig(),
	}).Run(w.files, "/"+folderName(0))
	if err != nil {
		return &batchResult{err: err, failed: -1}
	}
	result = &batchResult{}
	for _, resource := range resources.Resources() {
		object := builtObject{node: yamlnode.Node{Node: resource.YNode()}, origin: -1}
		if origin, err := strconv.Atoi(object.node.Text("metadata", "annotations", originKey)); err == nil {
			object.origin = origin
		}
		if w.checksJSON {
			if _, err := resource.MarshalJSON(); err != nil {
				return &batchResult{err: errNotJSON, failed: object.origin}
			}
		}
		result.objects = append(result.objects, object)
	}
	// Sharing changes nodes in place, so it waits until kustomize is done with all of them.
	for i, object := range result.objects {
		bare := object.node.With(yamlnode.Node{}, "metadata", "annotations", originKey)
		if result.objects[i].node = bare; !w.builder.Full {
			result.objects[i].node = yamlnode.Node{Node: w.builder.sharer.share(bare.Node)}
		}
	}
	return result
}
