package placement

// A step of work is one look at one pool for one shape.
const (
	// One search may take stepsForAGang or stepsForALevel. Once all the searches of a
	// call have taken stepsForAllSearches, each further gang or level gets leastSearchSteps.
	stepsForAGang       = 2_000_000
	stepsForALevel      = 200_000
	stepsForAllSearches = 8_000_000
	leastSearchSteps    = 20_000
	// A fit of more than amounts is as much work as stepsForAFit.
	stepsForAFit = 32

	// The racks that turn out not to hold a gang or an app may take stepsForAllTries, and
	// stepsForTriesPerItem for each pool and task. After that each gets leastTrySteps.
	stepsForAllTries     = 100_000
	stepsForTriesPerItem = 64
	leastTrySteps        = 4_000
)

// A budget bounds the work that is spent on what may be in vain, so that it grows no
// faster than the problem. All users share a large part, and each has a small one.
type budget struct {
	shared int
	// own is what the present user has left of least.
	own, least int
}

// renew turns to the next user.
func (b *budget) renew() { b.own = b.least }

// available returns how many steps the present user may take, up to most.
func (b *budget) available(most int) int { return min(max(b.shared, b.own), most) }

func (b *budget) isSpent() bool { return b.shared == 0 && b.own == 0 }

func (b *budget) spend(steps int) {
	b.shared = max(b.shared-steps, 0)
	b.own = max(b.own-steps, 0)
}
