// Package context carries cancellation, deadlines and values down a tree of calls.
package context

import (
	"errors"
	"internal/abi"
	"time"
)

type Context interface {
	Deadline() (deadline time.Time, ok bool)
	Done() <-chan struct{}
	Err() error
	Value(key any) any
}

var (
	Canceled               = errors.New("context canceled")
	DeadlineExceeded error = deadlineExceededError{}
)

type deadlineExceededError struct{}

func (deadlineExceededError) Error() string   { return "context deadline exceeded" }
func (deadlineExceededError) Timeout() bool   { return true }
func (deadlineExceededError) Temporary() bool { return true }

type endless struct{}

func (endless) Deadline() (deadline time.Time, ok bool) { return }
func (endless) Done() <-chan struct{}                   { return nil }
func (endless) Err() error                              { return nil }
func (endless) Value(any) any                           { return nil }

type (
	backgroundCtx struct{ endless }
	todoCtx       struct{ endless }
)

func Background() Context            { return backgroundCtx{} }
func TODO() Context                  { return todoCtx{} }
func (backgroundCtx) String() string { return "context.Background" }
func (todoCtx) String() string       { return "context.TODO" }

func checked(parent Context) Context {
	if parent == nil {
		panic("cannot create context from nil parent")
	}
	return parent
}

func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "<nil>"
	case string:
		return value
	case interface{ String() string }:
		return value.String()
	}
	return abi.Unpack(value).Type.String
}

type valueCtx struct {
	Context
	key, val any
}

func WithValue(parent Context, key, val any) Context {
	switch checked(parent); {
	case key == nil:
		panic("nil key")
	case !abi.Unpack(key).Type.Comparable:
		panic("key is not comparable")
	}
	return &valueCtx{parent, key, val}
}

func (c *valueCtx) Value(key any) any {
	for key != c.key {
		parent, ok := c.Context.(*valueCtx)
		if !ok {
			return c.Context.Value(key)
		}
		c = parent
	}
	return c.val
}

func (c *valueCtx) String() string {
	return describe(c.Context) + ".WithValue(" + describe(c.key) + ", " + describe(c.val) + ")"
}

type withoutCancelCtx struct {
	endless
	parent Context
}

func WithoutCancel(parent Context) Context { return withoutCancelCtx{parent: checked(parent)} }
func (c withoutCancelCtx) String() string  { return describe(c.parent) + ".WithoutCancel" }

func (c withoutCancelCtx) Value(key any) any {
	if key == (nearestKey{}) {
		return nil
	}
	return c.parent.Value(key)
}
