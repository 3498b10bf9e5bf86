package timeline

import (
	"math/rand/v2"
	"slices"
	"testing"
)

const hour = Day / 24

// drawZone returns a zone whose clocks go forward and back every six or seven weeks.
func drawZone(t *testing.T, random *rand.Rand) *Zone {
	changes, offsets := []int64{Week + random.Int64N(7*24)*hour}, []int64{0, hour}
	for i := range int64(15) {
		changes = append(changes, changes[i]+(6+random.Int64N(2))*Week)
		offsets = append(offsets, offsets[i])
	}
	zone, err := NewZone(changes, offsets)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// TestSumsThatFollowClocks compares what is read of few occurrences with the sum
// at every hour of all of them, until long after the last clock change.
func TestSumsThatFollowClocks(t *testing.T) {
	const hours = 130 * 7 * 24
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 3))
		zones := []*Zone{drawZone(t, random), drawZone(t, random)}
		draw := func() *Load {
			start := random.Int64N(4*7*24) * hour
			period, zone := []int64{Day, Week, 2 * Week}[random.IntN(3)], zones[random.IntN(2)]
			repeat := []Repeat{Every(period), zone.Every(period, start, 0), zone.Every(Week, start, Weekdays(random.IntN(128)))}[random.IntN(3)]
			return NewLoad([]Piece{{start, start + (1+random.Int64N(9))*hour, []int64{1 + random.Int64N(9)}, 1}}, repeat)
		}
		eachHour := func(load *Load, visit func(intoOccurrence, at int64)) {
			for k := int64(0); load.First.End+load.Shift(k) <= hours*hour; k++ {
				for into := range load.First.Length() / hour {
					visit(into, (load.First.Start+load.Shift(k))/hour+into)
				}
			}
		}
		timeline, sum := New(1), make([]int64, hours)
		for range 10 {
			load := draw()
			want := make([]int64, load.First.Length()/hour)
			eachHour(load, func(into, at int64) { want[into] = max(want[into], sum[at]) })
			var peak Steps
			peak.Reset(1, load.First.Start)
			timeline.ReadPeak(&peak, load.First.End, load.Repeat, plenty())
			for into, amount := range want {
				if got := peak.Value(Index(peak.Times, load.First.Start+int64(into)*hour))[0]; got != amount {
					t.Fatalf("seed %d: the peak in hour %d is %d, want %d", seed, into, got, amount)
				}
			}

			timeline.Add(load)
			eachHour(load, func(_, at int64) { sum[at] += load.Pieces[0].Unit[0] })
			highest := slices.Max(sum)
			for limit, want := range map[int64]int{highest: -1, highest - 1: 0} {
				if got := timeline.Above([]int64{limit}, Span{0, Forever}, Once, 0, plenty()); got != want {
					t.Fatalf("seed %d: the sum reaches %d, and Above(%d) is %d", seed, highest, limit, got)
				}
			}

			isBusy := func(k int64) bool { return sum[(load.First.Start+load.Shift(k))/hour] > load.Pieces[0].Unit[0] }
			numbers := Span{0, load.Before(100 * Week)}
			var busy []Span
			for k := range numbers.End {
				if isBusy(k) {
					busy = AppendSpan(busy, Span{k, k + 1})
				}
			}
			if got, _ := timeline.Select(load, numbers, plenty(), isBusy); !slices.Equal(got, busy) {
				t.Fatalf("seed %d: selected %v, want %v", seed, got, busy)
			}
		}
	}
}

func TestARepeatAroundClockChanges(t *testing.T) {
	// The clocks skip from 02:00 to 03:00 on day 2, and go back from 03:00 to 02:00 on day 5.
	zone, err := NewZone([]int64{2*Day + 2*hour, 5*Day + 2*hour}, []int64{0, hour, 0})
	if err != nil {
		t.Fatal(err)
	}
	repeat := zone.Every(Day, 2*hour+hour/2, 0)
	for k, early := range []int64{0, 0, 0, hour, hour, hour, 0} {
		if want := int64(k)*Day - early; repeat.Shift(int64(k)) != want || repeat.Only(Span{2, 9}).Shift(max(int64(k)-2, 0)) != max(want-2*Day, 0) {
			t.Errorf("occurrence %d comes after %d, want %d", k, repeat.Shift(int64(k)), want)
		}
	}
	if gap := repeat.ShortestGap(); gap != 23*hour {
		t.Errorf("the shortest gap is %d", gap)
	}
	want := []Span{{Day, Day + 3*hour}, {Day + 3*hour, 2 * Day}}
	if got := zone.AlikeStarts(Span{0, 3 * Day}, Week, 1<<5); !slices.Equal(got, want) {
		t.Errorf("the starts on a Friday are %v, want %v", got, want)
	}
	for _, bad := range [][2][]int64{{{1}, {0}}, {{1, 2}, {0, hour, 0}}, {nil, {2 * Day}}} {
		if _, err := NewZone(bad[0], bad[1]); err == nil {
			t.Errorf("%v is taken for a zone", bad)
		}
	}
}
