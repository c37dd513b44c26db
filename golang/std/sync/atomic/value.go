package atomic

import "internal/abi"

// A Value points to a box that never changes, so it cannot be read half written.
type Value struct{ box Pointer[any] }

func unbox(box *any) any {
	if box == nil {
		return nil
	}
	return *box
}

func checkTypes(action string, old, new any) {
	if new == nil {
		panic("sync/atomic: " + action + " of nil value into Value")
	}
	if old != nil && abi.Unpack(old).Type != abi.Unpack(new).Type {
		panic("sync/atomic: " + action + " of inconsistently typed value into Value")
	}
}

func (v *Value) Load() (val any)        { return unbox(v.box.Load()) }
func (v *Value) Store(val any)          { v.swap("store", val) }
func (v *Value) Swap(new any) (old any) { return v.swap("swap", new) }

func (v *Value) swap(action string, new any) any {
	for {
		box := v.box.Load()
		checkTypes(action, unbox(box), new)
		if v.box.CompareAndSwap(box, &new) {
			return unbox(box)
		}
	}
}

func (v *Value) CompareAndSwap(old, new any) (swapped bool) {
	if old != nil && new != nil && abi.Unpack(old).Type != abi.Unpack(new).Type {
		panic("sync/atomic: compare and swap of inconsistently typed values")
	}
	for {
		box := v.box.Load()
		checkTypes("compare and swap", unbox(box), new)
		if unbox(box) != old {
			return false
		}
		if v.box.CompareAndSwap(box, &new) {
			return true
		}
	}
}
