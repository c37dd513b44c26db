package sync

//go:gort op lock
func lock(word *uint64)

//go:gort op unlock
func unlock(word *uint64)

//go:gort op try_lock
func tryLock(word *uint64) bool

//go:gort op read_lock
func readLock(word *uint64)

//go:gort op read_unlock
func readUnlock(word *uint64)

//go:gort op try_read_lock
func tryReadLock(word *uint64) bool

//go:gort op write_lock
func writeLock(word *uint64)

//go:gort op write_unlock
func writeUnlock(word *uint64)

//go:gort op try_write_lock
func tryWriteLock(word *uint64) bool

//go:gort op group_add
func groupAdd(word *uint64, delta int)

//go:gort op group_wait
func groupWait(word *uint64)

//go:gort op once_begin
func onceBegin(word *uint64) bool

//go:gort op once_end
func onceEnd(word *uint64)

//go:gort op cond_ticket
func condTicket(word *uint64) int

//go:gort op cond_wait
func condWait(word *uint64, ticket int)

//go:gort op cond_signal
func condSignal(word *uint64)

//go:gort op cond_broadcast
func condBroadcast(word *uint64)

//go:gort op pool_seat
func poolSeat() uint8

//go:gort op pool_get
func poolGet(pool **poolSeats, place *any) bool

//go:gort op pool_put
func poolPut(pool **poolSeats, item any)
