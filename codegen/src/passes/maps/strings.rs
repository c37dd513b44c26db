//! The strings of keys: the steps of [`gort_runtime::abi::maps`]' hash for them, and their equality.

use gort_runtime::abi::maps::{GOLDEN, MEDIUM, SHORT};

use crate::Type::{I8, I32, I64};
use crate::ir::WORD;
use crate::{BlockId, Builder, Op, Operand, Var};

/// A medium string is read in blocks of this size, in pairs that work inward from its ends.
const BLOCK: usize = 2 * WORD;

/// A string that is looked for.
pub(super) struct Text {
    start: Operand,
    len: Operand,
    /// What determines it, if it is short.
    words: [Var; 2],
    may_be_medium: bool,
}

impl Text {
    /// Mixes a string into `state`. One that is too long goes `elsewhere`.
    pub fn mix(
        builder: &mut Builder,
        [start, len]: [Operand; 2],
        [seed, state]: [Var; 2],
        may_be_medium: bool,
        elsewhere: BlockId,
    ) -> (Var, Self) {
        let secret = builder.value(Op::Mul, (seed, GOLDEN as i64));
        let secret = builder.value(Op::RotateLeft, (secret, 32));
        let absorb = |builder: &mut Builder, lane: Var, [low, high]: [Var; 2]| {
            let [low, high] =
                [(low, lane), (high, secret)].map(|pair| builder.value(Op::Xor, pair));
            builder.fold(low, high)
        };
        let (mixed, done) = (builder.var(I64), builder.new_block());
        let longer = if may_be_medium { builder.new_block() } else { elsewhere };
        builder.require(Op::LeU, len, SHORT as i64, longer);
        let words = short_words(builder, start, len);
        let short = absorb(builder, state, words);
        builder.set(mixed, short);
        builder.jump(done);

        if may_be_medium {
            builder.block = longer;
            builder.require(Op::LeU, len, MEDIUM as i64, elsewhere);
            words.into_iter().for_each(|word| builder.set(word, 0));
            let back = builder.value(Op::Add, (state, secret));
            let lanes =
                [builder.value(Op::Move, (state,)), builder.value(Op::RotateLeft, (back, 17))];
            each_pair(builder, len, |builder, skipped| {
                for (lane, block) in lanes.into_iter().zip(pair(builder, start, len, skipped)) {
                    let next = absorb(builder, lane, block);
                    builder.set(lane, next);
                }
            });
            builder.assign(&[mixed], Op::Xor, &lanes[..]);
            builder.jump(done);
        }
        builder.block = done;
        (builder.value(Op::Add, (mixed, len)), Self { start, len, words, may_be_medium })
    }

    /// Goes on if the string with these parts is the same.
    pub fn compare(&self, builder: &mut Builder, [other, len]: [Var; 2], differs: BlockId) {
        let done = builder.new_block();
        let require_same = |builder: &mut Builder, ours: &[Var], theirs: &[Var]| {
            let pairs = ours.iter().zip(theirs);
            pairs.for_each(|(&our, &their)| builder.require(Op::Eq, our, their, differs));
        };
        builder.require(Op::Eq, self.len, len, differs);
        builder.require(Op::Ne, self.start, other, done);
        if self.may_be_medium {
            let is_medium = builder.value(Op::LtU, (SHORT as i64, self.len));
            builder.when(is_medium, |builder| {
                each_pair(builder, self.len, |builder, skipped| {
                    let [ours, theirs] = [self.start, other.into()]
                        .map(|start| pair(builder, start, self.len, skipped));
                    require_same(builder, ours.as_flattened(), theirs.as_flattened());
                });
                builder.jump(done);
            });
        }
        let theirs = short_words(builder, other.into(), self.len);
        require_same(builder, &self.words, &theirs);
        builder.fall_into(done);
    }
}

/// Runs `visit` for each pair of blocks of a medium string, with the bytes that lie outside them.
fn each_pair(builder: &mut Builder, len: Operand, mut visit: impl FnMut(&mut Builder, usize)) {
    let done = builder.new_block();
    visit(builder, 0);
    for skipped in (BLOCK..MEDIUM.div_ceil(2)).step_by(BLOCK) {
        builder.require(Op::LtU, 2 * skipped as i64, len, done);
        visit(builder, skipped);
    }
    builder.fall_into(done);
}

fn pair(builder: &mut Builder, start: Operand, len: Operand, skipped: usize) -> [[Var; 2]; 2] {
    let from_end = builder.value(Op::Sub, (len, (skipped + BLOCK) as i64));
    let back = builder.value(Op::Offset, (start, from_end));
    let mut block = |base: Operand, at| [at, at + WORD].map(|at| builder.field(I64, base, at));
    [block(start, skipped), block(back.into(), 0)]
}

/// The two words that, with its length, determine a short string.
fn short_words(builder: &mut Builder, start: Operand, len: Operand) -> [Var; 2] {
    let words = [(); 2].map(|()| builder.value(Op::Move, (0,)));
    let [tiny, done] = [(); 2].map(|()| builder.new_block());
    builder.require(Op::LeU, 4, len, tiny);
    let (last, step) = (builder.value(Op::Sub, (len, 4)), builder.value(Op::ShrU, (len, 3)));
    let step = builder.value(Op::Shl, (step, 2));
    let back = builder.value(Op::Sub, (last, step));
    let halves: [[Operand; 2]; 2] = [[0.into(), back.into()], [last.into(), step.into()]];
    for (word, offsets) in words.into_iter().zip(halves) {
        let [low, high] = offsets.map(|offset| builder.widened(I32, start, offset));
        let joined = builder.join(low, high, 4);
        builder.set(word, joined);
    }
    builder.jump(done);

    builder.block = tiny;
    builder.require(Op::Ne, len, 0, done);
    let (middle, last) = (builder.value(Op::ShrU, (len, 1)), builder.value(Op::Sub, (len, 1)));
    let offsets: [Operand; 3] = [0.into(), middle.into(), last.into()];
    let [first, middle, last] = offsets.map(|offset| builder.widened(I8, start, offset));
    let joined = builder.join(first, middle, 4);
    builder.set(words[0], joined);
    builder.set(words[1], last);
    builder.fall_into(done);
    words
}
