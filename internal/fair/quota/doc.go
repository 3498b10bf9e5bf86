// Package quota keeps the accounts behind an allocator's quota: each role's
// guarantees and limits, what it consumes of them, and the headroom that the
// cluster must keep for guarantees that are not met. It knows amounts only, and
// no protocol.
//
// Quota cuts only plain resources, which are the scalars that are neither
// reserved nor revocable. A role consumes the plain resources that it holds, and
// all that is reserved for it, held or not. It also consumes what the roles below
// it consume.
//
// A [Ledger] is flat or nested. A flat one does as Mesos does: only top-level
// roles have quota, and it governs only those who hold under exactly that role.
// In a nested one any role may have quota, and it governs the whole subtree. For
// each resource name, with G for a role's guarantee, L for its limit and C for
// what it consumes:
//
//	below = the sum of the children's need
//	open  = max(0, G - C - below)
//	need  = below + open
//
// So open is the part of a guarantee that is neither used nor promised to a
// child. A holder is owed the sum of open from its own role up to the top, since
// a grant of up to that much lowers the cluster's need by as much as it takes.
// Anything more must come out of what is spare: under each limit that is
// L - C - need, and in the cluster it is what is free less the cluster's need.
package quota
