// Package eater keeps all that it allocates.
package eater

var hoard [][]byte

func Handle(items []string) (string, error) {
	for {
		hoard = append(hoard, make([]byte, 4096))
	}
}
