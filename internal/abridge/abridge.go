// Package abridge keeps a list in a message to a line or two.
package abridge

import (
	"fmt"
	"strings"
)

// List joins the first items, each as show writes it, and counts the rest.
func List(items []string, limit int, show func(string) string) string {
	var shown []string
	for _, item := range items[:min(len(items), limit)] {
		shown = append(shown, show(item))
	}
	if more := len(items) - limit; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}
