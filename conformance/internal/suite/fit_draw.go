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
		builder := sdk.Scalar(name, float64(size))
		switch place := i * 3 % 7; name {
		case "ports":
			builder = sdk.Ranges(name, sdk.Span{Begin: uint64(2 * place), End: uint64(2*place + min(size, 2) - 1)})
		case "zones":
			builder = sdk.Set(name, []string{strconv.Itoa(2 * place), strconv.Itoa(2*place + 1)}[:min(size, 2)]...)
		}
		for _, reserved := range fitOneOf(t, "stack", nil, []string{"a"}, []string{"a", "a/b"}, nil, []string{"a"}, []string{"ab"}) {
			builder = builder.Reserve(reserved, "ops", sdk.Label("id", fitOneOf(t, "label", "x", "y")))
		}
		if name == "disk" {
			builder = fitDrawDisk(t, builder)
		} else if rapid.IntRange(0, 5).Draw(t, "revocable") == 5 {
			builder = builder.Revocable()
		}
		if role != "" {
			builder = builder.Allocate(role)
		}
		list = append(list, builder.MustBuild())
	}
	return ok(sdk.NewOffer(sdk.Of(list...)))(t)
}

func fitDrawDisk(t *rapid.T, builder sdk.Builder) sdk.Builder {
	root, fast := fitOneOf(t, "root", "/a", "/b", "/c"), "fast"
	switch fitOneOf(t, "disk", "root", "path", "mount", "root", "path", "fast mount", "fast pool", "volume", "shared") {
	case "path":
		return builder.Path(root)
	case "mount":
		return builder.Mount(root)
	case "fast mount":
		return builder.Source(&pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_MOUNT.Enum(), Profile: &fast})
	case "fast pool":
		return builder.Source(&pb.Resource_DiskInfo_Source{Type: pb.Resource_DiskInfo_Source_RAW.Enum(), Profile: &fast})
	case "volume":
		return builder.Volume("v1", "data")
	case "shared":
		return builder.Volume("v2", "data").Shared()
	}
	return builder
}

// fitDrawRequest draws needs for one name, mostly after what offer has.
func fitDrawRequest(t *rapid.T, name string, offer sdk.Offer, revocable bool) sdk.Request {
	var needs []sdk.Need
	volumes := map[string]bool{}
	for range rapid.IntRange(1, 4).Draw(t, "needs") {
		like := fitOneOf(t, "like", fitSupplies(offer.Resources())...)
		need := sdk.Need{Name: name, Amount: float64(rapid.IntRange(1, like.Size+1).Draw(t, "amount")), Revocable: revocable}
		need.Role = fitOneOf(t, "role", "", "", like.Role)
		member, _ := strconv.ParseUint(like.Member, 10, 64)
		switch narrow := rapid.IntRange(0, 3).Draw(t, "narrow"); {
		case like.Volume != "" && !volumes[like.Volume]:
			need.Volume = like.Volume
			need.Amount--
			volumes[like.Volume] = true
		case name == "disk" && (narrow > 0 || like.Disk != "ROOT"):
			need.Disk = sdk.DiskType(like.Disk)
			if narrow == 3 {
				need.Root, need.Profile = like.Root, like.Profile
			} else if narrow == 2 && like.Profile != "" {
				need.Disk, need.Profile = "", like.Profile
			}
		case name == "ports" && narrow > 1:
			need.Amount, need.Spans = 0, []sdk.Span{{Begin: member, End: member + uint64(narrow) - 2}}
		case name == "zones" && narrow > 1:
			need.Amount, need.Items = 0, []string{like.Member, strconv.FormatUint(member+uint64(narrow)-2, 10)}
		}
		needs = append(needs, need)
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

func fitSupplies(resources sdk.Resources) []brute.Supply {
	var list []brute.Supply
	for one := range resources.All() {
		source := one.Disk().GetSource()
		supply := brute.Supply{
			Name: one.Name(), Size: int(one.Amount()), Role: one.ReservationRole(), Revocable: one.IsRevocable(),
			Disk: "ROOT", Root: source.GetPath().GetRoot() + source.GetMount().GetRoot(), Profile: source.GetProfile(),
			Volume: one.Disk().GetPersistence().GetId(), Whole: !one.IsDivisible(), Shared: one.IsShared(),
		}
		if source != nil {
			supply.Disk = source.GetType().String()
		}
		if one.Type() == pb.Value_SCALAR {
			list = append(list, supply)
		}
		for _, member := range fitMembers(one.Spans(), one.Items()) {
			supply.Member, supply.Size = member, 1
			list = append(list, supply)
		}
	}
	return list
}

func fitIsOneDisk(n sdk.Need) bool { return n.Disk != "" || n.Profile != "" || n.Volume != "" }

func fitDemands(needs ...sdk.Need) []brute.Demand {
	var list []brute.Demand
	for _, need := range needs {
		demand := brute.Demand{
			Name: need.Name, Size: 1, Role: need.Role, Revocable: need.Revocable,
			Disk: string(need.Disk), Root: need.Root, Profile: need.Profile, Volume: need.Volume,
		}
		if fitIsOneDisk(need) {
			demand.Size = int(need.Amount)
			list = append(list, demand)
			continue
		}
		for range int(need.Amount) {
			list = append(list, demand)
		}
		for _, member := range fitMembers(need.Spans, need.Items) {
			demand.Member = member
			list = append(list, demand)
		}
	}
	return list
}
