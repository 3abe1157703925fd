package skill

import (
	"fmt"
	"strings"
)

const (
	maxSlugLength   = 96
	maxHandleLength = 40
)

// CheckSlug reports why slug cannot name a skill in a registry.
func CheckSlug(slug string) error {
	if len(slug) > maxSlugLength || !isName(slug, "-") || strings.Contains(slug, "--") {
		return fmt.Errorf("the slug %.120q must be 1 to %d lower-case letters, digits and single inner hyphens", slug, maxSlugLength)
	}
	return nil
}

// CheckHandle reports why handle cannot name a user or an organisation.
func CheckHandle(handle string) error {
	if len(handle) > maxHandleLength || !isName(handle, "._-") {
		return fmt.Errorf(`the owner %.120q must be 1 to %d lower-case letters, digits, ".", "_" or "-", with a letter or digit at each end`, handle, maxHandleLength)
	}
	return nil
}

// isName reports whether name is lower-case letters and digits, with any of marks between
// its ends. It is not a regexp, as the server checks a name in every request.
func isName(name, marks string) bool {
	for i, r := range name {
		inner := i > 0 && i < len(name)-1
		if !isLowerOrDigit(r) && (!inner || !strings.ContainsRune(marks, r)) {
			return false
		}
	}
	return name != ""
}

func isLowerOrDigit(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// Slugify turns a folder name into a slug, as the stock client does. The
// result may be empty or too long, so check it with [CheckSlug].
func Slugify(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isLowerOrDigit(r) })
	return strings.Join(words, "-")
}
