package scan

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// checkOpaque reports content that the rules cannot read, whatever its name.
func checkOpaque(f *file, report reporter) {
	what := f.format
	if what == "" && f.binary && f.kind != kindAsset {
		what = "binary data under the name of a text or a script"
	}
	if what != "" {
		report(wholeFile, SeverityWarning, "This is "+what+", whose content cannot be checked.")
	}
}

func opaqueFormat(raw []byte, isBinary bool) string {
	at := func(offset int, magics ...string) bool {
		return len(raw) > offset && slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(raw[offset:], []byte(magic)) })
	}
	switch {
	case at(0, "\x7fELF", "\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe"), isBinary && at(0, "MZ"):
		return "an executable"
	case at(0, "\xca\xfe\xba\xbe", "\x00asm", "\x1bLua", "\x1bLJ", "dex\n0", "FasdUAS"), at(2, "\xde\xc0"), isBinary && at(2, "\r\n") && isPythonMagic(raw):
		return "compiled code"
	case at(0, "\x1f\x8b", "\xfd7zXZ", "7z\xbc\xaf", "Rar!\x1a", "\x28\xb5\x2f\xfd", "\x04\x22\x4d\x18", "MSCF\x00", "xar!\x00", "!<arch>\n", "\xed\xab\xee\xdb", "PK\x03\x04"),
		at(0, "BZh") && at(4, "1AY&SY"), at(257, "ustar\x00", "ustar  \x00"), isBinary && at(0x8001, "CD001"), isBinary && at(max(len(raw)-512, 0), "koly"):
		return "an archive"
	case endsInZip(raw):
		return "a file with an archive appended"
	case at(0, "\xd0\xcf\x11\xe0", "L\x00\x00\x00\x01\x14\x02\x00"):
		return "a Windows installer, shortcut or compound document"
	case at(0, "Salted__"):
		return "encrypted data"
	}
	return ""
}

// isPythonMagic reports whether data begins with the number of a bytecode format: PyPy's or Python 3's, or Python 2's.
func isPythonMagic(data []byte) bool {
	number := binary.LittleEndian.Uint16(data)
	return number < 5000 || 62000 <= number && number < 62300
}

// endsInZip reports whether data closes with a zip's directory, which is all that unzip needs.
func endsInZip(data []byte) bool {
	const recordSize, maxComment = 22, 1 << 16
	tail := data[max(len(data)-recordSize-maxComment, 0):]
	end := bytes.LastIndex(tail, []byte("PK\x05\x06"))
	return end >= 0 && end+recordSize <= len(tail) && binary.LittleEndian.Uint32(tail[end+4:]) == 0
}
