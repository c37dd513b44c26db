// Package recurser has no base case.
package recurser

func count(items []string) int { return 1 + count(items) }

func Handle(items []string) (string, error) {
	return items[count(items)], nil
}
