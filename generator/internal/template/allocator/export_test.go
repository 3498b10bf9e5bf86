package allocator

// DisableShortcuts makes each cycle try every subscription on every agent.
func (a *Allocator) DisableShortcuts() { a.withoutShortcuts = true }
