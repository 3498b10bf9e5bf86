package planner

// Suggest returns the request's deadline if Submit would admit it, and else a
// later one at which it would. A millisecond less than that one would be refused.
func (p *Planner) Suggest(user string, request Request, now int64) (int64, error) {
	// endBy returns when the work would end under a deadline, if it fits.
	endBy := func(deadline int64) (end int64, fits bool) {
		request.Deadline = deadline
		runs, refusal := p.place(user, &request, now, wants{})
		return p.config.span(&request, runs).End, refusal == nil
	}
	asked, latest := request.Deadline, request.latestDeadline()
	if _, fits := endBy(asked); fits {
		return asked, nil
	}
	guess, fits := endBy(latest)
	if !fits {
		_, refusal := p.place(user, &request, now, wants{reason: true})
		return 0, refusal
	}
	// The answer is most often where the work ends, so that is tried before halving.
	refused, admitted := Clamp(asked), latest
	for guesses := 8; admitted-refused > 1; guesses-- {
		deadline := min(guess, admitted-1)
		if guesses <= 0 || deadline <= refused {
			deadline = refused + (admitted-refused)/2
		}
		if end, fits := endBy(deadline); fits {
			admitted, guess = deadline, end
		} else {
			refused = deadline
		}
	}
	return admitted, nil
}

// latestDeadline returns the latest that the recurrence allows, or r's own.
func (r *Request) latestDeadline() int64 {
	if r.LacksDeadline() {
		return r.Deadline
	}
	latest := int64(MaxTime)
	if r.Period > 0 && !r.Earliest {
		latest = min(latest, Clamp(r.Arrival)+min(r.Period, MaxLength))
	}
	if r.Until != 0 {
		latest = min(latest, r.Until)
	}
	return max(latest, r.Deadline)
}
