package planner

// Suggest returns r's deadline if Submit would admit r, and else a later one at
// which it would. A millisecond less than that one would be refused.
func (p *Planner) Suggest(user string, r Request, now int64) (int64, error) {
	fits := func(deadline int64) bool {
		r.Deadline = deadline
		_, refusal := p.place(user, &r, now, false)
		return refusal == nil
	}
	lo, latest := r.Deadline, int64(MaxTime)
	if fits(lo) {
		return lo, nil
	}
	if r.Period > 0 {
		latest = min(latest, Clamp(r.Arrival)+min(r.Period, MaxLength))
	}
	if r.Until != 0 {
		latest = min(latest, r.Until)
	}
	latest = max(latest, lo)
	lo = max(Clamp(lo), Clamp(r.Arrival), now)
	// Nearer deadlines go first: they are cheaper to search, and a far one can
	// use up the budget where a near one would not.
	hi := lo
	for ahead := p.config.Step; ; lo, ahead = hi, ahead*4 {
		if hi = min(lo+ahead, latest); fits(hi) {
			break
		}
		if hi == latest {
			_, refusal := p.place(user, &r, now, true)
			return 0, refusal
		}
	}
	for hi-lo > 1 {
		if mid := lo + (hi-lo)/2; fits(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi, nil
}
