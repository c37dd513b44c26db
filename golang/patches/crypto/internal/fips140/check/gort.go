package check

import "crypto/internal/fips140"

func init() {
	if fips140.Enabled {
		panic("fips140: gort does not have FIPS 140 mode")
	}
}
