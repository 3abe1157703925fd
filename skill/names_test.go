package skill

import (
	"regexp"
	"testing"
)

func TestEveryShortNameIsJudgedAsItsPatternSays(t *testing.T) {
	slug, handle := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`), regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]*[a-z0-9])?$`)
	names := []string{""}
	for i := 0; i < len(names); i++ {
		name := names[i]
		if err := CheckSlug(name); (err == nil) != slug.MatchString(name) {
			t.Errorf("CheckSlug(%q) = %v", name, err)
		}
		if err := CheckHandle(name); (err == nil) != handle.MatchString(name) {
			t.Errorf("CheckHandle(%q) = %v", name, err)
		}
		if len(name) < 4 {
			for _, next := range []string{"a", "z", "0", "9", "-", ".", "_", "A", "/", ":", "`", "{", "\n", "é", "\xff"} {
				names = append(names, name+next)
			}
		}
	}
}
