//go:build goroot

package rand

import (
	"errors"
	"io"
	"math/big"
)

// draw sets n to a number of that many random bits.
func draw(n *big.Int, source io.Reader, bits int) error {
	random := make([]byte, (bits+7)/8)
	if _, err := io.ReadFull(source, random); err != nil {
		return err
	}
	if bits > 0 {
		random[0] &= 0xff >> (8*len(random) - bits)
	}
	n.SetBytes(random)
	return nil
}

func Int(rand io.Reader, max *big.Int) (n *big.Int, err error) {
	if max.Sign() <= 0 {
		panic("crypto/rand: argument to Int is <= 0")
	}
	bits := new(big.Int).Sub(max, big.NewInt(1)).BitLen()
	for n = new(big.Int).Set(max); n.Cmp(max) >= 0; {
		if err := draw(n, rand, bits); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// Prime, as in Go 1.26, uses the system's bytes whatever r is.
func Prime(r io.Reader, bits int) (*big.Int, error) {
	if bits < 2 {
		return nil, errors.New("crypto/rand: prime size must be at least 2-bit")
	}
	for n := new(big.Int); ; {
		draw(n, system{}, bits)
		// With two top bits set, a product of two primes has twice their bits.
		if n.SetBit(n, bits-1, 1).SetBit(n, bits-2, 1).SetBit(n, 0, 1).ProbablyPrime(20) {
			return n, nil
		}
	}
}
