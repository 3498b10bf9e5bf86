package planner

// Suggest returns r's deadline if Submit would admit r, and else a later one at
// which it would. A millisecond less than that one would be refused.
func (p *Planner) Suggest(user string, r Request, now int64) (int64, error) {
	// end returns when the work would end under a deadline, if it fits.
	end := func(deadline int64) (end int64, fits bool) {
		r.Deadline = deadline
		runs, refusal := p.place(user, &r, now, false)
		end = -MaxTime
		for _, run := range runs {
			end = max(end, run.Start+run.Waves*p.config.round(r.Stages[run.Stage].Duration))
		}
		return end, refusal == nil
	}
	lo, hi := Clamp(r.Deadline), r.latestDeadline()
	if _, fits := end(r.Deadline); fits {
		return r.Deadline, nil
	}
	guess, fits := end(hi)
	if !fits {
		_, refusal := p.place(user, &r, now, true)
		return 0, refusal
	}
	// lo is refused and hi fits. The answer is most often where the work ends.
	for guesses := 8; hi-lo > 1; guesses-- {
		try := min(guess, hi-1)
		if guesses <= 0 || try <= lo {
			try = lo + (hi-lo)/2
		}
		if ends, fits := end(try); fits {
			hi, guess = try, ends
		} else {
			lo = try
		}
	}
	return hi, nil
}

// latestDeadline returns the latest that r's recurrence allows, or r's own.
func (r *Request) latestDeadline() int64 {
	latest := int64(MaxTime)
	if r.Period > 0 {
		latest = min(latest, Clamp(r.Arrival)+min(r.Period, MaxLength))
	}
	if r.Until != 0 {
		latest = min(latest, r.Until)
	}
	return max(latest, r.Deadline)
}
