// Big numbers, seeded random numbers, compression, archives, hashes and ciphers.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/subtle"
	"fmt"
	"hash/crc32"
	"io"
	"math/big"
	"math/rand/v2"
)

func main() {
	n := new(big.Int).MulRange(1, 40)
	prime := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 521), big.NewInt(1))
	fmt.Printf("%d %x %v\n", n, new(big.Int).ModInverse(n, prime), prime.ProbablyPrime(2))
	fmt.Println(new(big.Rat).Add(big.NewRat(1, 3), big.NewRat(1, 6)), new(big.Float).SetPrec(200).Sqrt(big.NewFloat(2)))

	pcg, chacha := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewChaCha8([32]byte{1}))
	fmt.Println(pcg.IntN(1000), pcg.Float64(), pcg.Perm(5), chacha.Uint64(), chacha.NormFloat64())
	fmt.Println(rand.N(1), rand.Uint64() != rand.Uint64())

	var text, packed bytes.Buffer
	for range 20000 {
		fmt.Fprint(&text, pcg.IntN(300), " ")
	}
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	archive.WriteHeader(&tar.Header{Name: "numbers.txt", Size: int64(text.Len())})
	archive.Write(text.Bytes())
	archive.Close()
	zipper.Close()
	fmt.Printf("%d %x %x\n", packed.Len(), sha256.Sum256(packed.Bytes()), crc32.ChecksumIEEE(text.Bytes()))
	unzipper, _ := gzip.NewReader(&packed)
	unpacker := tar.NewReader(unzipper)
	header, _ := unpacker.Next()
	unpacked, err := io.ReadAll(unpacker)
	fmt.Println(header.Name, bytes.Equal(unpacked, text.Bytes()), err)
	fmt.Println(gzip.NewReader(&text))

	key := sha256.Sum256([]byte("key"))
	mac := hmac.New(crypto.SHA256.New, key[:])
	mac.Write(unpacked)
	fmt.Printf("%x %x %d\n", mac.Sum(nil), sha3.Sum256(nil), subtle.ConstantTimeCompare(key[:], key[:]))
	block, _ := aes.NewCipher(key[:])
	gcm, _ := cipher.NewGCM(block)
	fmt.Printf("%x\n", gcm.Seal(nil, key[:12], []byte("message"), nil))
	private := ed25519.NewKeyFromSeed(key[:])
	signature := ed25519.Sign(private, unpacked)
	fmt.Printf("%x %v\n", signature, ed25519.Verify(private.Public().(ed25519.PublicKey), unpacked, signature))
}
