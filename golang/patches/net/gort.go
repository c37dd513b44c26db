package net

// Go's ip.go and mac.go are all of this package that is compiled. This file has the rest of what
// handles addresses without using a network.

import (
	"errors"
	"strings"
)

type Addr interface {
	Network() string
	String() string
}

type Error interface {
	error
	Timeout() bool
	Temporary() bool
}

type ParseError struct{ Type, Text string }

func (e *ParseError) Error() string { return "invalid " + e.Type + ": " + e.Text }
func (*ParseError) Timeout() bool   { return false }
func (*ParseError) Temporary() bool { return false }

type AddrError struct{ Err, Addr string }

func (*AddrError) Timeout() bool   { return false }
func (*AddrError) Temporary() bool { return false }

func (e *AddrError) Error() string {
	switch {
	case e == nil:
		return "<nil>"
	case e.Addr == "":
		return e.Err
	}
	return "address " + e.Addr + ": " + e.Err
}

func JoinHostPort(host, port string) string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return host + ":" + port
}

func SplitHostPort(address string) (host, port string, err error) {
	const noPort, extraColons = "missing port in address", "too many colons in address"
	colon := strings.LastIndexByte(address, ':')
	inner, isBracketed := strings.CutPrefix(address, "[")
	host, rest, isClosed := strings.Cut(inner, "]")
	if !isBracketed {
		host, rest = address[:max(colon, 0)], address
	}
	var why string
	switch {
	case colon < 0:
		why = noPort
	case isBracketed && !isClosed:
		why = "missing ']' in address"
	case isBracketed && !strings.HasPrefix(rest, ":"):
		why = noPort
	case strings.Count(rest, ":") > 1:
		why = extraColons
	case strings.Contains(inner, "["):
		why = "unexpected '[' in address"
	case strings.Contains(rest, "]"):
		why = "unexpected ']' in address"
	default:
		return host, address[colon+1:], nil
	}
	return "", "", &AddrError{why, address}
}

type Interface struct {
	Index, MTU   int
	Name         string
	HardwareAddr HardwareAddr
}

// Interfaces fails, and those who seek a hardware address for an identifier then make one up.
func Interfaces() ([]Interface, error) { return nil, errors.New("gort does not support the network") }
