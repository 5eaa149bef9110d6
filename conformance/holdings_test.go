//go:build conformance

package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/helmguard/helmguard/release"
)

// object has the fields that tell where data is, of any kind.
type object struct {
	Metadata struct {
		metadata
		Name            string
		OwnerReferences []metadata
	}
	Spec struct {
		StorageClassName, VolumeName, PersistentVolumeReclaimPolicy string
		ClaimRef                                                    metadata
		VolumeClaimTemplates                                        []object
		Template                                                    struct {
			Spec struct {
				Volumes []struct{ PersistentVolumeClaim struct{ ClaimName string } }
			}
		}
	}
	Status struct {
		Phase    string
		Replicas int
	}
}

// list returns the site's objects that are not being deleted.
func (s *site) list(t *testing.T, resource string) []object {
	t.Helper()
	var list struct{ Items []object }
	_, body, err := s.get(resource)
	must(t, errors.Join(err, json.Unmarshal(body, &list)))
	return slices.DeleteFunc(list.Items, func(o object) bool {
		return !strings.Contains(o.Metadata.Namespace+o.Metadata.Name, s.name) || o.Metadata.DeletionTimestamp != ""
	})
}

const claimsPath = "/api/v1/persistentvolumeclaims"

// provision plays the provisioner for the site's one claim.
func (s *site) provision(t *testing.T) {
	t.Helper()
	var claims []object
	if !eventually(time.Minute, func() bool { claims = s.list(t, claimsPath); return len(claims) == 1 }) {
		t.Fatalf("the first commit made %d claims, want one", len(claims))
	}
	s.kubectl(t, fmt.Sprintf(`apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 8Gi}
  csi: {driver: example.com, volumeHandle: %[1]s}
  persistentVolumeReclaimPolicy: Delete
  storageClassName: %[2]q
  claimRef: {namespace: %[1]s, name: %[3]s, uid: %[4]q}
`, s.name, claims[0].Spec.StorageClassName, claims[0].Metadata.Name, claims[0].Metadata.UID), "create")
}

// holdings is what a site has of data.
type holdings struct {
	// uids are those of its CRDs and Namespaces, and of its volume unless a provisioner would delete that.
	uids []string
	// mounted is set if a workload names the claim that the volume is bound to.
	mounted bool
}

// holdings waits for the controllers to finish.
func (s *site) holdings(t *testing.T) holdings {
	t.Helper()
	var claims, sets []object
	var volume object
	if !eventually(time.Minute, func() bool {
		sets, claims, volume = s.list(t, "/apis/apps/v1/statefulsets"), s.list(t, claimsPath), s.list(t, "/api/v1/persistentvolumes")[0]
		return settled(sets, claims, volume)
	}) {
		t.Fatalf("the controllers did not settle:\n%+v\n%+v\n%+v", sets, claims, volume)
	}
	var h holdings
	held := slices.Concat(s.list(t, "/api/v1/namespaces"), s.list(t, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"))
	bound := slices.IndexFunc(claims, hasUID(volume.Spec.ClaimRef.UID))
	if bound >= 0 {
		h.mounted = slices.ContainsFunc(append(s.list(t, "/apis/apps/v1/deployments"), sets...), claims[bound].isMountedBy)
	}
	if bound >= 0 || volume.Spec.PersistentVolumeReclaimPolicy == "Retain" {
		held = append(held, volume)
	}
	for _, o := range held {
		h.uids = append(h.uids, o.Metadata.UID)
	}
	return h
}

// settled tells that each StatefulSet has its pod, no claim awaits the garbage collector, and the binder is done.
func settled(sets, claims []object, volume object) bool {
	return volume.Spec.ClaimRef.UID != "" &&
		!slices.ContainsFunc(sets, func(set object) bool { return set.Status.Replicas == 0 }) &&
		!slices.ContainsFunc(claims, func(claim object) bool {
			owners := claim.Metadata.OwnerReferences
			return len(owners) > 0 && !slices.ContainsFunc(sets, hasUID(owners[0].UID)) ||
				claim.Metadata.UID == volume.Spec.ClaimRef.UID && claim.Status.Phase != "Bound"
		})
}

func hasUID(uid string) func(object) bool {
	return func(o object) bool { return o.Metadata.UID == uid }
}

func (o object) isMountedBy(workload object) bool {
	var names []string
	for _, volume := range workload.Spec.Template.Spec.Volumes {
		names = append(names, volume.PersistentVolumeClaim.ClaimName)
	}
	for _, template := range workload.Spec.VolumeClaimTemplates {
		names = append(names, template.Metadata.Name+"-"+workload.Metadata.Name+"-0")
	}
	return workload.Metadata.Namespace == o.Metadata.Namespace && slices.Contains(names, o.Metadata.Name)
}

// observe names what has become of the first commit's data. failure is the last deploy's.
func (s *site) observe(t *testing.T, failure error) release.Outcome {
	t.Helper()
	if failure != nil && !strings.Contains(failure.Error(), " is invalid: ") {
		t.Fatalf("the failure is not the API server's: %v", failure)
	}
	switch now := s.holdings(t); {
	case slices.ContainsFunc(s.start.uids, func(uid string) bool { return !slices.Contains(now.uids, uid) }):
		return release.DataDeleted
	case failure != nil:
		return release.Fails
	case !now.mounted:
		return release.DataDetached
	default:
		return release.NoOutcome
	}
}
