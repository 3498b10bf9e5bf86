package calendar

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
)

// bbolt's pages 0 and 1 each describe one state of the database, and a commit
// replaces the older. If the newer is not valid, bbolt goes by the older without a
// word. That is right after a crash in the middle of a commit, but if the newer was
// damaged later it loses a change that was acknowledged.

// A meta is the content of one of those pages, after the page's header.
type meta [64]byte

var byteOrder = binary.NativeEndian

func (m *meta) rootPage() uint64     { return byteOrder.Uint64(m[16:]) }
func (m *meta) freelistPage() uint64 { return byteOrder.Uint64(m[32:]) }
func (m *meta) transaction() uint64  { return byteOrder.Uint64(m[48:]) }

func (m *meta) isValid() bool {
	sum := fnv.New64a()
	sum.Write(m[:56])
	return sum.Sum64() == byteOrder.Uint64(m[56:])
}

// withoutFlippedBit returns the valid meta from which m differs in one bit, and whether there is one.
func (m *meta) withoutFlippedBit() (meta, bool) {
	for bit := range 8 * len(m) {
		mended := *m
		mended[bit/8] ^= 1 << (bit % 8)
		if mended.isValid() {
			return mended, true
		}
	}
	return meta{}, false
}

// metaOffset returns where in the file the meta of a transaction lies.
func (db *database) metaOffset(transaction int) int64 {
	return int64(transaction%2*db.Info().PageSize + pageHeaderSize)
}

// mirrorMeta copies the meta of a transaction that has just been committed over the
// older one, so that either stands in for the other. The next commit replaces the
// copy, so a crash then, or now, still leaves one whole.
func (db *database) mirrorMeta(transaction int) {
	var newer meta
	if _, err := db.file.ReadAt(newer[:], db.metaOffset(transaction)); err == nil {
		// The change is on disk already, so it stands even if the copy fails.
		_, _ = db.file.WriteAt(newer[:], db.metaOffset(transaction+1))
	}
}

// metas returns the meta by which bbolt goes, and the other one.
func (p *pages) metas() (used, other *meta) {
	used, other = (*meta)(p.data[pageHeaderSize:]), (*meta)(p.data[p.size+pageHeaderSize:])
	if !used.isValid() || other.isValid() && other.transaction() > used.transaction() {
		return other, used
	}
	return used, other
}

// checkNothingIsNewer is for the first format, in which a meta has no copy. A write
// that was torn differs from a whole one in many bits, and is no damage.
func (p *pages) checkNothingIsNewer() error {
	used, other := p.metas()
	if other.isValid() {
		return nil
	}
	if mended, isFlipped := other.withoutFlippedBit(); isFlipped && mended.transaction() > used.transaction() {
		return fmt.Errorf("%w: the page that describes its last change does not match its checksum", ErrDamaged)
	}
	return nil
}
