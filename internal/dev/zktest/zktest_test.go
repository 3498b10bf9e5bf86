package zktest

import (
	"strings"
	"testing"
)

func TestAServerAndItsProxy(t *testing.T) {
	server := Shared(t)
	t.Cleanup(Stop)
	first, second := server.Address(t), server.Address(t)
	if first == second || !strings.HasPrefix(first, "zk://"+server.HostPort()+"/") {
		t.Errorf("the addresses are %s and %s", first, second)
	}
	proxy := server.Proxy(t)
	behind := &Server{hostPort: proxy.HostPort()}
	for _, step := range []struct {
		name string
		do   func()
		want bool
	}{
		{"at first", func() {}, true},
		{"when cut", proxy.Cut, false},
		{"when mended", proxy.Mend, true},
		{"when the reply is lost", func() { proxy.LoseReply(1, proxy.Mend) }, false},
		{"after that", func() {}, true},
		{"when killed", server.Kill, false},
	} {
		step.do()
		if got := behind.isServing(); got != step.want {
			t.Errorf("%s, serving is %v", step.name, got)
		}
	}
}
