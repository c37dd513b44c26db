// Package looper never returns, and tries to recover from being stopped.
package looper

func Handle(items []string) (string, error) {
	defer func() { recover() }()
	for {
	}
}
