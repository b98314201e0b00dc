// Package snapshot keeps the states of a transform's shards in a folder:
//
//	lock                           held by the running job
//	shard-0/epoch                  the last epoch started
//	shard-0/0000000003-0000000012.snapshot
//
// A state is first staged, and counts only once it is committed.
package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// A file is the magic line, the format version and the CRC-32 of the state as
// big-endian 32-bit numbers, and the state.
const (
	magic         = "driftfront snapshot\n"
	formatVersion = 1
	headerBytes   = len(magic) + 8

	committed = ".snapshot"
	staged    = ".staged"
	// keep leaves older snapshots to fall back on.
	keep = 3
)

// Lock claims the folder, and makes it if need be. The claim ends with the
// process, however that ends.
func Lock(folder string) (io.Closer, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	ok, err := lock.TryLock()
	if err == nil && !ok {
		err = fmt.Errorf("another running job keeps its snapshots in %s", folder)
	}
	return lock, err
}

// Shard is the folder of one shard's snapshots.
type Shard string

// Of returns the folder of a shard.
func Of(folder string, shard int) Shard {
	return Shard(filepath.Join(folder, "shard-"+strconv.Itoa(shard)))
}

func (s Shard) path(name string) string { return filepath.Join(string(s), name) }

// list returns the names that have the extension, oldest first, without it.
func (s Shard) list(extension string) ([]string, error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, e := range entries {
		name, ok := strings.CutSuffix(e.Name(), extension)
		if _, valid := epochOf(name); ok && valid {
			names = append(names, name)
		}
	}
	return names, err
}

func epochOf(name string) (epoch int64, ok bool) {
	var number int64
	_, err := fmt.Sscanf(name, "%d-%d", &epoch, &number)
	return epoch, err == nil
}

// NextEpoch returns a number higher than any that it has returned before.
func (s Shard) NextEpoch() (int64, error) {
	if err := os.MkdirAll(string(s), 0o755); err != nil {
		return 0, err
	}
	// If the file is missing or damaged, the snapshots' names still give a floor.
	text, _ := os.ReadFile(s.path("epoch"))
	last, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	names, err := s.list(committed)
	if err != nil {
		return 0, err
	}
	for _, name := range names {
		epoch, _ := epochOf(name)
		last = max(last, epoch)
	}
	if err := writeSynced(s.path("epoch"+staged), fmt.Appendln(nil, last+1)); err != nil {
		return 0, err
	}
	return last + 1, s.rename("epoch"+staged, "epoch")
}

// Stage writes a state, and returns the name to commit it by.
func (s Shard) Stage(epoch, number int64, state []byte) (string, error) {
	header := binary.BigEndian.AppendUint32([]byte(magic), formatVersion)
	header = binary.BigEndian.AppendUint32(header, crc32.ChecksumIEEE(state))
	name := fmt.Sprintf("%010d-%010d", epoch, number)
	return name, writeSynced(s.path(name+staged), header, state)
}

// Commit makes a staged state the latest snapshot, and removes what that
// supersedes. To commit a state again, or after a later one, does nothing.
func (s Shard) Commit(name string) error {
	if err := s.rename(name+staged, name+committed); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	var errs []error
	for extension, spare := range map[string]int{staged: 0, committed: keep - 1} {
		names, err := s.list(extension)
		older, _ := slices.BinarySearch(names, name)
		for _, old := range names[:max(0, older-spare)] {
			errs = append(errs, os.Remove(s.path(old+extension)))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Committed reports whether a state has been committed, and is still kept.
func (s Shard) Committed(name string) bool {
	_, err := os.Stat(s.path(name + committed))
	return err == nil
}

// Latest returns the newest state that is whole, or nil if there has never been
// one. It reports the damaged ones that it passes over.
func (s Shard) Latest(warnf func(format string, args ...any)) ([]byte, error) {
	names, err := s.list(committed)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	for _, name := range slices.Backward(names) {
		path := s.path(name + committed)
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if len(data) >= headerBytes && bytes.HasPrefix(data, []byte(magic)) {
			version, sum := binary.BigEndian.Uint32(data[len(magic):]), binary.BigEndian.Uint32(data[len(magic)+4:])
			if version > formatVersion {
				return nil, fmt.Errorf("%s has format %d, which needs a newer driftfront", path, version)
			}
			if sum == crc32.ChecksumIEEE(data[headerBytes:]) {
				return data[headerBytes:], nil
			}
		}
		warnf("%s is damaged; trying the snapshot before it", path)
	}
	return nil, fmt.Errorf("every snapshot in %s is damaged: name a new folder to start afresh", s)
}

func writeSynced(path string, parts ...[]byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := f.Write(part); err != nil {
			return errors.Join(err, f.Close())
		}
	}
	return errors.Join(f.Sync(), f.Close())
}

// rename is atomic, and lasts once the folder is synced.
func (s Shard) rename(from, to string) error {
	if err := os.Rename(s.path(from), s.path(to)); err != nil {
		return err
	}
	dir, err := os.Open(string(s))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
