//! The host's end of package `internal/bridge`: the functions that it declares, by their names.
//!
//! Invariant: the bridge passes only the address of an [`Order`] or an [`Exchange`] that it was given,
//! from the goroutine that it was given to, and before that call has ended.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{Either, select};
use gort_runtime::abi::Type::{self, I8, I64, Ptr};
use gort_runtime::host::{Halt, Remote, Visit};
use gort_runtime::{Channel, Extern, Fault, Select, Traceback};
use parking_lot::Mutex;

use super::call::{Desk, Order};
use super::handle::{Place, Target};
use super::host::{Hosted, Work};
use super::instance::Resident;
use super::message::{ATTACHED, Attachment};
use super::plan::PlanAddr;
use super::{Caller, Error, Writer};

/// So many bytes are worth an allocation of their own.
const MANY_BYTES: usize = 4096;

/// The bridge's kinds of attachment.
enum Kind {
    Rooted,
    Exported,
    Held,
    Foreign,
}

/// The two messages of one call, in either direction.
pub(super) struct Exchange {
    to_go: Writer,
    pub from_go: Writer,
    max_bytes: usize,
    attached_bytes: usize,
    /// It is set once an order has attachments.
    instance: Option<Remote>,
    invocation: Option<Box<Invocation>>,
}

/// What else Go's call of the host needs.
struct Invocation {
    hosted: Arc<Hosted>,
    /// Its place among the resident's exchanges.
    key: usize,
    reply: Option<Arc<Reply>>,
}

/// What an async function came to, if anything.
struct Reply {
    outcome: Mutex<Option<std::thread::Result<Writer>>>,
    /// It is closed when the function's task has ended, in whatever way.
    bell: Channel<u8>,
}

struct Ringer(Arc<Reply>);

impl Drop for Ringer {
    fn drop(&mut self) {
        self.0.bell.close();
    }
}

/// Owns an exchange whose address Go has.
pub(super) struct OpenExchange(NonNull<Exchange>);

// SAFETY: it is a box, and an exchange can be sent.
unsafe impl Send for OpenExchange {}

impl Drop for OpenExchange {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and its call or its instance has ended.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// Drops values whose destructors' panics nobody is there to hear.
struct Quietly<T>(Vec<T>);

impl<T> Drop for Quietly<T> {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|one| _ = catch_unwind(AssertUnwindSafe(|| drop(one))));
    }
}

impl Drop for Exchange {
    #[inline]
    fn drop(&mut self) {
        if !(self.to_go.attachments.is_empty() && self.from_go.attachments.is_empty()) {
            self.drop_attachments();
        }
    }
}

impl Exchange {
    #[inline]
    pub fn new(to_go: Writer, max_bytes: usize) -> Self {
        Self {
            to_go,
            from_go: Writer::default(),
            max_bytes,
            attached_bytes: 0,
            instance: None,
            invocation: None,
        }
    }

    /// The message from Go, if so many more bytes fit. Shared parts could make it any size.
    #[inline]
    fn room_for(&mut self, bytes: usize) -> Result<&mut Writer, Halt> {
        let Writer { words, attachments } = &self.from_go;
        let so_far = size_of_val(&words[..]) + size_of_val(&attachments[..]) + self.attached_bytes;
        if so_far + bytes > self.max_bytes {
            Err(Error::MemoryLimit { limit: self.max_bytes, traceback: Traceback::default() })?;
        }
        Ok(&mut self.from_go)
    }

    /// The last to hold an order may be a worker in the middle of the instance's turn. An object's
    /// destructor could panic there, or wait for that turn.
    #[cold]
    fn drop_attachments(&mut self) {
        let all = self.to_go.attachments.drain(..).chain(self.from_go.attachments.drain(..));
        let objects = Vec::from_iter(all.filter(|it| matches!(it, Some(Attachment::Host(_)))));
        let objects = Quietly(objects);
        if let Some(instance) = self.instance.as_ref().filter(|_| !objects.0.is_empty()) {
            instance.go(async move { drop(objects) });
        }
    }

    fn put_bytes(&mut self, count: usize, bytes: &[u8]) -> Result<(), Halt> {
        let message = self.room_for(bytes.len())?;
        if bytes.len() < MANY_BYTES || count != bytes.len() {
            message.bytes(count, bytes);
            return Ok(());
        }
        // Go has read all that it was sent, and the allocator can use that memory again.
        self.to_go.words = Default::default();
        self.attached_bytes += bytes.len();
        self.from_go.word(ATTACHED);
        self.from_go.attach(Attachment::Bytes(bytes.into()));
        Ok(())
    }

    fn words(&self) -> [u64; 2] {
        [address(self.to_go.words.as_ptr()), self.to_go.words.len() as u64]
    }

    fn invocation(&mut self) -> &mut Invocation {
        self.invocation.as_mut().expect("it is a call of the host")
    }
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

fn pointer<T>(word: u64) -> *mut T {
    with_exposed_provenance_mut(word as usize)
}

/// A value that cannot cross is a Go panic.
pub(super) fn refusal(error: Error) -> Halt {
    Fault::Message(error.to_string()).into()
}

fn function<const P: usize, const R: usize>(
    name: &str,
    (params, results): ([Type; P], [Type; R]),
    body: impl Fn(&Visit, [u64; P]) -> Result<[u64; R], Halt> + Send + Sync + 'static,
) -> Extern {
    let call = move |visit: &Visit, arguments: &[u64], results: &mut [u64]| {
        results[..R].copy_from_slice(&body(visit, std::array::from_fn(|at| arguments[at]))?);
        Ok(())
    };
    Extern::visited(format!("bridge_{name}"), &params, &results, call).quick()
}

/// A function whose first argument is an exchange.
fn method<const P: usize, const R: usize>(
    name: &str,
    signature: ([Type; P], [Type; R]),
    body: impl Fn(&Visit, &mut Exchange, [u64; P]) -> Result<[u64; R], Halt> + Send + Sync + 'static,
) -> Extern {
    function(name, signature, move |visit, words| {
        // SAFETY: the invariant.
        body(visit, unsafe { &mut *pointer(words[0]) }, words)
    })
}

/// Those that may run the user's code, if only a destructor, are brief and not quick.
pub(super) fn externs() -> Vec<Extern> {
    vec![
        function("open", ([I64], [I64, I64, Ptr, Ptr, I64, Ptr, I64]), |visit, [order]| {
            // SAFETY: the invariant.
            let Order { action, place, plan, exchange: cell, .. } = unsafe { &*pointer(order) };
            // SAFETY: the same.
            let exchange = unsafe { &mut *cell.get() };
            if !exchange.to_go.attachments.is_empty() {
                exchange.instance = Some(visit.instance());
            }
            let ([words, count], [index, root]) = (exchange.words(), place.words());
            Ok([*action as u64, index, root, plan.0, address(cell.get()), words, count])
        }),
        method("take", ([I64, I64], [I64, I64, Ptr]), |visit, exchange, [_, index]| {
            Ok(take(
                Resident::of(visit),
                exchange.to_go.attachments.get_mut(index as usize).and_then(Option::take),
            ))
        }),
        method("put", ([I64, I64], []), |_, exchange, [_, word]| {
            exchange.room_for(0)?.word(word);
            Ok([])
        }),
        method("put_bytes", ([I64, I64, Ptr, I64], []), |_, exchange, [_, count, data, len]| {
            // SAFETY: they are the bytes of a Go value.
            let bytes = (len > 0)
                .then(|| unsafe { std::slice::from_raw_parts(pointer(data), len as usize) });
            exchange.put_bytes(count as usize, bytes.unwrap_or_default())?;
            Ok([])
        })
        .borrowing(),
        method("put_handle", ([I64, Ptr, Ptr], []), |visit, exchange, [_, value, plan]| {
            // SAFETY: it is an argument, which escapes.
            let place = Place::Rooted(unsafe { visit.root(pointer(value)) }.into());
            let link = Resident::of(visit).link().clone();
            exchange.room_for(0)?.attach(Attachment::Go(Target {
                link,
                place,
                plan: PlanAddr(plan),
            }));
            Ok([])
        }),
        method("put_object", ([I64, Ptr], []), |visit, exchange, [_, object]| {
            exchange.instance.get_or_insert_with(|| visit.instance());
            exchange.room_for(0)?.attach(Attachment::Host(held(visit, object)));
            Ok([])
        }),
        function("release", ([I64], []), |visit, [number]| {
            let held = Resident::of(visit).held.lock().remove(number as usize);
            drop(Quietly(vec![held]));
            Ok([])
        })
        .brief(),
        method("over", ([I64], [Ptr]), |visit, exchange, _| {
            let over = match &exchange.invocation {
                Some(invocation) => invocation.reply.as_ref().map(|reply| reply.bell.clone()),
                None => visit.errand().and_then(|it| Some(Desk::of(&it)?.lock().over())),
            };
            Ok([address(visit.share(&over.unwrap_or(Channel::nil()))?)])
        }),
        function("begin_function", ([I64], [I64, Ptr]), |visit, [index]| {
            let resident = Resident::of(visit);
            let (hosted, plan) =
                resident.interface.hosted[index as usize].as_ref().expect("it is imported");
            Ok([begin(resident, hosted.clone()), plan.address().0])
        }),
        function("begin_callback", ([Ptr], [I64]), |visit, [object]| {
            let hosted =
                held(visit, object).downcast().map_err(|_| refusal(super::message::misread()))?;
            Ok([begin(Resident::of(visit), hosted)])
        }),
        method("run", ([I64], [I8]), |visit, exchange, _| Ok([run(visit, exchange)?.into()]))
            .brief(),
        method("answer", ([I64], [Ptr, I64]), |_, exchange, _| {
            match exchange.invocation().reply.take().map(|reply| reply.outcome.lock().take()) {
                None => {}
                Some(None) => return Ok([0, 0]),
                Some(Some(Ok(results))) => exchange.to_go = results,
                Some(Some(Err(panic))) => std::panic::resume_unwind(panic),
            }
            Ok(exchange.words())
        }),
        function("end", ([I64], []), |visit, [exchange]| {
            // SAFETY: the invariant.
            let key = unsafe { &mut *pointer::<Exchange>(exchange) }.invocation().key;
            let _ended = Resident::of(visit).exchanges.lock().remove(key);
            Ok([])
        })
        .brief(),
    ]
}

impl Place {
    /// The index of an export, and the address of an `any`. One of them counts.
    fn words(&self) -> [u64; 2] {
        match self {
            Self::Export(index) => [*index as u64, 0],
            Self::Rooted(root) => [0, root.address().get() as u64],
        }
    }
}

fn take(resident: &Resident, attachment: Option<Attachment>) -> [u64; 3] {
    match attachment {
        Some(Attachment::Go(target)) if target.link.instance.is(&resident.link().instance) => {
            let [index, root] = target.place.words();
            [if root == 0 { Kind::Exported } else { Kind::Rooted } as u64, index, root]
        }
        Some(Attachment::Host(held)) => {
            [Kind::Held as u64, resident.held.lock().insert(held) as u64, 0]
        }
        _ => [Kind::Foreign as u64, 0, 0],
    }
}

/// What the bridge's `Object` stands for.
fn held(visit: &Visit, object: u64) -> super::message::Held {
    // SAFETY: it points to its number, which is not released while it is alive.
    Resident::of(visit).held.lock()[unsafe { pointer::<usize>(object).read() }].clone()
}

fn begin(resident: &Resident, hosted: Arc<Hosted>) -> u64 {
    let mut exchanges = resident.exchanges.lock();
    let mut exchange = Box::new(Exchange::new(Writer::default(), resident.link().max_bytes));
    exchange.invocation =
        Some(Box::new(Invocation { hosted, key: exchanges.vacant_key(), reply: None }));
    let exchange = NonNull::from(Box::leak(exchange));
    exchanges.insert(OpenExchange(exchange));
    address(exchange.as_ptr())
}

/// Starts the host's function, and says whether it has yet to finish.
fn run(visit: &Visit, exchange: &mut Exchange) -> Result<bool, Halt> {
    let Exchange { to_go, from_go, invocation, .. } = exchange;
    let Invocation { hosted, reply, .. } =
        &mut **invocation.as_mut().expect("it is a call of the host");
    let work = (hosted.start)(&Caller(visit), &mut from_go.reader(), to_go).map_err(refusal)?;
    *reply = work.map(|work| dispatch(visit, work, hosted.can_fail()));
    Ok(reply.is_some())
}

/// Sees to it that someone polls `work`: the host's executor, or else the caller, or else the workers.
fn dispatch(visit: &Visit, mut work: Work, can_fail: bool) -> Arc<Reply> {
    let (resident, errand) = (Resident::of(visit), visit.errand());
    let desk = errand.as_deref().and_then(Desk::of);
    let abandoned =
        desk.filter(|_| can_fail).map_or(Channel::nil(), |desk| desk.lock().abandoned());
    let reply = Arc::new(Reply { outcome: Mutex::default(), bell: Channel::new(0) });
    let (ringer, gone, outer) = (Ringer(reply.clone()), resident.gone.clone(), errand.clone());
    let task = Box::pin(async move {
        let race = async {
            let unwanted = Select::new().recv(&abandoned, drop).recv(&gone, drop).into_future();
            let work = std::future::poll_fn(move |context| match &outer {
                Some(errand) => errand.within(|| work.as_mut().poll(context)),
                None => work.as_mut().poll(context),
            });
            if let Either::Right((results, _)) = select(pin!(unwanted), work).await {
                Some(results)
            } else {
                None
            }
        };
        let outcome = AssertUnwindSafe(race).catch_unwind().await;
        let ringer = ringer;
        *ringer.0.outcome.lock() = outcome.transpose();
    });
    let posted = match (&resident.executor, desk) {
        (Some(spawn), _) => {
            spawn(task);
            return reply;
        }
        (None, Some(desk)) => desk.lock().post(task),
        (None, None) => Err(task as _),
    };
    match posted {
        Ok(caller) => caller.into_iter().for_each(std::task::Waker::wake),
        Err(task) => resident.link().instance.go(task),
    }
    reply
}
