package bufio

import (
	"errors"
	"internal/text"
	"internal/ucd"
	"io"
	"unicode/utf8"
)

const MaxScanTokenSize = 64 * 1024

var (
	ErrTooLong         = errors.New("bufio.Scanner: token too long")
	ErrNegativeAdvance = errors.New("bufio.Scanner: SplitFunc returns negative advance count")
	ErrAdvanceTooFar   = errors.New("bufio.Scanner: SplitFunc returns advance count beyond input")
	ErrBadReadCount    = errors.New("bufio.Scanner: Read returned impossible count")
	ErrFinalToken      = errors.New("final token")
)

type SplitFunc func(data []byte, atEOF bool) (advance int, token []byte, err error)

type Scanner struct {
	source            io.Reader
	split             SplitFunc
	buffer, token     []byte
	start, end, limit int
	stalls            int // tokens in a row that took no input
	err               error
	started, finished bool
}

func NewScanner(r io.Reader) *Scanner {
	return &Scanner{source: r, split: ScanLines, limit: MaxScanTokenSize}
}

func (s *Scanner) Bytes() []byte { return s.token }
func (s *Scanner) Text() string  { return string(s.token) }

func (s *Scanner) Err() error {
	if s.err == io.EOF {
		return nil
	}
	return s.err
}

func (s *Scanner) Buffer(buf []byte, max int) {
	if s.started {
		panic("Buffer called after Scan")
	}
	s.buffer, s.limit = buf[:cap(buf)], max
}

func (s *Scanner) Split(split SplitFunc) {
	if s.started {
		panic("Split called after Scan")
	}
	s.split = split
}

// fail keeps the first real error.
func (s *Scanner) fail(err error) bool {
	if s.Err() == nil {
		s.err = err
	}
	return false
}

func (s *Scanner) Scan() bool {
	for s.started = true; !s.finished; {
		if s.start < s.end || s.err != nil {
			advance, token, err := s.split(s.buffer[s.start:s.end], s.err != nil)
			switch {
			case err == ErrFinalToken:
				s.token, s.finished = token, true
				return token != nil
			case err != nil:
				return s.fail(err)
			case advance < 0:
				return s.fail(ErrNegativeAdvance)
			case advance > s.end-s.start:
				return s.fail(ErrAdvanceTooFar)
			}
			if s.start, s.token = s.start+advance, token; token != nil {
				if s.stalls++; advance > 0 || s.err == nil {
					s.stalls = 0
				} else if s.stalls > patience {
					panic("bufio.Scan: too many empty tokens without progressing")
				}
				return true
			}
		}
		if s.err != nil {
			s.start = s.end
			break
		}
		if !s.makeRoom() {
			return s.fail(ErrTooLong)
		}
		s.err = s.read()
	}
	return false
}

func (s *Scanner) makeRoom() bool {
	unread, size := s.buffer[s.start:s.end], len(s.buffer)
	switch {
	case len(unread) < size && s.end < size && s.start <= size/2:
		return true
	case len(unread) < size:
	case size >= s.limit:
		return false
	default:
		s.buffer = make([]byte, min(max(2*size, defaultSize), s.limit))
	}
	s.start, s.end = 0, copy(s.buffer, unread)
	return true
}

func (s *Scanner) read() error {
	for range patience + 1 {
		n, err := s.source.Read(s.buffer[s.end:])
		if n < 0 || n > len(s.buffer)-s.end {
			return ErrBadReadCount
		}
		if s.end += n; n > 0 || err != nil {
			return err
		}
	}
	return io.ErrNoProgress
}

func ScanBytes(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	return 1, data[:1], nil
}

func ScanRunes(data []byte, atEOF bool) (advance int, token []byte, err error) {
	switch r, size := utf8.DecodeRune(data); {
	case size > 1 || r != utf8.RuneError:
		return size, data[:size], nil
	case size == 0 || !atEOF && !utf8.FullRune(data):
		return 0, nil, nil
	}
	return 1, []byte(string(utf8.RuneError)), nil
}

func ScanLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if i := text.IndexByte(text.View(data), '\n'); i >= 0 {
		return i + 1, withoutLast(data[:i], '\r'), nil
	}
	if atEOF && len(data) > 0 {
		return len(data), withoutLast(data, '\r'), nil
	}
	return 0, nil, nil
}

func ScanWords(data []byte, atEOF bool) (advance int, token []byte, err error) {
	start := 0
	for end := 0; end < len(data); {
		r, size := utf8.DecodeRune(data[end:])
		if ucd.IsSpace(r) {
			if start < end {
				return end + size, data[start:end], nil
			}
			start += size
		}
		end += size
	}
	if atEOF && start < len(data) {
		return len(data), data[start:], nil
	}
	return start, nil, nil
}
