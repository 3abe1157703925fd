// Package fileio reads and copies files, with few system calls and buffers.
package fileio

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// Quick is a flag for opening a regular file or a folder. It means nothing to
// either, but spares Go four system calls.
const Quick = syscall.O_NONBLOCK

// ErrNotRegular refuses a pipe or a device, which could block for ever, and a folder.
var ErrNotRegular = errors.New("not a regular file")

// Read returns at most limit+1 bytes of a regular file, so that the caller can
// tell one that is too large.
func Read(path string, limit int) ([]byte, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	data, err := ReadInto(nil, path, info, limit)
	return data, info, err
}

// ReadInto is [Read] for a caller that has looked at the file. It uses buffer, if that has room.
func ReadInto(buffer []byte, path string, info fs.FileInfo, limit int) ([]byte, error) {
	if !info.Mode().IsRegular() {
		return nil, ErrNotRegular
	}
	file, err := os.OpenFile(path, os.O_RDONLY|Quick, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(buffer[:0])
	data.Grow(int(min(info.Size(), int64(limit))) + bytes.MinRead)
	_, err = data.ReadFrom(io.LimitReader(file, int64(limit)+1))
	return data.Bytes(), err
}

// Cause drops the operation and the path from an error, for a message that has its own.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Copy is [io.Copy] without a new buffer for each of many small files.
func Copy(w io.Writer, r io.Reader) (int64, error) {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	// The wrappers hide ReadFrom and WriteTo, which would bring buffers of their own.
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buffer[:])
}

// Create writes a new file, with its mode whatever the umask, and does not flush it.
// open is [os.OpenFile], or that of an [os.Root].
func Create(open func(string, int, fs.FileMode) (*os.File, error), name string, content io.Reader, mode fs.FileMode) error {
	file, err := open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|Quick, mode)
	if err != nil {
		return err
	}
	if _, err := Copy(file, content); err != nil {
		file.Close()
		return err
	}
	// FAT and some network mounts refuse modes, and the content is no worse for it.
	_ = file.Chmod(mode)
	return file.Close()
}
