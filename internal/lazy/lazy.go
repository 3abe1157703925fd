// Package lazy puts work off until it is needed, which keeps the client's start short.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile] on first use.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
