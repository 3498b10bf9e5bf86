package script

import (
	"testing"
	"time"
)

func TestExitCodes(t *testing.T) {
	for text, want := range map[string]int{
		"true": 0, "false": 1, "exit 42; true": 42, "no-such-program x": 1, "kill -9 $$; true": 1,
		"test ! -e sick || exit 7": 0, "touch sick; [ ! -e sick ] || exit 7": 7, "false && exit 3": 1,
		"echo 1 > data/n && grep 1 data/n": 0, "echo 1 > var/n": 1, "touch a; rm a; cat a": 1,
	} {
		program, isUnderstood := Parse(text)
		sandbox := NewSandbox(map[string]string{})
		sandbox.Attach("data", "v1")
		if got, hasExited := program.Start(sandbox).Run(0); !isUnderstood || !hasExited || got != want {
			t.Errorf("%s: got %d (understood: %v, exited: %v), want %d", text, got, isUnderstood, hasExited, want)
		}
	}
}

func TestWaiting(t *testing.T) {
	program, _ := Parse("trap 'sleep 2; exit 0' TERM; sleep 1; while [ ! -e go ]; do sleep 0.3; done; /opt/bin/web 80")
	sandbox := NewSandbox(nil)
	process := program.Start(sandbox)
	process.Run(0)
	process.Run(time.Minute)
	early := process.Listens("80")
	sandbox.SetFile("go", true)
	if _, hasExited := process.Run(time.Hour); early || hasExited || !process.Listens("80") || program.StopsAfter != 2*time.Second {
		t.Errorf("listened early: %v, exited: %v, stops after %v", early, hasExited, program.StopsAfter)
	}
}

func TestWhatIsNotUnderstood(t *testing.T) {
	for _, text := range []string{"ls | wc", "sleep 1 & wait", "if true; then true; fi", "echo $(date) > a", "make"} {
		if _, isUnderstood := Parse(text); isUnderstood {
			t.Errorf("%s passes for understood", text)
		}
	}
}
