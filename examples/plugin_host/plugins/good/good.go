// Package good prices an order, and looks its items up side by side.
package good

import (
	"example.com/shop"
	"fmt"
	"sync"
)

var served int

func Handle(items []string) (string, error) {
	prices, errs := make([]int, len(items)), make([]error, len(items))
	var lookups sync.WaitGroup
	for i, item := range items {
		lookups.Go(func() { prices[i], errs[i] = shop.Price(item) })
	}
	lookups.Wait()

	total := 0
	for i, price := range prices {
		if errs[i] != nil {
			return "", errs[i]
		}
		total += price
	}
	served++
	return fmt.Sprintf("order %d costs %d", served, total), nil
}
