package bench

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/resources"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"

	sdk "github.com/allot/allot/sdk/v1"
)

const (
	scalars = "cpus:1;gpus:1;mem:128;disk:256"
	small   = "cpus:1;mem:128"
	shared  = small + ";disk(db)[v1:data]<SHARED>:64"
)

// operands is the text of a workload. Each is parsed on its own, so no two
// operands share storage.
type operands struct{ left, right, whole, part, minuend, subtrahend string }

// doubled adds and subtracts s with twice itself.
func doubled(s, whole, part string) operands {
	twice := s + ";" + s
	return operands{left: twice, right: s, whole: whole, part: part, minuend: twice, subtrahend: s}
}

func reservations(n int) string {
	var entries []string
	for i := range n {
		reserved := fmt.Sprintf("(reservations: [(DYNAMIC,role%d,principal%[1]d,{key%[1]d: value%[1]d})]):", i)
		entries = append(entries, strings.ReplaceAll(scalars, ":", reserved))
	}
	return strings.Join(entries, ";")
}

func portSpans(first int) string {
	var spans []string
	for i := range 100 {
		spans = append(spans, fmt.Sprintf("%d-%d", first+10*i, first+10*i+5))
	}
	return "ports:[" + strings.Join(spans, ", ") + "]"
}

var (
	scalarOperands = doubled(scalars, scalars, small)
	rangeOperands  = operands{
		left: portSpans(1), right: portSpans(3), minuend: portSpans(1), subtrahend: portSpans(3),
		whole: portSpans(1) + ";" + portSpans(3), part: portSpans(1),
	}
)

func reservationOperands(n int) operands {
	s := reservations(n)
	return doubled(s, s+";"+s, s)
}

// toPeer gives mesos-go the same resources, as wire bytes.
func toPeer(tb testing.TB, text string) mesos.Resources {
	var list mesos.Resources
	for _, m := range sdk.MustParse(text).Proto() {
		var r mesos.Resource
		data, err := proto.Marshal(m)
		if err == nil {
			err = r.Unmarshal(data)
		}
		if err != nil {
			tb.Fatal(err)
		}
		list = append(list, r)
	}
	return list
}

func (o operands) runAllot(b *testing.B) {
	b.Run("add/allot", func(b *testing.B) {
		for x, y := sdk.MustParse(o.left), sdk.MustParse(o.right); b.Loop(); {
			x.Add(y)
		}
	})
	b.Run("subtract/allot", func(b *testing.B) {
		for x, y := sdk.MustParse(o.minuend), sdk.MustParse(o.subtrahend); b.Loop(); {
			x.Sub(y)
		}
	})
	b.Run("contains/allot", func(b *testing.B) {
		for x, y := sdk.MustParse(o.whole), sdk.MustParse(o.part); b.Loop(); {
			if !x.Contains(y) {
				b.Fatal("not contained")
			}
		}
	})
}

func (o operands) run(b *testing.B) {
	o.runAllot(b)
	b.Run("add/mesos-go", func(b *testing.B) {
		for x, y := toPeer(b, o.left), toPeer(b, o.right); b.Loop(); {
			x.Plus(y...)
		}
	})
	b.Run("subtract/mesos-go", func(b *testing.B) {
		for x, y := toPeer(b, o.minuend), toPeer(b, o.subtrahend); b.Loop(); {
			x.Minus(y...)
		}
	})
	b.Run("contains/mesos-go", func(b *testing.B) {
		for x, y := toPeer(b, o.whole), toPeer(b, o.part); b.Loop(); {
			if !resources.ContainsAll(x, y) {
				b.Fatal("not contained")
			}
		}
	})
}

func BenchmarkScalars(b *testing.B)      { scalarOperands.run(b) }
func BenchmarkReservations(b *testing.B) { reservationOperands(1000).run(b) }
func BenchmarkRanges(b *testing.B)       { rangeOperands.run(b) }

// mesos-go has no count of copies, so its answers here would be wrong.
func BenchmarkShared(b *testing.B) { doubled(shared, shared, small).runAllot(b) }

// The ratios mean something only if both sides do the same job.
func TestPeerGivesTheSameAnswers(t *testing.T) {
	for _, o := range []operands{scalarOperands, rangeOperands, reservationOperands(20)} {
		sum := sdk.MustParse(o.left).Add(sdk.MustParse(o.right))
		if theirs := toPeer(t, o.left).Plus(toPeer(t, o.right)...); !resources.Equivalent(theirs, toPeer(t, sum.String())) {
			t.Errorf("sum is %v, but mesos-go has %v", sum, theirs)
		}
		difference := sdk.MustParse(o.minuend).Sub(sdk.MustParse(o.subtrahend))
		if theirs := toPeer(t, o.minuend).Minus(toPeer(t, o.subtrahend)...); !resources.Equivalent(theirs, toPeer(t, difference.String())) {
			t.Errorf("difference is %v, but mesos-go has %v", difference, theirs)
		}
	}
}

func BenchmarkAccumulate(b *testing.B) {
	b.Run("allot", func(b *testing.B) {
		var total sdk.Accumulator
		total.Add(sdk.MustParse(scalarOperands.left))
		for s := sdk.MustParse(scalars); b.Loop(); {
			total.Add(s)
			total.Sub(s)
		}
	})
	b.Run("mesos-go", func(b *testing.B) {
		for total, s := toPeer(b, scalarOperands.left), toPeer(b, scalars); b.Loop(); {
			total.Add(s...)
			total.Subtract(s...)
		}
	})
}

func toKubernetes(text string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range sdk.MustParseQuantities(text).All() {
		list[corev1.ResourceName(name)] = resource.MustParse(fmt.Sprint(amount))
	}
	return list
}

func BenchmarkQuantities(b *testing.B) {
	o := scalarOperands
	b.Run("add/allot", func(b *testing.B) {
		for x, y := sdk.MustParseQuantities(o.left), sdk.MustParseQuantities(o.right); b.Loop(); {
			x.Add(y)
		}
	})
	b.Run("contains/allot", func(b *testing.B) {
		for x, y := sdk.MustParseQuantities(o.whole), sdk.MustParseQuantities(o.part); b.Loop(); {
			x.Contains(y)
		}
	})
	b.Run("add/kubernetes", func(b *testing.B) {
		for x, y := toKubernetes(o.left), toKubernetes(o.right); b.Loop(); {
			quota.Add(x, y)
		}
	})
	b.Run("contains/kubernetes", func(b *testing.B) {
		for x, y := toKubernetes(o.whole), toKubernetes(o.part); b.Loop(); {
			quota.LessThanOrEqual(y, x)
		}
	})
}

// A kind is validated when first seen, and looked up for as long as some value
// holds it. "known" is a scheduler's steady state, and "new" its worst case.
func BenchmarkParse(b *testing.B) {
	var entries []string
	for i := range 100 {
		entries = append(entries, fmt.Sprintf("res%d:%[1]d", i))
	}
	text := strings.Join(entries, ";")
	b.Run("known", func(b *testing.B) {
		held := sdk.MustParse(text)
		for b.Loop() {
			sdk.MustParse(text)
		}
		runtime.KeepAlive(held)
	})
	b.Run("new", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			sdk.MustParse(strings.ReplaceAll(text, "res", fmt.Sprint("r", i, "_")))
		}
	})
}

func BenchmarkFromMessages(b *testing.B) {
	messages := sdk.MustParse("cpus:24;mem:4096;disk:4096;ports:[31000-32000];cpus(web):8;mem(web):1024").Proto()
	for b.Loop() {
		if _, err := sdk.FromProto(messages...); err != nil {
			b.Fatal(err)
		}
	}
}
