// Package bundle packs, unpacks and identifies the files of a skill.
//
// # Normalising
//
// [FromDir], [FromArchive] and [Builder] share one set of rules, and applying
// them twice changes nothing:
//
//   - Paths are relative, slash-separated and in Unicode form NFC.
//   - Folders that only wrap the skill are dropped.
//   - Dot files, __MACOSX, Thumbs.db and desktop.ini are left out at any depth,
//     and _meta.json and skill-card.md at the root. Each omission is reported.
//   - The manifest is SKILL.md. Failing that, a root skill.md, and failing that
//     a root skills.md, in any letter case, takes that name.
//   - A file is executable if it came so or starts with "#!".
//
// The bytes of a file are never altered, and empty folders are not kept.
//
// # Refusals
//
// A skill is refused whole if it has no manifest, passes a limit, or would ship
// a link or device, a path that leaves its folder, paths that collide by letter
// case or Unicode form, a name with control or text-direction characters, or a
// name that Windows cannot hold. Refusals are of type [*Error]. Any other error
// is a failure to read or write, and says nothing about the content.
//
// # Identity
//
// The [Digest] covers paths and contents but not modes, which some registries
// and platforms lose. It does not depend on the archive that carried the files.
package bundle

import (
	"io"
	"slices"
	"strings"

	"clawhub.example/clawhub/skill"
)

// Limits on the files of a skill.
const (
	MaxBytes     = 50 << 20 // all files together
	MaxFileBytes = 10 << 20 // one file
	MaxFiles     = 2000
	MaxFolders   = 2000
	MaxPathBytes = 512 // a whole path
	MaxNameBytes = 255 // one element of a path
	MaxDepth     = 32  // elements in a path
)

// Limits on an archive, which count what is left out of the skill too.
const (
	MaxArchiveBytes  = 64 << 20  // as it arrives
	MaxInflatedBytes = 128 << 20 // a tar.gz once inflated, with its headers
	MaxEntries       = 20_000    // files and folders
)

// File describes one file of a skill.
type File struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	SHA256     string `json:"sha256"` // lower-case hex
	Executable bool   `json:"executable"`
}

// Omission is something that was left out of a skill.
type Omission struct {
	// Path is safe to print. It ends in a slash for a whole folder.
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Bundle is a checked set of files with a SKILL.md at its root. It implements
// [io/fs.FS], so [os.CopyFS] unpacks it, and is safe for concurrent use. Its
// fields must not be changed.
//
// Contents beyond 1 MiB are held in a temporary file until [Bundle.Close].
type Bundle struct {
	// Files is sorted by path, in byte order.
	Files []File
	// Omitted is sorted by path. Past 1,000 omissions, a last one counts the rest.
	Omitted []Omission
	// Renamed is the former name of SKILL.md, or empty if it came under that name.
	Renamed string
	// Wrapper is the path of the folder that held the skill, if one was
	// dropped. It is text from the source, and has not been checked.
	Wrapper string

	spool   *spool
	offsets []int64 // where each of Files starts in spool
}

// Digest returns the [Digest] of the bundle's files.
func (b *Bundle) Digest() string { return Digest(b.Files) }

// Size returns the number of bytes in all files together.
func (b *Bundle) Size() int64 {
	var size int64
	for _, f := range b.Files {
		size += f.Size
	}
	return size
}

// Manifest parses SKILL.md as OpenClaw would in a folder of the given name.
func (b *Bundle) Manifest(folder string) *skill.Manifest {
	return skill.Load(b, folder)
}

// Close releases the bundle's contents. Its fields and digest stay usable.
func (b *Bundle) Close() error { return b.spool.Close() }

// search returns the index of the first file that does not sort before path.
func (b *Bundle) search(path string) (i int, found bool) {
	return slices.BinarySearchFunc(b.Files, path, func(f File, path string) int {
		return strings.Compare(f.Path, path)
	})
}

func (b *Bundle) content(i int) *io.SectionReader {
	return io.NewSectionReader(b.spool, b.offsets[i], b.Files[i].Size)
}
