package placement

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/fixed"
)

// A reserving works out the step of a stateful task.
//
// It fits the task to its own reservation and the unreserved resources together. A
// fit takes from the reservation first, so whatever it takes beyond that is to be
// reserved, and whatever it leaves of it is to be unreserved. That one rule makes a
// reservation, finds it again, grows it and shrinks it.
type reserving struct {
	claim       Claim
	owner       string
	reservation *pb.Resource_ReservationInfo
	// offer is what the fits so far have left.
	offer sdk.Offer
	// fresh is the unreserved resources that they have taken.
	fresh sdk.Resources
	// volumes has the task's volumes, in the order of its Volumes.
	volumes          []sdk.Resource
	creates, resizes []*operation
	keepsSizes       bool
}

// obstacleStatic is for what a stateful task cannot take, since it could not label it as its own.
const obstacleStatic sdk.Obstacle = "reserved already, which a stateful task cannot claim"

func (f *fitter) fitStateful(next step) (step, error) {
	if len(next.task.avoid.ports) > 0 {
		if elsewhere, err := f.fitStatefulWithout(next, next.task.avoid); err == nil {
			return elsewhere, nil
		}
	}
	fitted, err := f.fitStatefulWithout(next, avoidance{})
	var short *sdk.FitError
	if !errors.As(err, &short) {
		return fitted, err
	}
	reserved := next.before.offer.Resources().Reserved().Quantities()
	for i := range short.Shortfalls {
		shortfall := &short.Shortfalls[i]
		if amount := reserved.Get(shortfall.Need.Name); amount > 0 {
			obstacles := map[sdk.Obstacle]float64{obstacleStatic: amount}
			maps.Copy(obstacles, shortfall.OutOfReach)
			shortfall.OutOfReach = obstacles
		}
	}
	return fitted, err
}

// fitStatefulWithout fits a task so that it has none of the ports that are avoided.
func (f *fitter) fitStatefulWithout(next step, avoid avoidance) (step, error) {
	task := next.task
	r := &reserving{owner: f.options.Owner, keepsSizes: task.keepsSizes}
	var own sdk.Resources
	switch {
	case task.reservation == nil:
		r.claim = f.newClaim(task, next.pool)
	case task.reservation.resizing:
		return next, refusal{cause: CauseResizing}
	default:
		r.claim, own = task.reservation.claim, task.reservation.resources
	}
	r.reservation = sdk.DynamicReservation(r.claim.Role, f.options.Principal, r.claim.labels(r.owner)...)
	for resource := range own.All() {
		// An addition has to match what is there, even if the principal has changed.
		r.reservation = resource.Reservations()[len(resource.Reservations())-1]
	}
	free := next.before.offer.Resources()
	volumes := own.PersistentVolumes()
	usable := own.Sub(volumes).Add(free.Unreserved())
	avoided := avoid.portsIn(usable)
	r.offer = next.before.offer.WithResources(usable.Sub(avoided))

	if err := r.fitVolumes(task.Volumes, volumes); err != nil {
		return next, err
	}
	left, err := f.fitMembers(&next, r.offer)
	if err != nil {
		return next, err
	}
	if err := r.reserveMembers(&next); err != nil {
		return next, err
	}
	reserved, err := r.fresh.PushReservation(r.reservation)
	if err != nil {
		return next, err
	}

	detail := next.detail
	surplus := left.Resources().Add(avoided).Reserved()
	detail.conversions = slices.Concat(forEachProvider(sdk.UnreserveOp, surplus), forEachProvider(sdk.ReserveOp, reserved), r.creates, r.resizes)
	detail.resizes = len(r.resizes) > 0
	if task.reservation == nil || len(r.creates) > 0 {
		detail.claim = &r.claim
	}
	next.after.offer = next.before.offer.WithResources(free.Sub(r.fresh))
	return next, nil
}

// newClaim returns a claim whose token is the id of the offer, which a master never repeats.
func (f *fitter) newClaim(task *waitingTask, pool int) Claim {
	offer := f.pools.list[pool].given
	claim := Claim{TaskID: task.ID, Token: cmp.Or(offer.ID(), offer.AgentID()), Role: reservationRole(offer, task.Role), Agent: f.pools.list[pool].agent.Agent}
	for f.reservations.usedTokens[claim.key()] {
		claim.Token += "+"
	}
	return claim
}

// reserve returns resources as they will be once all of them are reserved.
func (r *reserving) reserve(taken sdk.Resources) (sdk.Resources, error) {
	unreserved := taken.Unreserved()
	r.fresh = r.fresh.Add(unreserved)
	reserved, err := unreserved.PushReservation(r.reservation)
	return taken.Reserved().Add(reserved), err
}

// reserveMembers turns what a step has taken into reserved resources, and adds the volumes.
func (r *reserving) reserveMembers(next *step) (err error) {
	detail := next.detail
	if detail.startsExecutor {
		detail.executor.resources, err = r.reserve(detail.executor.resources)
		if err != nil {
			return err
		}
	}
	for i, taken := range detail.members {
		detail.members[i], err = r.reserve(taken)
		if err != nil {
			return err
		}
	}
	for i, volume := range next.task.Volumes {
		member := volume.member(next.task.Task)
		detail.members[member] = detail.members[member].Add(sdk.Of(r.volumes[i]))
	}
	next.taken = sdk.Resources{}
	for _, resources := range detail.members {
		next.taken = next.taken.Add(resources)
	}
	return nil
}

// fitVolumes finds, resizes or makes each volume. One that the task no longer
// lists stays as it is, with its data, until the claim is released.
func (r *reserving) fitVolumes(wanted []Volume, offered sdk.Resources) error {
	byPath := map[string]sdk.Resource{}
	for volume := range offered.All() {
		byPath[volume.ContainerPath()] = volume
	}
	r.volumes = make([]sdk.Resource, len(wanted))
	var missing []int
	for i, volume := range wanted {
		existing, found := byPath[volume.name()]
		switch {
		case found:
			r.volumes[i] = existing
			if err := r.resize(existing, volume); err != nil {
				return err
			}
		case slices.Contains(r.claim.Volumes, volume.name()):
			return refusal{CauseVolume, volume.Path}
		default:
			missing = append(missing, i)
		}
	}
	return r.create(wanted, missing)
}

// takeDisks returns a reserved piece of disk for each need.
func (r *reserving) takeDisks(needs ...sdk.Need) ([]sdk.Resource, error) {
	request, err := sdk.NewRequest(needs...)
	if err != nil {
		return nil, err
	}
	fit, err := r.offer.Fit(request)
	if err != nil {
		return nil, err
	}
	r.offer = fit.Remaining
	var disks []sdk.Resource
	for _, disk := range fit.Disks {
		reserved, err := r.reserve(sdk.Of(disk))
		if err != nil {
			return nil, err
		}
		disks = slices.AppendSeq(disks, reserved.All())
	}
	return disks, nil
}

// create makes the volumes at some positions in wanted.
func (r *reserving) create(wanted []Volume, positions []int) error {
	needs := make([]sdk.Need, len(positions))
	for i, position := range positions {
		needs[i] = wanted[position].need()
	}
	disks, err := r.takeDisks(needs...)
	if err != nil {
		return err
	}
	for i, position := range positions {
		path := wanted[position].name()
		volume, err := disks[i].Edit().Volume(r.claim.volumeID(r.owner, path), path).Build()
		if err != nil {
			return err
		}
		r.volumes[position] = volume
		r.creates = append(r.creates, sdk.CreateOp(volume))
		r.claim.Volumes = withPaths(r.claim.Volumes, path)
	}
	return nil
}

func hasFixedSize(volume sdk.Resource) bool {
	return volume.Disk().GetSource().GetType() == pb.Resource_DiskInfo_Source_MOUNT || volume.Proto().GetProviderId() != nil
}

// resize brings an existing volume to the size that is wanted.
func (r *reserving) resize(existing sdk.Resource, wanted Volume) error {
	size, err := sdk.Scalar("disk", wanted.Size).Build()
	if err != nil {
		return err
	}
	change := size.Thousandths() - existing.Thousandths()
	source := existing.Disk().GetSource()
	isFixed := hasFixedSize(existing)
	switch {
	case change == 0 || r.keepsSizes || change < 0 && (isFixed || !wanted.MayShrink):
		return nil
	case isFixed:
		return refusal{CauseFixedVolume, wanted.Path}
	case change < 0:
		r.resizes = append(r.resizes, sdk.ShrinkVolumeOp(existing, fixed.Float(-change)))
		return nil
	}
	addition := sdk.Need{Name: "disk", Amount: fixed.Float(change), Disk: sdk.RootDisk}
	if source != nil {
		addition.Disk, addition.Root = sdk.PathDisk, source.GetPath().GetRoot()
	}
	if _, err := r.takeDisks(addition); err != nil {
		return err
	}
	r.resizes = append(r.resizes, sdk.GrowVolumeOp(existing, addition.Amount))
	return nil
}
