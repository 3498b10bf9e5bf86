package suite

// Small offers and requests in whole numbers, and their form for the oracle.

import (
	"fmt"
	"strconv"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/brute"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

func fitOneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// fitDrawOffer draws an offer of one name, so that needs contend. No member is there twice.
func fitDrawOffer(t *rapid.T, name string) sdk.Offer {
	role := fitOneOf(t, "role", "", "a/b", "a")
	var list []sdk.Resource
	for i := range rapid.IntRange(2, 7).Draw(t, "entries") {
		size := rapid.IntRange(1, 6).Draw(t, "size")
		b := sdk.Scalar(name, float64(size))
		switch place := i * 3 % 7; name {
		case "ports":
			b = sdk.Ranges(name, sdk.Span{Begin: uint64(2 * place), End: uint64(2*place + min(size, 2) - 1)})
		case "zones":
			b = sdk.Set(name, []string{strconv.Itoa(2 * place), strconv.Itoa(2*place + 1)}[:min(size, 2)]...)
		}
		for _, r := range fitOneOf(t, "stack", nil, []string{"a"}, []string{"a", "a/b"}, nil, []string{"a"}, []string{"ab"}) {
			b = b.Reserve(r, "ops", sdk.Label("id", fitOneOf(t, "label", "x", "y")))
		}
		if name == "disk" {
			b = fitDrawDisk(t, b)
		} else if rapid.IntRange(0, 5).Draw(t, "revocable") == 5 {
			b = b.Revocable()
		}
		if role != "" {
			b = b.Allocate(role)
		}
		list = append(list, b.MustBuild())
	}
	return ok(sdk.NewOffer(sdk.Of(list...)))(t)
}

func fitDrawDisk(t *rapid.T, b sdk.Builder) sdk.Builder {
	root, fast := fitOneOf(t, "root", "/a", "/b", "/c"), "fast"
	switch fitOneOf(t, "disk", "root", "path", "mount", "root", "path", "fast mount", "fast pool", "volume", "shared") {
	case "path":
		return b.Path(root)
	case "mount":
		return b.Mount(root)
	case "fast mount":
		return b.Source(&pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_MOUNT.Enum(), Profile: &fast})
	case "fast pool":
		return b.Source(&pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_RAW.Enum(), Profile: &fast})
	case "volume":
		return b.Volume("v1", "data")
	case "shared":
		return b.Volume("v2", "data").Shared()
	}
	return b
}

// fitDrawRequest draws needs for one name, mostly after what offer has.
func fitDrawRequest(t *rapid.T, name string, offer sdk.Offer, revocable bool) sdk.Request {
	var needs []sdk.Need
	volumes := map[string]bool{}
	for range rapid.IntRange(1, 4).Draw(t, "needs") {
		like := fitOneOf(t, "like", fitSupplies(offer.Resources())...)
		n := sdk.Need{Name: name, Amount: float64(rapid.IntRange(1, like.Size+1).Draw(t, "amount")), Revocable: revocable}
		n.Role = fitOneOf(t, "role", "", "", like.Role)
		member, _ := strconv.ParseUint(like.Member, 10, 64)
		switch narrow := rapid.IntRange(0, 3).Draw(t, "narrow"); {
		case like.Volume != "" && !volumes[like.Volume]:
			n.Volume, n.Amount, volumes[like.Volume] = like.Volume, n.Amount-1, true
		case name == "disk" && (narrow > 0 || like.Disk != "ROOT"):
			if n.Disk = sdk.DiskType(like.Disk); narrow == 3 {
				n.Root, n.Profile = like.Root, like.Profile
			} else if narrow == 2 && like.Profile != "" {
				n.Disk, n.Profile = "", like.Profile
			}
		case name == "ports" && narrow > 1:
			n.Amount, n.Spans = 0, []sdk.Span{{Begin: member, End: member + uint64(narrow) - 2}}
		case name == "zones" && narrow > 1:
			n.Amount, n.Items = 0, []string{like.Member, strconv.FormatUint(member+uint64(narrow)-2, 10)}
		}
		needs = append(needs, n)
	}
	return ok(sdk.NewRequest(needs...))(t)
}

// fitDrawCase draws an offer, and a way to draw requests that may go together.
func fitDrawCase(t *rapid.T) (sdk.Offer, func() sdk.Request) {
	name := fitOneOf(t, "name", "disk", "ports", "cpus", "disk", "zones", "disk")
	offer := fitDrawOffer(t, name)
	revocable := !offer.Resources().Revocable().IsEmpty() && rapid.IntRange(0, 3).Draw(t, "ask revocable") == 3
	return offer, func() sdk.Request { return fitDrawRequest(t, name, offer, revocable) }
}

func fitMembers(spans []sdk.Span, items []string) []string {
	for _, s := range spans {
		for n := s.Begin; n <= s.End; n++ {
			items = append(items, fmt.Sprint(n))
		}
	}
	return items
}

func fitSupplies(r sdk.Resources) []brute.Supply {
	var list []brute.Supply
	for one := range r.All() {
		source := one.Disk().GetSource()
		s := brute.Supply{
			Name: one.Name(), Size: int(one.Amount()), Role: one.ReservationRole(), Revocable: one.IsRevocable(),
			Disk: "ROOT", Root: source.GetPath().GetRoot() + source.GetMount().GetRoot(), Profile: source.GetProfile(),
			Volume: one.Disk().GetPersistence().GetId(), Whole: !one.IsDivisible(), Shared: one.IsShared(),
		}
		if source != nil {
			s.Disk = source.GetType().String()
		}
		if one.Type() == pb.Value_SCALAR {
			list = append(list, s)
		}
		for _, s.Member = range fitMembers(one.Spans(), one.Items()) {
			s.Size = 1
			list = append(list, s)
		}
	}
	return list
}

func fitIsOneDisk(n sdk.Need) bool { return n.Disk != "" || n.Profile != "" || n.Volume != "" }

func fitDemands(needs ...sdk.Need) []brute.Demand {
	var list []brute.Demand
	for _, n := range needs {
		d := brute.Demand{Name: n.Name, Size: 1, Role: n.Role, Revocable: n.Revocable, Disk: string(n.Disk), Root: n.Root, Profile: n.Profile, Volume: n.Volume}
		if fitIsOneDisk(n) {
			d.Size = int(n.Amount)
			list = append(list, d)
			continue
		}
		for range int(n.Amount) {
			list = append(list, d)
		}
		for _, d.Member = range fitMembers(n.Spans, n.Items) {
			list = append(list, d)
		}
	}
	return list
}
