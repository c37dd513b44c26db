// Package panicker reads past the end of its input.
package panicker

func Handle(items []string) (string, error) {
	return items[len(items)], nil
}
