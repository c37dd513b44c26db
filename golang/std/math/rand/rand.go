package rand

type Rand struct {
	source     Source
	wide       Source64 // the source, if it is one
	spare      int64    // what Read has left of a number
	spareBytes int
}

func New(src Source) *Rand {
	wide, _ := src.(Source64)
	return &Rand{source: src, wide: wide}
}

func (r *Rand) Seed(seed int64) {
	r.source.Seed(seed)
	r.spareBytes = 0
}

func (r *Rand) Int63() int64   { return r.source.Int63() }
func (r *Rand) Int() int       { return int(r.Int63()) }
func (r *Rand) Int31() int32   { return int32(r.Int63() >> 32) }
func (r *Rand) Uint32() uint32 { return uint32(r.Int63() >> 31) }

func (r *Rand) Uint64() uint64 {
	if r.wide == nil {
		return uint64(r.Int63())>>31 | uint64(r.Int63())<<32
	}
	return r.wide.Uint64()
}

// A draw is thrown away if it is in the last run of n numbers, and that run is cut short.

func (r *Rand) Int63n(n int64) int64 {
	if n <= 0 {
		panic("invalid argument to Int63n")
	}
	for {
		draw := uint64(r.Int63())
		if result := draw % uint64(n); draw-result <= 1<<63-uint64(n) {
			return int64(result)
		}
	}
}

func (r *Rand) Int31n(n int32) int32 {
	if n <= 0 {
		panic("invalid argument to Int31n")
	}
	for {
		draw := uint32(r.Int31())
		if result := draw % uint32(n); draw-result <= 1<<31-uint32(n) {
			return int32(result)
		}
	}
}

func (r *Rand) Intn(n int) int {
	switch {
	case n <= 0:
		panic("invalid argument to Intn")
	case n < 1<<31:
		return int(r.Int31n(int32(n)))
	}
	return int(r.Int63n(int64(n)))
}

// Rounding may give 1, which is out of range, so these two draw again.

func (r *Rand) Float64() float64 {
	for {
		if f := float64(r.Int63()) * 0x1p-63; f < 1 {
			return f
		}
	}
}

func (r *Rand) Float32() float32 {
	for {
		if f := float32(r.Float64()); f < 1 {
			return f
		}
	}
}

func (r *Rand) Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := r.Intn(i + 1)
		order[i], order[j] = order[j], i
	}
	return order
}

func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	if n < 0 {
		panic("invalid argument to Shuffle")
	}
	for ; n >= 1<<31; n-- {
		swap(n-1, r.Intn(n))
	}
	for ; n > 1; n-- {
		swap(n-1, r.scaled(uint32(n)))
	}
}

// scaled is Lemire's way to a number below n, which seldom divides.
func (r *Rand) scaled(n uint32) int {
	for {
		product := uint64(r.Uint32()) * uint64(n)
		if low := uint32(product); low >= n || low >= -n%n {
			return int(product >> 32)
		}
	}
}

func (r *Rand) Read(p []byte) (n int, err error) {
	for i := range p {
		if r.spareBytes == 0 {
			r.spare, r.spareBytes = r.Int63(), 7
		}
		p[i], r.spare, r.spareBytes = byte(r.spare), r.spare>>8, r.spareBytes-1
	}
	return len(p), nil
}
