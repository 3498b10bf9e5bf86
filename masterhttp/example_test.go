package masterhttp_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/allot/allot/masterhttp"
	"github.com/allot/allot/sdk/v1/mastertest"
)

func Example() {
	master := mastertest.MustNew(mastertest.Options{})
	master.MustAddAgent("a1", "cpus:4; mem:4096")
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()

	call := `{"type": "SUBSCRIBE", "subscribe": {"framework_info": {"user": "me", "name": "demo"}}}`
	response, err := http.Post(server.URL+masterhttp.Path, "application/json", strings.NewReader(call))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer func() { _ = response.Body.Close() }()
	fmt.Println(response.Status, response.Header.Get("Mesos-Stream-Id"))
	// Output: 200 OK stream-1
}
