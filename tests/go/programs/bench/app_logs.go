// Writes a server's log with fmt, parses it with bufio, strings and strconv, and sorts a report.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
)

type request struct {
	client, method, path string
	status, size         int
	seconds              float64
}

var errShort = errors.New("too few fields")

func parse(line string) (r request, err error) {
	fields := strings.Fields(line)
	if len(fields) < 6 {
		return r, fmt.Errorf("line %q: %w", line, errShort)
	}
	r.client, r.method = fields[0], strings.ToLower(strings.Trim(fields[1], `"`))
	r.path, _, _ = strings.Cut(fields[2], "?")
	if r.status, err = strconv.Atoi(fields[3]); err != nil {
		return r, err
	}
	if r.size, err = strconv.Atoi(fields[4]); err != nil {
		return r, err
	}
	r.seconds, err = strconv.ParseFloat(strings.TrimSuffix(fields[5], "s"), 64)
	return r, err
}

func main() {
	var log bytes.Buffer
	seed, methods := uint32(3), []string{"GET", "POST", "DELETE"}
	for i := range 400_000 {
		seed = seed*1664525 + 1013904223
		if n := int(seed >> 8); i%100 == 0 {
			fmt.Fprintln(&log, "restart", n)
		} else {
			fmt.Fprintf(&log, "10.0.%d.%d %q /api/v%d/item/%03x?q=%d %d %d %.3fs\n", n%7, n%250, methods[n%3], n%2, n%900, i, 200+n%4*100, n%9000, float64(n%2000)/1000)
		}
	}

	byPath, short := map[string][]request{}, 0
	for lines := bufio.NewScanner(&log); lines.Scan(); {
		if r, err := parse(lines.Text()); errors.Is(err, errShort) {
			short++
		} else if strings.HasPrefix(r.path, "/api/") {
			byPath[r.path] = append(byPath[r.path], r)
		}
	}

	var rows []string
	for path, requests := range byPath {
		sort.Slice(requests, func(i, j int) bool { return requests[i].seconds < requests[j].seconds })
		var row strings.Builder
		row.WriteString(strings.ReplaceAll(path, "/", "."))
		row.WriteString(" " + strconv.Itoa(len(requests)) + " " + strconv.FormatFloat(requests[len(requests)/2].seconds, 'g', -1, 64))
		rows = append(rows, row.String())
	}
	sort.Strings(rows)
	fmt.Println(short, len(rows), rows[0], len(strings.Join(rows, "\n")))
}
