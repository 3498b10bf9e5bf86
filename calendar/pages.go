package calendar

import (
	"bytes"
	"fmt"
)

// The layout of bbolt's pages. Each starts with its number, its kind, a count of
// elements, and how many more pages it runs over.
const (
	pageHeaderSize   = 16
	elementSize      = 16
	bucketHeaderSize = 16

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
)

// maxDepth is far more levels than the tree of any calendar has.
const maxDepth = 64

// pages is the content of a database, to be checked before bbolt reads it. bbolt
// trusts its pages: one that leads to itself exhausts memory, and a wrong list of
// free pages has it write over bookings. Its own check fails in the same ways.
type pages struct {
	data []byte
	size int
	// claimed says which pages have been found in the tree or in the list of free ones.
	claimed []bool
}

// A page is one with all that it runs over, from its header on.
type page []byte

func (p page) kind() uint16 { return byteOrder.Uint16(p[8:]) }
func (p page) count() int   { return int(byteOrder.Uint16(p[10:])) }

func damaged(number uint64, fault string) error {
	return fmt.Errorf("%w: page %d %s", ErrDamaged, number, fault)
}

// check makes sure that the pages form a sorted tree, and that none of it is listed as free.
func (p *pages) check() error {
	p.claimed = make([]bool, len(p.data)/p.size)
	used, _ := p.metas()
	if err := p.checkTree(used.rootPage(), keyRange{}, 0); err != nil {
		return err
	}
	return p.checkFreelist(used.freelistPage())
}

func (p *pages) claim(number uint64) error {
	switch {
	case number < 2 || number >= uint64(len(p.claimed)):
		return damaged(number, "is referred to, and there is no such page")
	case p.claimed[number]:
		return damaged(number, "is referred to twice")
	}
	p.claimed[number] = true
	return nil
}

// take claims a page and those that it runs over, and returns them.
func (p *pages) take(number uint64) (page, error) {
	if err := p.claim(number); err != nil {
		return nil, err
	}
	content := p.data[int(number)*p.size:]
	if byteOrder.Uint64(content) != number {
		return nil, damaged(number, "has the content of another")
	}
	more := uint64(byteOrder.Uint32(content[12:]))
	for i := range more {
		if err := p.claim(number + 1 + i); err != nil {
			return nil, err
		}
	}
	return content[:int(1+more)*p.size], nil
}

// A keyRange is the keys from first to just before limit. A nil limit is none.
type keyRange struct{ first, limit []byte }

func (r keyRange) has(key []byte) bool {
	return bytes.Compare(key, r.first) >= 0 && (r.limit == nil || bytes.Compare(key, r.limit) < 0)
}

func (p *pages) checkTree(number uint64, keys keyRange, depth int) error {
	content, err := p.take(number)
	if err != nil {
		return err
	}
	elements, isSound := content.elements(keys)
	if !isSound || depth > maxDepth {
		return damaged(number, "makes no sense")
	}
	for i, element := range elements {
		switch {
		case content.kind() == branchPage:
			below := keyRange{element.key, keys.limit}
			if i+1 < len(elements) {
				below.limit = elements[i+1].key
			}
			err = p.checkTree(element.child, below, depth+1)
		case element.isBucket:
			err = p.checkBucket(number, element.value, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkBucket checks a bucket that the numbered page holds. A small one has its only page within it.
func (p *pages) checkBucket(number uint64, bucket []byte, depth int) error {
	if len(bucket) < bucketHeaderSize {
		return damaged(number, "has a bucket that is cut short")
	}
	if root := byteOrder.Uint64(bucket); root != 0 {
		return p.checkTree(root, keyRange{}, depth+1)
	}
	inline := page(bucket[bucketHeaderSize:])
	if _, isSound := inline.elements(keyRange{}); !isSound || inline.kind() != leafPage {
		return damaged(number, "has a bucket that makes no sense")
	}
	return nil
}

// An element is a key with the number of a child page or, in a leaf, with a value.
type element struct {
	key, value []byte
	child      uint64
	isBucket   bool
}

// elements returns those of a branch or a leaf, and whether they all lie within it
// and have rising keys of the given range.
func (p page) elements(keys keyRange) (elements []element, isSound bool) {
	if len(p) < pageHeaderSize || len(p) < pageHeaderSize+p.count()*elementSize {
		return nil, false
	}
	isLeaf, isBranch := p.kind() == leafPage, p.kind() == branchPage && p.count() > 0
	if !isLeaf && !isBranch {
		return nil, false
	}
	elements = make([]element, p.count())
	for i := range elements {
		entry, read := p[pageHeaderSize+i*elementSize:], &elements[i]
		field := func(n int) uint64 { return uint64(byteOrder.Uint32(entry[4*n:])) }
		var position, keySize, valueSize uint64
		if isLeaf {
			position, keySize, valueSize = field(1), field(2), field(3)
			read.isBucket = field(0)&1 == 1
		} else {
			position, keySize = field(0), field(1)
			read.child = byteOrder.Uint64(entry[8:])
		}
		if keySize == 0 || position+keySize+valueSize > uint64(len(entry)) {
			return nil, false
		}
		read.key, read.value = entry[position:][:keySize], entry[position+keySize:][:valueSize]
		if !keys.has(read.key) || i > 0 && bytes.Compare(read.key, elements[i-1].key) <= 0 {
			return nil, false
		}
	}
	return elements, true
}

func (p *pages) checkFreelist(number uint64) error {
	content, err := p.take(number)
	if err != nil {
		return err
	}
	const numberSize, countIsFirstNumber = 8, 0xffff
	numbers, count := content[pageHeaderSize:], uint64(content.count())
	if count == countIsFirstNumber {
		numbers, count = numbers[numberSize:], byteOrder.Uint64(numbers)
	}
	if content.kind() != freelistPage || count > uint64(len(numbers)/numberSize) {
		return damaged(number, "should list the free pages, and does not")
	}
	for i := range count {
		if err := p.claim(byteOrder.Uint64(numbers[i*numberSize:])); err != nil {
			return err
		}
	}
	return nil
}
