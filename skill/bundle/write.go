package bundle

import (
	"archive/zip"
	"bufio"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"clawhub.example/clawhub/internal/fileio"
)

// A compressor takes about a megabyte, which is far more than most skills do.
// These come from a module rather than the standard library so that go.mod,
// not the toolchain, decides the bytes of an archive.
var (
	gzipWriters  = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	flateWriters = sync.Pool{New: func() any {
		w, _ := flate.NewWriter(nil, flate.DefaultCompression) // only a bad level fails
		return w
	}}
)

// epoch is the time of every file: the earliest that a zip can hold.
func epoch() time.Time { return time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) }

func fileMode(executable bool) fs.FileMode {
	if executable {
		return 0o755
	}
	return 0o644
}

// WriteTarGz writes the files as a tar.gz. The same files give the same bytes.
func (b *Bundle) WriteTarGz(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	compressor := gzipWriters.Get().(*gzip.Writer)
	compressor.Reset(buffered)
	defer func() {
		buffered.Reset(nil) // or the pool would keep w alive
		gzipWriters.Put(compressor)
	}()

	if err := fileio.WriteTar(compressor, b); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// WriteZip writes the files as a zip, with their modes and no wrapper folder.
// The same files give the same bytes.
func (b *Bundle) WriteZip(w io.Writer) error {
	compressor := flateWriters.Get().(*flate.Writer)
	defer func() {
		compressor.Reset(nil) // or the pool would keep w alive
		flateWriters.Put(compressor)
	}()

	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	for i, f := range b.Files {
		header := &zip.FileHeader{Name: f.Path, Method: zip.Deflate, Modified: epoch()}
		header.SetMode(fileMode(f.Executable))
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := fileio.Copy(entry, b.content(i)); err != nil {
			return err
		}
	}
	return archive.Close()
}
