package rand

//go:gort host random_word
func runtime_rand() uint64
