//go:build unix

package calendar

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

const (
	// childVariable makes the test binary run the program.
	childVariable = "ALLOT_TEST_CALENDAR_CHILD"
	// sizeLimitVariable gives the offset past which that process can write to no file.
	sizeLimitVariable = "ALLOT_TEST_FILE_SIZE_LIMIT"
)

// TestCalendarChild is the program, in the processes that the tests below start.
func TestCalendarChild(t *testing.T) {
	if os.Getenv(childVariable) == "" {
		t.Skip("this runs only as a process of another test")
	}
	var limit syscall.Rlimit
	if _, err := fmt.Sscan(os.Getenv(sizeLimitVariable), &limit.Cur); err == nil {
		limit.Max = limit.Cur
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
			t.Fatal(err)
		}
	}
	syscall.Exit(allot.Main(flag.Args(), os.Stdin, os.Stdout, os.Stderr))
}

// process returns a subcommand that runs in a process of its own.
func (c testCalendar) process(args ...string) *exec.Cmd {
	child := exec.CommandContext(c.t.Context(), os.Args[0], append([]string{"-test.run=^TestCalendarChild$", "--"}, c.args(args...)...)...)
	child.Env = append(os.Environ(), childVariable+"=1")
	return child
}

func (c testCalendar) finish(child *exec.Cmd) clitest.Outcome {
	var stdout, stderr strings.Builder
	child.Stdout, child.Stderr = &stdout, &stderr
	if err := child.Run(); child.ProcessState == nil {
		c.t.Error(err)
	}
	return clitest.Outcome{T: c.t, Code: child.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// race runs one subcommand in several processes at once.
func (c testCalendar) race(processes int, args ...string) []clitest.Outcome {
	outcomes := make([]clitest.Outcome, processes)
	var group sync.WaitGroup
	for i := range outcomes {
		group.Add(1)
		go func() {
			defer group.Done()
			outcomes[i] = c.finish(c.process(args...))
		}()
	}
	group.Wait()
	return outcomes
}

var bookTheOnlyGPU = []string{"book", "--json", "--user", "ana", "--size", "gpus:1", "--for", "1h"}

// wantKept checks that a calendar of one gpu is not overbooked, and has each of
// the acknowledged ids, which differ. It returns how many bookings there are.
func (c testCalendar) wantKept(acknowledged []string) int {
	c.t.Helper()
	bookings := c.bookings()
	unclaimed := map[string]bool{}
	for i, booking := range bookings {
		unclaimed[booking.ID] = true
		if i > 0 && booking.Start.Before(bookings[i-1].End) {
			c.t.Errorf("%+v overlaps %+v", booking, bookings[i-1])
		}
	}
	for _, id := range acknowledged {
		if !unclaimed[id] {
			c.t.Errorf("%s was lost, or was acknowledged twice", id)
		}
		delete(unclaimed, id)
	}
	return len(bookings)
}

func TestCalendarCommandsThatRaceTakeTurns(t *testing.T) {
	c := newTestCalendar(t, "")
	created := 0
	for _, o := range c.race(4, "init", "--capacity", "gpus:1") {
		if o.Code == cli.ExitYes {
			created++
		} else {
			o.Refuses("exists already")
		}
	}

	var acknowledged []string
	for _, o := range c.race(16, append(bookTheOnlyGPU, "--by", "+10h")...) {
		if o.Code != cli.ExitNo {
			acknowledged = append(acknowledged, clitest.Decoded[printedBooking](o.Exits(cli.ExitYes)).ID)
		}
	}
	if kept := c.wantKept(acknowledged); created != 1 || len(acknowledged) != 10 || kept != 10 {
		t.Errorf("%d made the file, %d booked and %d were kept; want 1, 10 and 10", created, len(acknowledged), kept)
	}
}

func TestCalendarSurvivesKilledCommands(t *testing.T) {
	c := newTestCalendar(t, "gpus:1")
	began := time.Now()
	acknowledged := []string{clitest.Decoded[printedBooking](c.finish(c.process(bookTheOnlyGPU...)).Exits(cli.ExitYes)).ID}
	lifetime := time.Since(began)

	// The kills are spread over a command's lifetime, and a little past it.
	const kills = 30
	for i := range kills {
		var stdout bytes.Buffer
		child := c.process(bookTheOnlyGPU...)
		child.Stdout = &stdout
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(lifetime * time.Duration(i) * 3 / (2 * kills))
		_ = child.Process.Kill()
		_ = child.Wait()
		if booking := new(printedBooking); json.Unmarshal(stdout.Bytes(), booking) == nil {
			acknowledged = append(acknowledged, booking.ID)
		}
	}
	c.wantKept(append(acknowledged, c.book("ben", "gpus:1", "1h").ID))
}

// A limit on the size of files stands in for a full disk. Raising it a page at a
// time makes each write of a change fail in turn.
func TestCalendarOnAFullDiskChangesNothing(t *testing.T) {
	c := newTestCalendar(t, "")
	withRoom := func(pages int, args ...string) clitest.Outcome {
		child := c.process(args...)
		child.Env = append(child.Env, fmt.Sprint(sizeLimitVariable, "=", pages*os.Getpagesize()))
		return c.finish(child)
	}
	for _, pages := range []int{0, 1, 4} {
		withRoom(pages, "init", "--capacity", "gpus:1").Refuses("too large")
		if left, _ := os.ReadDir(filepath.Dir(c.path)); len(left) > 0 {
			t.Fatalf("a failed init left %v", left)
		}
	}

	c.run("init", "--capacity", "gpus:1").Exits(cli.ExitYes)
	c.book("ben", "gpus:1", "1h")
	longName := slices.Concat(bookTheOnlyGPU, []string{"--name", strings.Repeat("n", 3*os.Getpagesize())})
	for pages := 0; ; pages++ {
		o := withRoom(pages, longName...)
		if o.Code == cli.ExitYes && pages > 0 {
			break
		}
		o.Refuses("not saved", "too large")
		c.wantTimes("ben 15 09:00-10:00")
	}
	c.wantTimes("ben 15 09:00-10:00", "ana 15 10:00-11:00")
}

// A calendarServer is "allot calendar serve" in a process of its own.
type calendarServer struct {
	*exec.Cmd
	url    string
	client *http.Client
	token  string
}

func (c testCalendar) serve(args ...string) calendarServer {
	c.t.Helper()
	child := c.process(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	stdout, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = child.Wait() }) // The end of the test has killed it.
	firstLine, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		c.t.Fatal(err)
	}
	return calendarServer{Cmd: child, url: strings.TrimSpace(firstLine), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
}

func (s calendarServer) post(route, body string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodPost, s.url+"/ws/v1/cluster/reservation/"+route, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // It was only read.
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return nil, fmt.Errorf("%s: %s", response.Status, reply)
	}
	return reply, err
}

// book takes a gpu for an hour as a YARN client would, within some days of calendarNow.
// It returns the id that it was given, even if submitting fails.
func (s calendarServer) book(firstDay, days int) (id string, err error) {
	reply, err := s.post("new-reservation", "")
	var issued map[string]string
	if err != nil || json.Unmarshal(reply, &issued) != nil {
		return "", fmt.Errorf("new-reservation answered %q: %w", reply, err)
	}
	arrival := time.Date(2027, 1, 15+firstDay, 8, 0, 0, 0, time.UTC)
	_, err = s.post("submit", fmt.Sprintf(`{"queue": "default", "reservation-id": %q, "reservation-definition": {
		"arrival": %d, "deadline": %d, "reservation-requests": {"reservation-request": [{
			"capability": {"resourceInformations": {"resourceInformation": [{"name": "yarn.io/gpu", "value": 1}]}},
			"num-containers": 1, "min-concurrency": 1, "duration": 3600000}]}}}`,
		issued["reservation-id"], arrival.UnixMilli(), arrival.AddDate(0, 0, days).UnixMilli()))
	return issued["reservation-id"], err
}

// bookUntilKilled sends the first acknowledgement to started, and closes that if there is none.
func (s calendarServer) bookUntilKilled(started chan<- string) (acknowledged []string, unanswered string) {
	defer close(started)
	for {
		id, err := s.book(0, 100_000)
		if err != nil {
			return acknowledged, id
		}
		if len(acknowledged) == 0 {
			started <- id
		}
		acknowledged = append(acknowledged, id)
	}
}

func TestCalendarServerSharesTheFileAndSurvivesKills(t *testing.T) {
	c := newTestCalendar(t, "gpus:1")
	random := rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	for round := range 4 {
		server := c.serve()
		started, done := make(chan string, 1), make(chan struct{})
		var served []string
		var unanswered string
		go func() {
			defer close(done)
			served, unanswered = server.bookUntilKilled(started)
		}()
		if <-started == "" {
			t.Fatalf("round %d booked nothing", round)
		}
		for _, o := range c.race(2, bookTheOnlyGPU...) {
			acknowledged = append(acknowledged, clitest.Decoded[printedBooking](o.Exits(cli.ExitYes)).ID)
		}
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		_ = server.Process.Kill()
		<-done

		next := c.book("ben", "gpus:1", "1h").ID
		if next == unanswered {
			t.Errorf("%s was issued again", next)
		}
		acknowledged = append(append(acknowledged, served...), next)
		c.wantKept(acknowledged)
	}
}

func TestCalendarServesTLSWithTokensAndStopsOnASignal(t *testing.T) {
	// This server only lends its certificate, which is for 127.0.0.1, and a client that trusts it.
	lender := httptest.NewTLSServer(http.NotFoundHandler())
	defer lender.Close()
	certificate, key := pemFiles(t, lender.TLS.Certificates[0])
	tokens := clitest.TempFile(t, "tokens.txt", "ana 0123456789abcdef\r\n")

	c := newTestCalendar(t, "gpus:1")
	c.run("serve", "--listen", "127.0.0.1:0", "--tls-cert", certificate).Refuses("--tls-key")
	c.run("serve", "--listen", "127.0.0.1:0", "--tokens", key).Refuses(key, "line 1")
	server := c.serve("--tokens", tokens, "--tls-cert", certificate, "--tls-key", key)
	server.client = lender.Client()
	if _, err := server.book(0, 1); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with no token: %v", err)
	}
	server.token = "0123456789abcdef"
	id, err := server.book(0, 1)
	if err != nil || !strings.HasPrefix(server.url, "https://127.0.0.1:") {
		t.Fatal(server.url, err)
	}
	c.run("cancel", id).Exits(cli.ExitYes).Prints("of ana")
	if _, err := server.post("delete", `{"reservation-id": "`+id+`"}`); err == nil || !strings.Contains(err.Error(), "no booking") {
		t.Errorf("the server did not see the cancellation: %v", err)
	}

	_ = server.Process.Signal(syscall.SIGHUP)
	if err := os.WriteFile(tokens, []byte("ben fedcba9876543210\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := server.book(0, 1); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with a token that was removed: %v", err)
	}

	_ = server.Process.Signal(syscall.SIGTERM)
	if err := server.Wait(); err != nil {
		t.Error(err)
	}
}

func pemFiles(t *testing.T, pair tls.Certificate) (certificate, key string) {
	keyBytes, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certificate = clitest.TempFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	key = clitest.TempFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})))
	return certificate, key
}
