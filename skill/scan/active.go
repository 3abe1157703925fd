package scan

import (
	"html"
	"strings"

	"clawhub.example/clawhub/internal/lazy"
)

var (
	svgScript = lazy.Regexp(`<([\w-]+:)?(script|iframe|embed|object)[\s>/]|<[a-z][^<>]*[\s"'/]on[a-z]{3,}\s*=|=\s*["']?\s*(javascript:|data:text/html)`)
	// A page may keep its own state in storage, so only credentials count.
	sessionAccess = lazy.Regexp(`document\s*(\.\s*|\[["'])cookie|(local|session)storage[^\n;]{0,40}(jwt|auth|refresh_?token)|(stringify|entries|keys)\(\s*(window\.)?(local|session)storage\s*\)`)
)

// checkActiveContent reports images with scripts, and pages that send their viewer's session away.
func checkActiveContent(f *file, report reporter) {
	if f.kind != kindAsset || f.binary {
		return
	}
	ext := f.ext()
	markup := strings.HasPrefix(strings.TrimSpace(f.lower), "<")
	page := ext == ".html" || ext == ".htm" || ext == ".xhtml" || markup && f.has("<html")
	image := ext == ".svg" || !page && markup && f.has("<svg") && ext != ".vue" && ext != ".svelte"
	if image {
		if match := svgScript().FindStringIndex(f.lower); match != nil {
			report(match[0], SeverityWarning, "This image holds a script, which runs when it is opened in a browser.")
		} else if f.has("&#") && svgScript().MatchString(lowerASCII(html.UnescapeString(strings.ReplaceAll(f.lower, "&lt;", "")))) {
			report(wholeFile, SeverityWarning, "This image holds a script, disguised by character references.")
		} else {
			return
		}
	}
	if !image && !page || !f.has("fetch(", "xmlhttprequest", "sendbeacon", "websocket", "new image", ".src", "location") {
		return
	}
	severity := SeverityWarning
	if image {
		severity = SeverityCritical
	}
	for at, line := range f.lines("cookie", "storage") {
		if sessionAccess().MatchString(line) {
			report(at, severity, "A script reads its viewer's cookies or stored credentials, and makes requests.")
			return
		}
	}
}
