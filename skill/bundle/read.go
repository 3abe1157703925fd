package bundle

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"clawhub.example/clawhub/internal/fileio"
)

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK"

	// maxZipDirectory bounds a zip's list of entries, which archive/zip holds in memory.
	maxZipDirectory = 3 << 20
	// maxGzipMembers is ample for tools that compress in blocks, such as bgzip.
	maxGzipMembers = 4096
)

// FromArchive normalises a tar.gz or a zip, told apart by content. It succeeds
// only after reading r to its end, so r may verify the stream. An error from r
// is returned wrapped, and is never mistaken for a damaged archive.
func FromArchive(r io.Reader) (*Bundle, error) {
	return readArchive(new(Builder), r)
}

// ReadStored reads a tar.gz or zip that was written from a [Bundle]. It is
// [FromArchive] with every check and limit but no normalising, so a stored
// version keeps its digest. Hidden files are refused rather than left out.
func ReadStored(r io.Reader) (*Bundle, error) {
	return readArchive(&Builder{stored: true}, r)
}

func readArchive(b *Builder, r io.Reader) (*Bundle, error) {
	defer b.Close()
	source := &cappedReader{r: r, left: MaxArchiveBytes,
		excess: tooLarge("", "the archive is larger than "+mebibytes(MaxArchiveBytes), fixLeaveOut)}
	buffered := bufio.NewReader(source)
	var err error
	switch magic, _ := buffered.Peek(2); string(magic) {
	case gzipMagic:
		err = b.addTarGz(buffered)
	case zipMagic:
		err = b.addZip(buffered)
	default:
		err = invalid("", "this is neither a tar.gz nor a zip archive", "check where it came from, or pack it again")
	}
	if source.failure != nil {
		return nil, fmt.Errorf("read the archive: %w", source.failure)
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return nil, refusal
	}
	if err != nil {
		return nil, err
	}
	return b.Finish()
}

// damaged turns a decoder's complaint into a refusal.
func damaged(path string, err error) error {
	if _, refused := errors.AsType[*Error](err); refused {
		return err
	}
	const fix = "fetch or pack it again"
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return invalid(path, "the archive is cut short", fix)
	}
	return invalid(path, fmt.Sprintf("the archive is damaged (%s)", printable(err.Error())), fix)
}

// An inflater's window and tables are larger than most skills.
var inflaters = sync.Pool{New: func() any { return new(gzip.Reader) }}

func (b *Builder) addTarGz(r *bufio.Reader) error {
	inflater := inflaters.Get().(*gzip.Reader)
	defer inflaters.Put(inflater)
	defer r.Reset(nil) // or the pool would keep the source alive
	if err := inflater.Reset(r); err != nil {
		return damaged("", err)
	}
	inflated := &cappedReader{r: &gzipMembers{source: r, inflater: inflater}, left: MaxInflatedBytes,
		excess: tooLarge("", "the archive inflates to more than "+mebibytes(MaxInflatedBytes), fixLeaveOut)}
	archive := tar.NewReader(inflated)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return expectPadding(inflated)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return damaged("", err)
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue // git archive keeps the commit id here
		}
		err = b.add(header.Name, tarMode(header), func() (io.ReadCloser, error) {
			return entryReader{io.NopCloser(archive), header.Name}, nil
		})
		if err != nil {
			return err
		}
	}
}

// tarMode trusts the type flag alone; Header.FileInfo calls a hard link regular.
func tarMode(header *tar.Header) fs.FileMode {
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		return fileMode(header.Mode&0o111 != 0)
	case tar.TypeDir:
		return fs.ModeDir
	case tar.TypeLink, tar.TypeSymlink:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

// expectPadding reads r to its end and refuses anything but zeros, since other
// tools could find files there that no check has seen.
func expectPadding(r io.Reader) error {
	var block [512]byte
	for {
		n, err := r.Read(block[:])
		switch {
		case bytes.Count(block[:n], []byte{0}) != n:
			return invalid("", "there is data after the end of the archive", "pack it again")
		case err == io.EOF:
			return nil
		case err != nil:
			return damaged("", err)
		}
	}
}

// gzipMembers inflates a series of gzip members. Unlike gzip's own multistream
// mode, it accepts the zeros that BSD tar appends when writing to a pipe.
type gzipMembers struct {
	source   *bufio.Reader
	inflater *gzip.Reader
	members  int
	done     bool
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	if g.done {
		return 0, io.EOF
	}
	g.inflater.Multistream(false)
	n, err := g.inflater.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if magic, _ := g.source.Peek(2); string(magic) != gzipMagic {
		g.done = true
		return n, expectPadding(g.source)
	}
	if g.members++; g.members == maxGzipMembers {
		return n, tooLarge("", fmt.Sprintf("the archive has more than %d gzip members", maxGzipMembers), "pack it again")
	}
	return n, g.inflater.Reset(g.source)
}

func (b *Builder) addZip(r io.Reader) error {
	var raw spool
	defer raw.Close()
	if _, err := fileio.Copy(&raw, r); err != nil {
		return err
	}
	source := &cappedReaderAt{r: &raw, left: maxZipDirectory,
		excess: tooLarge("", "the zip's list of entries is larger than "+mebibytes(maxZipDirectory), "pack the skill without folders such as .git")}
	err := b.addZipEntries(source, raw.size)
	if source.failure != nil {
		return fmt.Errorf("read the archive back: %w", source.failure)
	}
	return err
}

func (b *Builder) addZipEntries(source *cappedReaderAt, size int64) error {
	directory := &directoryReader{ReaderAt: source}
	defer directory.release()
	archive, err := zip.NewReader(directory, size)
	directory.done = true
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged("", err)
	}
	// Entries that share their bytes could have a small zip decoded thousands of times over.
	source.left, source.excess = 2*size, invalid("", "the zip's entries overlap", "pack it again")
	for _, f := range archive.File {
		name, mode := f.Name, f.Mode()
		if !b.stored {
			// Windows PowerShell separates folders with backslashes.
			name = strings.ReplaceAll(name, `\`, "/")
		}
		if strings.HasSuffix(name, "/") && mode.IsRegular() {
			mode = fs.ModeDir
		}
		if err := b.add(name, mode, func() (io.ReadCloser, error) { return openZipEntry(f) }); err != nil {
			return err
		}
	}
	return nil
}

// longDirectory is held by the one zip whose long list of entries is in memory,
// where it takes several times its size.
var longDirectory sync.Mutex

// A directoryReader waits for [longDirectory] once the list turns out to be long.
type directoryReader struct {
	io.ReaderAt
	read       int
	done, held bool
}

func (d *directoryReader) ReadAt(p []byte, offset int64) (int, error) {
	const short = 64 << 10
	if d.read += len(p); d.read > short && !d.done && !d.held {
		longDirectory.Lock()
		d.held = true
	}
	return d.ReaderAt.ReadAt(p, offset)
}

func (d *directoryReader) release() {
	if d.held {
		longDirectory.Unlock()
	}
}

func openZipEntry(f *zip.File) (io.ReadCloser, error) {
	const encrypted = 1 << 0
	if f.Flags&encrypted != 0 {
		return nil, invalid(f.Name, "the file is encrypted", "pack it again without a password")
	}
	r, err := f.Open()
	if err != nil {
		return nil, damaged(f.Name, err)
	}
	return entryReader{r, f.Name}, nil
}

// An entryReader reports its decoder's errors as damage to one entry.
type entryReader struct {
	io.ReadCloser
	path string
}

func (e entryReader) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(e.path, err)
	}
	return n, err
}

// A cappedReader fails with excess once it has yielded more than left bytes.
// It remembers a failure of r, which a decoder above it might disguise.
type cappedReader struct {
	r       io.Reader
	left    int64
	excess  error
	failure error
}

func (c *cappedReader) Read(p []byte) (int, error) {
	if c.failure != nil {
		return 0, c.failure
	}
	n, err := c.r.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, c.excess
	}
	if err != io.EOF {
		c.failure = err
	}
	return n, err
}

// A cappedReaderAt is a cappedReader for random access.
type cappedReaderAt struct {
	r       io.ReaderAt
	left    int64
	excess  error
	failure error
}

func (c *cappedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset > MaxArchiveBytes {
		return 0, zip.ErrFormat
	}
	n, err := c.r.ReadAt(p, offset)
	if c.left -= int64(n); c.left < 0 {
		return 0, c.excess
	}
	if err != nil && err != io.EOF {
		c.failure = err
	}
	return n, err
}
