//! The runtime's operations, as compiled code calls them.
//!
//! Each is an `unsafe fn` of the processor and five argument words. Its safety condition is the same
//! for all: the words have the types in the table below, and are what its description says.

#![allow(clippy::missing_safety_doc, reason = "the module's header gives the one condition")]

mod channels;
mod control;
mod gates;
mod inspection;
mod keys;
pub(super) mod maps;
mod memory;
mod pools;
mod waits;

use gort_stacks::arch::{self, Helper, Reply};
use gort_stacks::raw::Pc;

pub(super) use self::channels::ChannelObject;
pub(super) use self::gates::WaitTable;
pub(super) use self::maps::{Maps, RecentKinds};
pub(super) use self::pools::Pools;
pub(super) use self::waits::Wait;
use super::abi::Type;
use super::hooks::serve;

type Words = [u64; 5];

fn pointer<T>(word: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(word as usize)
}

/// What may happen to a goroutine while it is in a [`Service`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: it cannot be scanned, moved or unwound, so the call needs no map.
    Leaf,
    /// Anything. The call's pointer arguments must be in its map.
    Safepoint,
    /// It unwinds, and the call does not return.
    Unwinds,
}

macro_rules! services {
    ($($(#[$doc:meta])* $variant:ident = $module:ident::$name:ident($($param:ident),*) $(-> $result:ident)?, $effect:ident;)*) => {
        /// An operation of the runtime. It takes at most five words, and gives at most one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Service {
            $($(#[$doc])* $variant,)*
        }

        impl Service {
            /// Every service.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in the IR's text form.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($name),)* }
            }

            /// The types of its parameters.
            pub fn params(self) -> &'static [Type] {
                match self { $(Self::$variant => &[$(Type::$param),*],)* }
            }

            /// The type of its result, if it has one.
            pub fn results(self) -> &'static [Type] {
                match self { $(Self::$variant => &[$(Type::$result)?],)* }
            }

            /// What may happen during it.
            pub fn effect(self) -> Effect {
                match self { $(Self::$variant => Effect::$effect,)* }
            }

            /// The function to give to its [way out](Self::way_out), in rax.
            pub fn helper(self) -> Helper {
                match self {
                    $(Self::$variant => {
                        unsafe extern "C" fn helper(a: u64, b: u64, c: u64, d: u64, e: u64, owner: *mut ()) -> Reply {
                            // SAFETY: the machine passes its owner, and the program is sound.
                            unsafe { serve(owner, |processor| $module::$name(processor, [a, b, c, d, e])) }
                        }
                        helper
                    })*
                }
            }
        }
    };
}

impl Service {
    /// The code that takes a call of it to the thread's own stack.
    pub fn way_out(self) -> Pc {
        match self.effect() {
            _ if self == Self::MoveData => arch::move_data(),
            _ if self == Self::FindByte => arch::find_byte(),
            Effect::Leaf => arch::call_leaf(),
            _ => arch::call_helper(),
        }
    }

    /// Whether it may keep its pointer arguments, or pass on what they lead to. One that does not
    /// lets those objects live in a frame.
    pub fn keeps_pointers(self) -> bool {
        use Service::*;
        !matches!(
            self,
            ZeroBytes
                | MoveData
                | CompareBytes
                | FindByte
                | ValuesEqual
                | HashValue
                | MapLen
                | MapFind
                | PoolGet
                | MapDelete
                | ReadStats
                | Fail
                | Recover
                | Lock
                | TryLock
                | Unlock
                | ReadLock
                | TryReadLock
                | ReadUnlock
                | WriteLock
                | TryWriteLock
                | WriteUnlock
                | GroupAdd
                | GroupWait
                | OnceBegin
                | OnceEnd
        )
    }
}

services! {
    /// `(element layout, len)`: a zeroed array. A negative length panics.
    NewArray = memory::new_array(I64, I64) -> Ptr, Safepoint;
    /// `(element layout, len)`: how many elements such an array really has room for.
    ArrayCapacity = memory::array_capacity(I64, I64) -> I64, Leaf;
    /// `(size, array of words, len)`: the layout whose pointers are in the words with those indices.
    MakeLayout = memory::make_layout(I64, Ptr, I64) -> I64, Leaf;
    /// `(to, from, bytes)`. The two may overlap, and may hold pointers.
    MoveBytes = memory::move_bytes(Ptr, Ptr, I64), Leaf;
    /// The same, for bytes that hold no pointer.
    MoveData = memory::move_data(Ptr, Ptr, I64), Leaf;
    /// `(address, address, bytes)`: -1, 0 or 1, by the first bytes that differ.
    CompareBytes = memory::compare_bytes(Ptr, Ptr, I64) -> I64, Leaf;
    /// `(address, bytes, byte)`: the index of the first that is equal to it, or -1.
    FindByte = memory::find_byte(Ptr, I64, I8) -> I64, Leaf;
    /// `(to, bytes)`.
    ZeroBytes = memory::zero_bytes(Ptr, I64), Leaf;
    /// Collects and sweeps: Go's `runtime.GC`.
    Collect = memory::collect(), Safepoint;
    /// The bytes of the objects that are allocated, and of maps' tables: Go's `HeapAlloc`.
    HeapBytes = memory::heap_bytes() -> I64, Leaf;
    /// `(object, closure)`: the closure is to be called with the object when that is found dead. A
    /// nil closure removes the finalizer. It gives 0 if there is one already.
    SetFinalizer = memory::set_finalizer(Ptr, Ptr) -> I8, Leaf;
    /// `(object, closure)`: the closure is to be called once the object has been freed. It gives an
    /// id, or 0 for an object outside the heap.
    AddCleanup = memory::add_cleanup(Ptr, Ptr) -> I64, Leaf;
    /// `(id)`.
    CancelCleanup = memory::cancel_cleanup(I64), Leaf;
    /// `(object)`: a weak reference to it.
    MakeWeak = memory::make_weak(Ptr) -> Ptr, Safepoint;
    /// `(weak reference)`: its object, or nil once that is dead.
    LoadWeak = memory::load_weak(Ptr) -> Ptr, Leaf;

    /// `(closure)`: starts a goroutine.
    Spawn = control::spawn(Ptr), Safepoint;
    /// Lets other goroutines run: Go's `Gosched`.
    Gosched = control::gosched(), Safepoint;
    /// `(nanoseconds)`.
    Sleep = control::sleep(I64), Safepoint;
    /// The nanoseconds on the runtime's clock.
    Now = control::now() -> I64, Leaf;
    /// The number of compiled goroutines that are alive.
    CountGoroutines = control::count_goroutines() -> I64, Leaf;
    /// `(index, arguments, results)`: calls a Rust function, with a word for each value.
    CallExtern = control::call_extern(I64, Ptr, Ptr), Safepoint;
    /// `(type, data)`: panics with two words that the front end gives meaning to.
    Panic = control::panic(Ptr, Ptr), Unwinds;
    /// `(text, len)`: panics with a message.
    Fail = control::fail(Ptr, I64), Unwinds;
    /// `(code, operand, operand)`: panics with the fault of a [`FaultCode`](super::abi::FaultCode).
    Fault = control::fault(I64, I64, I64), Unwinds;
    /// Runs all landing pads and ends the goroutine.
    Goexit = control::goexit(), Unwinds;
    /// `(place for two words)`: stops the panic that has landed in this frame or in its caller's,
    /// and says whether there was one. The place gets its value, or zeros.
    Recover = control::recover(Ptr) -> I8, Safepoint;
    /// `(text, len)`: after `recover`, lets the panic go on with this message in place of its value.
    RewordPanic = control::reword_panic(Ptr, I64), Leaf;
    /// `(place for two words)`: the oldest panic that the newest has replaced and that has a value of
    /// the front end's, if there is one.
    ReplacedPanic = control::replaced_panic(Ptr) -> I8, Leaf;
    /// `(text, len)`: gives that panic this message in place of its value.
    RewordReplaced = control::reword_replaced(Ptr, I64), Leaf;
    /// Forgets the panic that has landed in this frame, if it has been recovered.
    Settle = control::settle(), Safepoint;
    /// Goes on with what has landed in this frame, unless it has been recovered. A landing pad must
    /// do this before its function returns.
    Resume = control::resume(), Safepoint;

    /// `(element layout, capacity)`: a channel.
    MakeChannel = channels::make_channel(I64, I64) -> Ptr, Safepoint;
    /// `(channel, address of the value)`.
    Send = channels::send(Ptr, Ptr), Safepoint;
    /// `(channel, place for the value)`: 1, or 0 and a zero value if the channel is closed.
    Receive = channels::receive(Ptr, Ptr) -> I8, Safepoint;
    /// `(channel)`.
    Close = channels::close(Ptr), Safepoint;
    /// `(channel)`: the number of buffered values.
    ChannelLen = channels::channel_len(Ptr) -> I64, Leaf;
    /// `(channel)`.
    ChannelCapacity = channels::channel_capacity(Ptr) -> I64, Leaf;
    /// `(channel, whether to send)`: 0 if a select of that one case would take its default.
    ChannelMayBeReady = channels::channel_may_be_ready(Ptr, I64) -> I8, Leaf;
    /// `(array of `[`SelectCase`](super::abi::SelectCase)`, len, timeout)`: twice the index of the
    /// case that was carried out, plus 1 unless its channel was closed; or -1 after `timeout`
    /// nanoseconds. A timeout of 0 is Go's `default`, and a negative one is none.
    Select = channels::select_case(Ptr, I64, I64) -> I64, Safepoint;

    /// `(`[`MapType`](super::abi::MapType)`, hint)`: a map with room for about that many entries.
    MakeMap = maps::make_map(Ptr, I64) -> Ptr, Safepoint;
    /// `(map type, map, address of the key)`: the address of the value, or nil. Such an address is
    /// the entry's until the map is next written, and keeps the map alive from a frame. After a
    /// write it may still be held, but what it leads to is unspecified.
    MapFind = maps::map_find(Ptr, Ptr, Ptr) -> Ptr, Safepoint;
    /// `(map type, map, address of the key)`: the address of the value, which is zeros if the entry
    /// is new. A nil map panics. The key must not lie in this map's own table.
    MapAssign = maps::map_assign(Ptr, Ptr, Ptr) -> Ptr, Safepoint;
    /// `(map type, map, address of the key)`: whether there was such an entry.
    MapDelete = maps::map_delete(Ptr, Ptr, Ptr) -> I8, Safepoint;
    /// `(map)`.
    MapClear = maps::map_clear(Ptr), Safepoint;
    /// `(map)`: the number of entries.
    MapLen = maps::map_len(Ptr) -> I64, Leaf;
    /// `(map)`: a copy, which is nil if the map is.
    MapClone = maps::map_clone(Ptr) -> Ptr, Safepoint;
    /// `(place for a `[`MapCursor`](super::abi::MapCursor)`, map)`: starts a loop.
    MapRange = maps::map_range(Ptr, Ptr), Safepoint;
    /// `(cursor)`: the address of the next key, with that of its value in the cursor's first word.
    /// At the end it gives nil, and closes the cursor.
    MapNext = maps::map_next(Ptr) -> Ptr, Safepoint;
    /// `(cursor)`: closes it, if it is open. Otherwise the map cannot shrink until a collection.
    MapEnd = maps::map_end(Ptr), Leaf;
    /// `(`[`KeyType`](super::abi::KeyType)`, address, address)`: Go's `==`, which may panic.
    ValuesEqual = keys::values_equal(Ptr, Ptr, Ptr) -> I8, Safepoint;
    /// `(key type, address, seed)`: a hash that equal values share. It may panic.
    HashValue = keys::hash_value(Ptr, Ptr, I64) -> I64, Safepoint;

    /// `(pool, place for two pointers)`: 1 and an item, or 0 and zeros. A pool is one pointer word,
    /// which is valid when null.
    PoolGet = pools::pool_get(Ptr, Ptr) -> I8, Leaf;
    /// `(pool, pointer, pointer)`. An item whose first word is null is ignored, as Go ignores nil.
    PoolPut = pools::pool_put(Ptr, Ptr, Ptr), Safepoint;

    /// `(mutex)`. This and the other locks are each one word, which is valid when zero. Code may try
    /// `compare_swap` first: a mutex that is held and has no waiters is 2.
    Lock = gates::lock(Ptr), Safepoint;
    /// `(mutex)`: whether it was taken.
    TryLock = gates::try_lock(Ptr) -> I8, Leaf;
    /// `(mutex)`.
    Unlock = gates::unlock(Ptr), Safepoint;
    /// `(rwmutex)`. One that has no waiters is 2 while a writer holds it, or else 4 for each reader.
    ReadLock = gates::read_lock(Ptr), Safepoint;
    /// `(rwmutex)`: whether it was taken.
    TryReadLock = gates::try_read_lock(Ptr) -> I8, Leaf;
    /// `(rwmutex)`.
    ReadUnlock = gates::read_unlock(Ptr), Safepoint;
    /// `(rwmutex)`.
    WriteLock = gates::write_lock(Ptr), Safepoint;
    /// `(rwmutex)`: whether it was taken.
    TryWriteLock = gates::try_write_lock(Ptr) -> I8, Leaf;
    /// `(rwmutex)`.
    WriteUnlock = gates::write_unlock(Ptr), Safepoint;
    /// `(wait group, delta)`.
    GroupAdd = gates::group_add(Ptr, I64), Safepoint;
    /// `(wait group)`.
    GroupWait = gates::group_wait(Ptr), Safepoint;
    /// `(once)`: 1 if the caller is to do the work and then `once_end`, or 0 when that is done.
    OnceBegin = gates::once_begin(Ptr) -> I8, Safepoint;
    /// `(once)`.
    OnceEnd = gates::once_end(Ptr), Leaf;
    /// `(cond)`: a ticket to wait with, which is taken before the lock is released.
    CondTicket = gates::cond_ticket(Ptr) -> I64, Leaf;
    /// `(cond, ticket)`.
    CondWait = gates::cond_wait(Ptr, I64), Safepoint;
    /// `(cond)`.
    CondSignal = gates::cond_signal(Ptr), Leaf;
    /// `(cond)`.
    CondBroadcast = gates::cond_broadcast(Ptr), Leaf;

    /// `(place for 12 words)`: the bytes and the objects allocated now, and ever; the next goal; the
    /// bytes of spans, and resident; of stacks; of the rest; the collections; the nanoseconds of the
    /// last pause, and of all. Maps' tables count as allocated.
    ReadStats = inspection::read_stats(Ptr), Safepoint;
    /// `(skip, array of words, len)`: stores the return addresses of the calling frame and its
    /// callers, after the first `skip` and without wrappers, and gives their number.
    Callers = inspection::callers(I64, Ptr, I64) -> I64, Safepoint;
    /// `(address in code, place for 6 words)`: the function's name and its file, each a pointer and
    /// a length, the line, and where the function starts. It gives 0 if the address is not in the program.
    DescribeCode = inspection::describe_code(I64, Ptr) -> I8, Leaf;
    /// `(buffer, len)`: writes what fits of the goroutine's traceback, and gives its whole length.
    WriteTraceback = inspection::write_traceback(Ptr, I64) -> I64, Safepoint;
    /// `(percent)`: sets `GOGC`, and gives the old value. A negative one is `off`.
    SetGcPercent = inspection::set_gc_percent(I64) -> I64, Leaf;
    /// `(bytes)`: sets `GOMEMLIMIT` unless it is negative, and gives the old value.
    SetMemoryLimit = inspection::set_memory_limit(I64) -> I64, Leaf;
    /// `(bytes)`: sets the limit of a stack, at most to the configured one, and gives the old value.
    SetStackLimit = inspection::set_stack_limit(I64) -> I64, Leaf;
    /// `(count)`: if it is positive, lets only so many of the runtime's workers run at once. It gives
    /// the configured number, which is the most.
    LimitWorkers = inspection::limit_workers(I64) -> I64, Leaf;
    /// The nanoseconds since 1970.
    WallClock = inspection::wall_clock() -> I64, Leaf;
    /// Whether the runtime has a seed, and so a virtual clock.
    IsSeeded = inspection::is_seeded() -> I8, Leaf;
    /// `(status)`: ends the instance with [`Error::Exit`](crate::Error::Exit), and does not return.
    Exit = inspection::exit(I64), Safepoint;
    /// Returns free memory to the system.
    ReleaseMemory = inspection::release_memory(), Safepoint;
}
