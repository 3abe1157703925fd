package cli

import (
	"context"
	"fmt"
	"strings"

	"clawhub.example/clawhub/installer"
	"clawhub.example/clawhub/installer/openclaw"
	"clawhub.example/clawhub/internal/abridge"
)

// maxListedPaths keeps an unpacked archive from filling the screen.
const maxListedPaths = 4

// offerToRemoveTools asks about each tool that only the uninstalled skill needed.
func (a *app) offerToRemoveTools(ctx context.Context, in *installer.Installer, gone *openclaw.Skill, keep bool) ([]installer.UnusedTool, error) {
	unused, err := in.RemoveTools(ctx, gone, installer.RemoveToolsOptions{Env: a.env, Consent: func(tool installer.UnusedTool) bool {
		return !keep && a.confirm(ctx, fmt.Sprintf("No other skill needs %s, which clawhub placed. Remove %s?", toolName(tool), a.listPaths(tool.Paths)))
	}})
	out := a.report()
	for _, tool := range unused {
		switch {
		case !tool.Removed:
			out.Printf("  Kept %s, which no other skill needs: %s\n", toolName(tool), a.listPaths(tool.Paths))
		case len(tool.Left) > 0:
			out.Printf("  Left %s, changed since clawhub placed it\n", a.listPaths(tool.Left))
		default:
			out.Printf("  Removed %s, which no other skill needs\n", toolName(tool))
		}
	}
	return unused, err
}

func toolName(tool installer.UnusedTool) string {
	if len(tool.Programs) == 0 {
		return "its download"
	}
	return strings.Join(tool.Programs, ", ")
}

func (a *app) listPaths(paths []string) string {
	return abridge.List(paths, maxListedPaths, a.shortPath)
}
