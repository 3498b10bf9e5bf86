package yarnhttp_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/allot/allot/calendar"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/reservation"
	"github.com/allot/allot/yarnhttp"
)

// A test of a YARN client can serve a plan that lives in memory.
func Example() {
	plan, err := reservation.New(reservation.Config{
		Capacity: sdk.MustParseQuantities("cpus:256; mem:1048576; gpus:32"),
		Now:      func() time.Time { return time.UnixMilli(1_800_000_000_000) },
	})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := yarnhttp.New(yarnhttp.InMemory(plan), yarnhttp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()

	response, err := http.Post(server.URL+"/ws/v1/cluster/reservation/new-reservation?user.name=ana", "", nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	_, _ = io.Copy(os.Stdout, response.Body)
	_ = response.Body.Close()
	// Output: {"reservation-id":"reservation_1800000000000_0001"}
}

// This serves the file of the command "allot calendar", which keeps working on it.
func ExampleHandler_Server() {
	file, err := calendar.Open("team.calendar", calendar.Options{})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := yarnhttp.New(file, yarnhttp.Options{Administrators: []string{"ops"}})
	if err != nil {
		log.Fatal(err)
	}
	server := handler.Server() // It has the limits on slow clients.
	server.Addr = "127.0.0.1:8088"
	log.Fatal(server.ListenAndServe())
}
