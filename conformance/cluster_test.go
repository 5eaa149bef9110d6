//go:build conformance

package conformance

import (
	cryptorand "crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// cluster is etcd, an API server and a few controllers. It has no nodes.
type cluster struct {
	url, token string
	// kubeconfig is the path of a file with one context.
	kubeconfig string
	client     *http.Client
}

func startCluster(t *testing.T, context string) *cluster {
	t.Helper()
	dir := t.TempDir()
	key, err := rsa.GenerateKey(cryptorand.Reader, 2048)
	must(t, err)
	store, peer, port := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t), freePort(t)
	c := &cluster{url: "https://127.0.0.1:" + port, token: cryptorand.Text(), kubeconfig: filepath.Join(dir, "kubeconfig")}
	certificate := filepath.Join(dir, "apiserver.crt")
	writeFiles(t, dir, map[string]string{
		"accounts.key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		"tokens.csv":   c.token + ",admin,1,system:masters\n",
		"kubeconfig": fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: %[4]s
clusters: [{name: test, cluster: {server: %[1]q, certificate-authority: %[2]q}}]
users: [{name: test, user: {token: %[3]q}}]
contexts: [{name: %[4]s, context: {cluster: test, user: test}}]
`, c.url, certificate, c.token, context),
	})
	serve(t, dir, "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	serve(t, dir, "kube-apiserver", "--etcd-servers="+store, "--bind-address=127.0.0.1", "--secure-port="+port, "--cert-dir="+dir,
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file=tokens.csv", "--disable-admission-plugins=ServiceAccount", "--service-account-issuer="+c.url,
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key")
	ready := eventually(2*time.Minute, func() bool {
		authorities := x509.NewCertPool()
		if data, err := os.ReadFile(certificate); err != nil || !authorities.AppendCertsFromPEM(data) {
			return false
		}
		c.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities}}}
		status, _, err := c.get("/readyz")
		return err == nil && status == http.StatusOK
	})
	if !ready {
		log, _ := os.ReadFile(filepath.Join(dir, "kube-apiserver.log"))
		t.Fatalf("the API server did not start:\n%s", log[max(0, len(log)-2000):])
	}
	serve(t, dir, "kube-controller-manager", "--kubeconfig="+c.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=200", "--pvclaimbinder-sync-period=1s", "--controllers=namespace-controller,garbage-collector-controller,"+
			"persistentvolumeclaim-protection-controller,persistentvolume-binder-controller,statefulset-controller")
	return c
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// serve runs a server until the test ends.
func serve(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, program+".log"))
	must(t, err)
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait()
		log.Close()
	})
}

func eventually(limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

func (c *cluster) get(resource string) (int, []byte, error) {
	request, err := http.NewRequest(http.MethodGet, c.url+resource, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

type metadata struct{ Namespace, UID, DeletionTimestamp string }

// live returns the UIDs of the objects in the namespaces that start with prefix,
// less those that are being deleted, alone or with their Namespace.
func (c *cluster) live(t *testing.T, resource, prefix string) []string {
	t.Helper()
	var list struct{ Items []struct{ Metadata metadata } }
	_, body, err := c.get("/api/v1/" + resource)
	must(t, errors.Join(err, json.Unmarshal(body, &list)))
	var uids []string
	for _, item := range list.Items {
		if object := item.Metadata; strings.HasPrefix(object.Namespace, prefix) && object.DeletionTimestamp == "" {
			var namespace struct{ Metadata metadata }
			status, body, err := c.get("/api/v1/namespaces/" + object.Namespace)
			must(t, errors.Join(err, json.Unmarshal(body, &namespace)))
			if status == http.StatusOK && namespace.Metadata.DeletionTimestamp == "" {
				uids = append(uids, object.UID)
			}
		}
	}
	return uids
}
