package abi

// HasSlot reports whether t has the method that every table keeps in this slot.
func (t *Type) HasSlot(slot int) bool { return t.has(&Method{ID: slot + 1, Slot: slot}) }
