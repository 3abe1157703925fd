package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// sharers are the programs that share the cores while wrk runs, by the name of their processes.
var sharers = []struct{ process, name string }{{"clawhubd", "clawhubd"}, {"postgres", "PostgreSQL"}, {"weed", "SeaweedFS"}}

// A usage is the clock ticks that the machine has worked so far, and each of the sharers.
type usage struct {
	busy, idle float64
	of         map[string]float64
}

func readUsage() usage {
	u := usage{of: map[string]float64{}}
	for column, ticks := range numbersIn(inFile("/proc/stat", `cpu +(.*)`))[:7] {
		const idle, waitingForDisk = 3, 4
		if column == idle || column == waitingForDisk {
			u.idle += ticks
		} else {
			u.busy += ticks
		}
	}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is valid
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // the process may have ended
		_, rest, _ := strings.Cut(string(stat), "(")
		if process, rest, ok := strings.Cut(rest, ") "); ok {
			// Its own time and that of its ended children, in user and in system mode.
			for _, ticks := range numbersIn(rest)[11:15] {
				u.of[process] += ticks
			}
		}
	}
	return u
}

// numbersIn reads a line of /proc. What is no number counts as 0.
func numbersIn(line string) []float64 {
	numbers := make([]float64, 16)
	for i, field := range strings.Fields(line) {
		if i < len(numbers) {
			numbers[i], _ = strconv.ParseFloat(field, 64)
		}
	}
	return numbers
}

// sharesSince says who has had the cores.
func (u usage) sharesSince(before usage) string {
	rest, idle := u.busy-before.busy, u.idle-before.idle
	percent, text := 100/(rest+idle), ""
	for _, sharer := range sharers {
		ticks := u.of[sharer.process] - before.of[sharer.process]
		text += fmt.Sprintf("%s %.0f%%, ", sharer.name, ticks*percent)
		rest -= ticks
	}
	return text + fmt.Sprintf("wrk and the rest %.0f%%, idle %.0f%%", rest*percent, idle*percent)
}
