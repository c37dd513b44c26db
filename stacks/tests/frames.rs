//! The frame API, against a model that keeps its frames in a `Vec`.

use gort_stacks::Slot::{Pointer, Word};
use gort_stacks::{
    FrameError, FrameLayout, FrameStack, GrowError, Root, SlotAddr, StackPool, Strategy, Value,
};

const STRATEGIES: [Strategy; 2] = [Strategy::Contiguous, Strategy::Segmented];

fn stack(strategy: Strategy) -> FrameStack {
    StackPool::new(strategy, 1 << 30).stack().unwrap()
}

fn push_many(stack: &mut FrameStack, frames: usize) {
    let layout = FrameLayout::new("filler", &[Word, Pointer]);
    (0..frames).for_each(|_| stack.push(&layout).unwrap());
}

fn pop_many(stack: &mut FrameStack, frames: usize) {
    (0..frames).for_each(|_| stack.pop().unwrap());
}

#[test]
fn random_operations_agree_with_a_model() {
    for seed in 0..200 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let layouts: Vec<_> = (0..6)
            .map(|index| {
                let len = [0, 1, 3, 9, 70, 1500][index];
                let slots: Vec<_> = (0..len).map(|_| [Word, Pointer][rng.usize(..2)]).collect();
                match seed % 3 == 0 && index == 2 {
                    true => FrameLayout::opaque("opaque", &slots),
                    false => FrameLayout::new("mapped", &slots),
                }
            })
            .collect();
        let mut stack = stack(STRATEGIES[seed as usize % 2]);
        let mut model: Vec<Vec<(SlotAddr, Value)>> = Vec::new();

        for step in 0..600 {
            let pushes = if step % 300 < 150 { 5 } else { 1 };
            match rng.usize(..12) {
                roll if roll < pushes => {
                    let layout = rng.choice(&layouts).unwrap();
                    stack.push(layout).unwrap();
                    let zero = |kind| if kind == Word { Value::Word(0) } else { Value::Pointer(0) };
                    let slots = layout.slots().iter().enumerate();
                    model.push(slots.map(|(s, &k)| (stack.address(s).unwrap(), zero(k))).collect());
                }
                0..6 => assert_eq!(stack.pop().is_ok(), model.pop().is_some(), "seed {seed}"),
                6 => stack.shrink(),
                _ if model.is_empty() => {}
                _ => {
                    let frame = rng.usize(..model.len());
                    let older = rng.usize(..=frame);
                    let target = rng.choice(&model[older]).map(|slot| slot.0);
                    let Some((address, value)) = rng.choice(&mut model[frame]) else { continue };
                    *value = match (*value, target) {
                        (Value::Word(_), _) => Value::Word(rng.u64(..)),
                        (_, Some(target)) if rng.bool() => Value::Address(target),
                        _ => Value::Pointer(rng.usize(1 << 60..1 << 61)),
                    };
                    stack.store(*address, *value).unwrap();
                }
            }
            if step % 50 == 49 {
                let mut roots = Vec::new();
                stack
                    .scan(|(Root::Precise(word) | Root::Conservative(word))| roots.push(word))
                    .unwrap();
                for &(address, value) in model.iter().flatten() {
                    assert_eq!(stack.load(address).unwrap(), value, "seed {seed}");
                    if let Value::Pointer(word @ 1..) = value {
                        assert!(roots.contains(&word), "seed {seed}");
                    }
                }
            }
        }
    }
}

#[test]
fn each_strategy_grows_in_its_own_way() {
    let [mut contiguous, mut segmented] = STRATEGIES.map(stack);
    push_many(&mut contiguous, 10_000);
    push_many(&mut segmented, 10_000);
    assert_eq!((contiguous.stats().copies, contiguous.stats().segments), (9, 0));
    assert_eq!((segmented.stats().copies, segmented.stats().segments), (0, 40));
    pop_many(&mut segmented, 10_000);
    assert_eq!(segmented.stats().bytes, 8 << 10);
}

#[test]
fn an_opaque_frame_pins_its_block_and_is_scanned_whole() {
    let mut stack = stack(Strategy::Contiguous);
    stack.push(&FrameLayout::opaque("foreign", &[Word])).unwrap();
    stack.set(0, Value::Word(0xABCD_0000)).unwrap();
    let before = stack.frames().next().unwrap().slots;
    push_many(&mut stack, 1000);
    assert_eq!(stack.frames().next().unwrap().slots, before);
    assert_eq!(stack.stats().segments, 1);

    let mut roots = Vec::new();
    stack.scan(|root| roots.push(root)).unwrap();
    assert_eq!(roots, [Root::Conservative(0xABCD_0000)]);
}

#[test]
fn a_stack_shrinks_only_after_a_whole_shallow_period() {
    let mut stack = stack(Strategy::Contiguous);
    for _ in 0..3 {
        push_many(&mut stack, 10_000);
        pop_many(&mut stack, 10_000);
        stack.shrink();
        assert_eq!(stack.stats().shrinks, 0);
    }
    assert_eq!(stack.stats().copies, 9);
    stack.shrink();
    assert_eq!((stack.stats().shrinks, stack.stats().bytes), (1, 1024));
}

#[test]
fn short_stacks_inherit_a_grown_block_but_parked_ones_do_not_multiply_it() {
    let pool = StackPool::new(Strategy::Contiguous, 1 << 30);
    push_many(&mut pool.stack().unwrap(), 1000);
    let mut heir = pool.stack().unwrap();
    push_many(&mut heir, 1000);
    assert_eq!(heir.stats().copies, 0);
    assert_eq!(pool.stack().unwrap().stats().bytes, 1024);
}

#[test]
fn stacks_that_are_deep_together_grow_in_one_step_once_others_have() {
    let pool = StackPool::new(Strategy::Contiguous, 1 << 30);
    let batch = |frames| {
        let mut stacks: Vec<_> = (0..40).map(|_| pool.stack().unwrap()).collect();
        stacks.iter_mut().for_each(|stack| push_many(stack, frames));
        stacks
    };
    let most_copies = |frames| batch(frames).iter().map(|stack| stack.stats().copies).max();
    assert!(most_copies(4000) >= Some(7));
    assert_eq!(most_copies(4000), Some(1));

    // Sizes that were not needed are not passed on.
    drop(batch(40));
    let small = batch(40).iter().filter(|stack| stack.stats().bytes <= 8 << 10).count();
    assert!(small >= 20, "{small}");
}

#[test]
fn memory_goes_back_to_the_system() {
    let pool = StackPool::new(Strategy::Contiguous, 1 << 30);
    let mut stacks: Vec<_> = (0..20_000).map(|_| pool.stack().unwrap()).collect();
    push_many(&mut stacks[0], 100_000);
    assert!(pool.mapped_bytes() >= 20_000 * 1024 + (4 << 20));
    drop(stacks);
    pool.trim();
    assert_eq!(pool.mapped_bytes(), 0);
}

#[test]
fn a_vast_stack_grows_in_place_and_leaves_its_pages_to_the_next() {
    let pool = StackPool::new(Strategy::Contiguous, 1 << 30);
    let mut first = pool.stack().unwrap();
    push_many(&mut first, 60_000);
    let (before, local) = (first.stats(), first.address(0).unwrap());
    first.store(local, Value::Word(7)).unwrap();
    push_many(&mut first, 500_000);
    assert!(before.bytes >= 2 << 20 && first.stats().bytes >= 8 * before.bytes);
    assert_eq!((first.stats().copies, first.load(local).unwrap()), (before.copies, Value::Word(7)));

    drop(first);
    let (kept, mut second) = (pool.mapped_bytes(), pool.stack().unwrap());
    push_many(&mut second, 60_000);
    assert_eq!(pool.mapped_bytes(), kept);
    pool.trim();
    assert!(pool.mapped_bytes() < kept / 2);
    pop_many(&mut second, 60_000);
}

#[test]
fn overflow_is_an_error_that_leaves_the_stack_usable() {
    for strategy in STRATEGIES {
        let mut stack = StackPool::new(strategy, 64 << 10).stack().unwrap();
        let layout = FrameLayout::new("f", &[Word]);
        let error = std::iter::repeat_with(|| stack.push(&layout)).find_map(Result::err).unwrap();
        assert!(matches!(error, FrameError::Grow(GrowError::Overflow { limit: 65536 })));
        assert_eq!(stack.stats().bytes, 64 << 10);
        stack.set(0, Value::Word(1)).unwrap();
        let frames = stack.frames().len();
        pop_many(&mut stack, frames);
        assert!(matches!(stack.pop(), Err(FrameError::Empty)));
    }
}

#[test]
fn misuse_is_refused() {
    let layout = FrameLayout::new("f", &[Word, Pointer]);
    let [mut stack, mut other] = STRATEGIES.map(stack);
    assert!(matches!(stack.get(0), Err(FrameError::Empty)));
    stack.push(&layout).unwrap();
    other.push(&layout).unwrap();
    let outer = stack.address(1).unwrap();
    assert!(matches!(other.load(outer), Err(FrameError::Stale)));
    assert!(matches!(stack.get(2), Err(FrameError::NoSuchSlot { slot: 2, .. })));
    assert!(matches!(stack.set(1, Value::Word(1)), Err(FrameError::WrongKind { .. })));

    stack.push(&layout).unwrap();
    let inner = stack.address(0).unwrap();
    assert!(matches!(stack.store(outer, Value::Address(inner)), Err(FrameError::Outlives { .. })));
    stack.pop().unwrap();
    stack.push(&layout).unwrap();
    assert!(matches!(stack.load(inner), Err(FrameError::Stale)));

    stack.set(1, Value::Pointer(7)).unwrap();
    let error = stack.scan(|_| {}).unwrap_err().to_string();
    assert_eq!(error, "slot 1 of f holds the integer 7 where a pointer should be");
}
