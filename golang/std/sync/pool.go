package sync

type Pool struct {
	seats *poolSeats
	New   func() any
}

// poolSeats is how the runtime's object for a pool starts.
type poolSeats [256]*privateSlots

// privateSlots belong to whichever goroutine runs in their seat. So there must be no call and no
// loop between poolSeat and their last use, for at those a goroutine may move to another thread.
type privateSlots struct {
	closed bool
	len    uint
	items  [8]any
}

func (p *Pool) Put(x any) {
	if seats := p.seats; seats != nil && x != nil {
		if own := seats[poolSeat()]; own != nil && !own.closed {
			if n := own.len; n < uint(len(own.items)) {
				own.items[n], own.len = x, n+1
				return
			}
		}
	}
	poolPut(&p.seats, x)
}

func (p *Pool) Get() any {
	if seats := p.seats; seats != nil {
		if own := seats[poolSeat()]; own != nil && !own.closed {
			if top := own.len - 1; top < uint(len(own.items)) {
				own.len = top
				return own.items[top]
			}
		}
	}
	return p.getSlowly()
}

//go:noinline
func (p *Pool) getSlowly() any {
	var item any
	if !poolGet(&p.seats, &item) && p.New != nil {
		return p.New()
	}
	return item
}
