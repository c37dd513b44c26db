package fmt

import (
	"errors"
	"internal/text"
	"internal/ucd"
	"io"
	"unicode/utf8"
)

// The rune that stands for the end of the input, or of a field.
const end = -1

type scanner struct {
	input                         io.RuneScanner
	token                         []byte
	scanned                       int
	newlineIsSpace, endsAtNewline bool
	ended, hasWidth               bool
	width, room                   int
	small                         [32]byte
}

func newScanner(r io.Reader) *scanner {
	input, ok := r.(io.RuneScanner)
	if !ok {
		input = &byteInput{reader: r}
	}
	s := &scanner{input: input}
	s.token = s.small[:0]
	return s
}

func (s *scanner) Width() (int, bool) {
	if !s.hasWidth {
		return 0, false
	}
	return s.width, true
}

func (s *scanner) Read([]byte) (int, error) {
	return 0, errors.New("ScanState's Read should not be called. Use ReadRune")
}

func (s *scanner) ReadRune() (r rune, size int, err error) {
	if s.ended || s.hasWidth && s.room <= 0 {
		return 0, 0, io.EOF
	}
	if r, size, err = s.input.ReadRune(); err == nil {
		s.room--
	}
	s.ended = err == io.EOF || err == nil && r == '\n' && s.endsAtNewline
	return r, size, err
}

func (s *scanner) UnreadRune() error {
	s.input.UnreadRune()
	s.ended, s.room = false, s.room+1
	return nil
}

func (s *scanner) next() rune {
	r, _, err := s.ReadRune()
	if err == io.EOF {
		return end
	}
	return must(r, err)
}

func (s *scanner) peek() rune {
	r := s.next()
	if r != end {
		s.UnreadRune()
	}
	return r
}

// need fails at the end of the input, in the middle of something.
func (s *scanner) need() {
	if s.peek() == end {
		panic(scanError{io.ErrUnexpectedEOF})
	}
}

// take adds the next rune to the token if it is wanted.
func (s *scanner) take(wanted func(rune) bool) bool {
	r := s.next()
	if r == end {
		return false
	}
	if !wanted(r) {
		s.UnreadRune()
		return false
	}
	s.token = utf8.AppendRune(s.token, r)
	return true
}

func (s *scanner) accept(set string) bool {
	return s.take(func(r rune) bool { return r < utf8.RuneSelf && text.Has(set, byte(r)) })
}

func (s *scanner) acceptAll(set string) (any bool) {
	for s.accept(set) {
		any = true
	}
	return any
}

func (s *scanner) skipWhile(wanted func(rune) bool) {
	for length := len(s.token); s.take(wanted); {
		s.token = s.token[:length]
	}
}

func (s *scanner) skipBlanks() { s.skipWhile(func(r rune) bool { return r != '\n' && ucd.IsSpace(r) }) }

func (s *scanner) SkipSpace() {
	s.skipWhile(func(r rune) bool {
		if r == '\n' && !s.newlineIsSpace {
			fail("unexpected newline")
		}
		return ucd.IsSpace(r)
	})
}

func (s *scanner) Token(skipSpace bool, f func(rune) bool) (token []byte, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = scanFailure(failure)
		}
	}()
	if skipSpace {
		s.SkipSpace()
	}
	if f == nil {
		f = isWordRune
	}
	for s.token = s.token[:0]; s.take(f); {
	}
	return s.token, nil
}

func isWordRune(r rune) bool { return !ucd.IsSpace(r) }

type stringInput struct {
	text     string
	at, last int
}

// Read is never called: it is only what makes this a Reader.
func (in *stringInput) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (in *stringInput) ReadRune() (r rune, size int, err error) {
	if r, size = utf8.DecodeRuneInString(in.text[in.at:]); size == 0 {
		err = io.EOF
	}
	in.at, in.last = in.at+size, in.at
	return r, size, err
}

func (in *stringInput) UnreadRune() error {
	in.at = in.last
	return nil
}

// A byteInput reads no further ahead than it must, since the rest belongs to whoever reads next.
type byteInput struct {
	reader     io.Reader
	bytes      [utf8.UTFMax]byte
	held, used int
}

func (in *byteInput) ReadRune() (r rune, size int, err error) {
	in.held, in.used = copy(in.bytes[:], in.bytes[in.used:in.held]), 0
	for !utf8.FullRune(in.bytes[:in.held]) {
		if _, err = io.ReadFull(in.reader, in.bytes[in.held:in.held+1]); err == io.EOF && in.held > 0 {
			break
		} else if err != nil {
			return 0, 0, err
		}
		in.held++
	}
	r, in.used = utf8.DecodeRune(in.bytes[:in.held])
	return r, in.used, nil
}

func (in *byteInput) UnreadRune() error {
	in.used = 0
	return nil
}
