// An expression language, run three ways: by methods on its tree, by a type switch, and as bytecode.
package main

import "fmt"

type node interface{ eval(vars []int) int }

type (
	number   int
	variable struct{ slot int }
	binary   struct {
		op          byte
		left, right node
	}
	choice struct{ test, then, otherwise node }
)

func (n number) eval([]int) int         { return int(n) }
func (v *variable) eval(vars []int) int { return vars[v.slot] }
func (b *binary) eval(vars []int) int   { return apply(b.op, b.left.eval(vars), b.right.eval(vars)) }

func (c *choice) eval(vars []int) int {
	if c.test.eval(vars)&1 == 0 {
		return c.then.eval(vars)
	}
	return c.otherwise.eval(vars)
}

func apply(op byte, x, y int) int {
	switch op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y % 1_000_003
	}
	return x ^ y
}

func walk(n node, vars []int) int {
	switch n := n.(type) {
	case number:
		return int(n)
	case *variable:
		return vars[n.slot]
	case *binary:
		return apply(n.op, walk(n.left, vars), walk(n.right, vars))
	case *choice:
		if walk(n.test, vars)&1 == 0 {
			return walk(n.then, vars)
		}
		return walk(n.otherwise, vars)
	}
	panic("unknown node")
}

type opcode uint8

const (
	push opcode = iota
	load
	combine
	skipIfOdd
	skip
	halt
)

type instruction struct {
	op      opcode
	operand int32
}

func compile(code []instruction, n node) []instruction {
	switch n := n.(type) {
	case number:
		return append(code, instruction{push, int32(n)})
	case *variable:
		return append(code, instruction{load, int32(n.slot)})
	case *binary:
		return append(compile(compile(code, n.left), n.right), instruction{combine, int32(n.op)})
	}
	c := n.(*choice)
	then, otherwise := compile(nil, c.then), compile(nil, c.otherwise)
	code = append(compile(code, c.test), instruction{skipIfOdd, int32(len(then) + 1)})
	return append(append(append(code, then...), instruction{skip, int32(len(otherwise))}), otherwise...)
}

type machine struct {
	stack []int
	pc    int
}

func (m *machine) push(x int) { m.stack = append(m.stack, x) }

func (m *machine) pop() int {
	x := m.stack[len(m.stack)-1]
	m.stack = m.stack[:len(m.stack)-1]
	return x
}

func (m *machine) run(code []instruction, vars []int) int {
	for m.pc = 0; ; m.pc++ {
		switch next := code[m.pc]; next.op {
		case push:
			m.push(int(next.operand))
		case load:
			m.push(vars[next.operand])
		case combine:
			y, x := m.pop(), m.pop()
			m.push(apply(byte(next.operand), x, y))
		case skipIfOdd:
			if m.pop()&1 != 0 {
				m.pc += int(next.operand)
			}
		case skip:
			m.pc += int(next.operand)
		case halt:
			return m.pop()
		}
	}
}

func grow(depth int, seed *uint32) node {
	*seed = *seed*1664525 + 1013904223
	switch pick := int(*seed >> 20); {
	case depth == 0 && pick%2 == 0:
		return number(pick)
	case depth == 0:
		return &variable{pick / 2 % 4}
	case pick%9 == 0:
		return &choice{grow(depth-1, seed), grow(depth-1, seed), grow(depth-1, seed)}
	default:
		return &binary{"+-*^"[pick/9%4], grow(depth-1, seed), grow(depth-1, seed)}
	}
}

func main() {
	seed := uint32(5)
	tree := grow(8, &seed)
	code := append(compile(nil, tree), instruction{op: halt})
	var m machine
	var sums [3]int
	for i := range 150_000 {
		vars := []int{i, i / 64, 7, i % 3}
		sums[0] += tree.eval(vars)
		sums[1] += walk(tree, vars)
		sums[2] += m.run(code, vars)
	}
	fmt.Println(len(code), sums)
}
