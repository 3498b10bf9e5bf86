package connect

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/cobra"

	"github.com/allot/allot/client"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/gen/v1/master"
)

func write(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachFormOfTheFile(t *testing.T) {
	for _, content := range []string{
		"shop 0123",
		"\ufeff\r\n shop\t0123 \r\n\r\n",
		`{"principal": "shop", "secret": "0123"}`,
		"# The shop.\r\nprincipal: shop\r\nsecret: 0123\r\n",
	} {
		got, err := readCredentials(write(t, t.TempDir(), "shop", content))
		if diff := cmp.Diff(&credentials{Principal: "shop", Secret: "0123"}, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q: %v (-want +got):\n%s", content, err, diff)
		}
	}
}

func TestTheEnvironmentFillsInWhatTheFileLeavesOut(t *testing.T) {
	folder := t.TempDir()
	for name, value := range map[string]string{
		"ALLOT_CREDENTIALS": write(t, folder, "shop.yaml", "principal: shop\nca_file: ca.pem"),
		"ALLOT_PRINCIPAL":   "other", "ALLOT_SECRET": "s\n", "ALLOT_TRUSTED": "m1, m2", "ALLOT_KEY_FILE": "key.pem", "ALLOT_ZK_SESSION_TIMEOUT": "6s",
	} {
		t.Setenv(name, value)
	}
	got, err := readCredentials("")
	want := &credentials{Principal: "shop", Secret: "s", Trusted: []string{"m1", "m2"}, CAFile: filepath.Join(folder, "ca.pem"), KeyFile: "key.pem", ZKSessionTimeout: 6 * time.Second}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAFaultNeverShowsTheSecret(t *testing.T) {
	for content, want := range map[string]string{
		"hunter2":                            "line 1: expected",
		"principal: shop\nsecret:hunter2":    "line 2: expected",
		"principal: shop\nhunter2: a":        "line 2: expected",
		"principal: shop\nsecret: *hunter2":  "in quotes",
		"shop hunter2\nguest hunter2":        "the one line",
		"secret: hunter2":                    "no principal",
		"ca_file: shop":                      "holds no certificate",
		"ca_file: none":                      "ca_file: ",
		"cert_file: shop":                    "both cert_file and key_file",
		"{cert_file: shop, key_file: shop}":  "cert_file and key_file: ",
		"{zk_password: hunter2, tls: false}": "both a user and a password",
	} {
		settings := &Settings{file: write(t, t.TempDir(), "shop", content)}
		_, err := settings.Client("zk://127.0.0.1/mesos", client.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	if _, err := (&Settings{file: filepath.Join(t.TempDir(), "none")}).Election("zk://127.0.0.1/shop", nil); err == nil {
		t.Error("a file that is missing was passed over")
	}
}

func TestCredentialsAndCertificatesReachAMaster(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer t0ken" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()

	// The client shows the server's own certificate, which saves making another.
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	write(t, folder, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write(t, folder, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	cmd := &cobra.Command{}
	settings := Flags(cmd)
	if err := cmd.Flags().Set("credentials", write(t, folder, "shop", "{token: t0ken, ca_file: cert.pem, cert_file: cert.pem, key_file: key.pem}")); err != nil {
		t.Fatal(err)
	}

	c, err := settings.Client(server.Listener.Addr().String(), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if _, err := c.Call(t.Context(), &master.Call{Type: master.Call_UPDATE_WEIGHTS.Enum()}); err != nil {
		t.Error(err)
	}
}

func TestTheClientsPageIsTrue(t *testing.T) {
	const root = "../../../.."
	clitest.CheckCode(t, root, "docs/client.md", "client/example_test.go", "zookeeper/example_test.go")
	page := clitest.PageText(t, root+"/docs/client.md")
	for _, field := range reflect.VisibleFields(reflect.TypeFor[credentials]()) {
		if key := field.Tag.Get("json"); !strings.Contains(page, "`"+key+"`") || !strings.Contains(keys, key) {
			t.Errorf("the page or the error's list lacks the key %s", key)
		}
	}
}

func TestIsAddress(t *testing.T) {
	for text, want := range map[string]bool{
		"m1:5050": true, "m1:5050,m2": true, "[::1]:5050": true, "http://m1": true, "zk://a/mesos": true, "master@10.0.0.1:5050": true,
		"state.json": false, "-": false, `C:\state.json`: false, "dumps/12:30": false, "cpus:2;mem:4": false, "connect.go": false,
	} {
		if IsAddress(text) != want {
			t.Errorf("%q: got %v", text, !want)
		}
	}
}
