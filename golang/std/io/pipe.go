package io

import (
	"errors"
	"sync"
)

var ErrClosedPipe = errors.New("io: read/write on closed pipe")

type pipe struct {
	reader PipeReader
	writer PipeWriter

	writing sync.Mutex // keeps the parts of one write together
	offered chan []byte
	taken   chan int

	closing              sync.Mutex
	closed               chan struct{}
	readerErr, writerErr error
}

type PipeReader struct{ pipe *pipe }
type PipeWriter struct{ pipe *pipe }

func Pipe() (*PipeReader, *PipeWriter) {
	p := &pipe{offered: make(chan []byte), taken: make(chan int), closed: make(chan struct{})}
	p.reader, p.writer = PipeReader{p}, PipeWriter{p}
	return &p.reader, &p.writer
}

func (p *pipe) close(end *error, err, otherwise error) error {
	p.closing.Lock()
	defer p.closing.Unlock()
	if p.readerErr == nil && p.writerErr == nil {
		close(p.closed)
	}
	if *end == nil {
		if *end = err; err == nil {
			*end = otherwise
		}
	}
	return nil
}

// failure is the error for one end, or nil if both are open.
func (p *pipe) failure(own, other *error) error {
	p.closing.Lock()
	defer p.closing.Unlock()
	if *own != nil {
		return ErrClosedPipe
	}
	return *other
}

func (r *PipeReader) Read(data []byte) (n int, err error) {
	p := r.pipe
	if p.failure(&p.readerErr, &p.writerErr) == nil {
		select {
		case offer := <-p.offered:
			n = copy(data, offer)
			p.taken <- n
			return n, nil
		case <-p.closed:
		}
	}
	return 0, p.failure(&p.readerErr, &p.writerErr)
}

func (w *PipeWriter) Write(data []byte) (n int, err error) {
	p := w.pipe
	p.writing.Lock()
	defer p.writing.Unlock()
	for {
		if err := p.failure(&p.writerErr, &p.readerErr); err != nil {
			return n, err
		}
		select {
		case p.offered <- data[n:]:
			if n += <-p.taken; n == len(data) {
				return n, nil
			}
		case <-p.closed:
		}
	}
}

func (r *PipeReader) Close() error { return r.CloseWithError(nil) }
func (w *PipeWriter) Close() error { return w.CloseWithError(nil) }

func (r *PipeReader) CloseWithError(err error) error {
	return r.pipe.close(&r.pipe.readerErr, err, ErrClosedPipe)
}

func (w *PipeWriter) CloseWithError(err error) error {
	return w.pipe.close(&w.pipe.writerErr, err, EOF)
}
