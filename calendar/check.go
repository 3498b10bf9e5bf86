package calendar

import (
	"fmt"
	"io/fs"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
)

// check makes sure that the file is a calendar of a known format, and that bbolt
// can safely read and change it. The records have checksums of their own.
func (db *database) check(tx *bolt.Tx) error {
	info, err := db.file.Stat()
	if err != nil {
		return err
	}
	content := pages{size: db.Info().PageSize}
	if info.Size() < tx.Size() || tx.Size() < 2*int64(content.size) || content.size < pageHeaderSize+len(meta{}) {
		return fmt.Errorf("%w: it is cut short, at %d of %d bytes", ErrDamaged, info.Size(), tx.Size())
	}
	content.data = make([]byte, tx.Size())
	if _, err := db.file.ReadAt(content.data, 0); err != nil {
		return err
	}
	if err := content.check(); err != nil {
		return err
	}
	header, err := readHeader(tx)
	if err == nil && header.format == firstFormat {
		return content.checkNothingIsNewer()
	}
	return err
}

// A check reads the whole file, so one of more than cheapToCheck bytes is checked
// only every checkInterval, unless someone else writes to it.
const (
	cheapToCheck  = 1 << 20
	checkInterval = time.Second
)

// A lastCheck says when a file was last found sound, and how this process left it.
type lastCheck struct {
	at   time.Time
	left fs.FileInfo
}

// holdsFor reports whether the file at path can do without another check.
func (c lastCheck) holdsFor(path string) bool {
	if c.left == nil || c.left.Size() <= cheapToCheck || time.Since(c.at) > checkInterval {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, c.left) && info.Size() == c.left.Size() && info.ModTime().Equal(c.left.ModTime())
}
