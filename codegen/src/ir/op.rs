//! The operations.

use gort_runtime::abi::Service;

macro_rules! ops {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// What an instruction does. Integers wrap, and have no sign until an operation gives them
        /// one. A truth value is an `i8` that is 0 or 1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $variant,)*
            /// An operation of the runtime.
            Service(Service),
        }

        impl Op {
            /// Its name in the text form.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Service(service) => service.name(),
                }
            }

            /// The operation that has this name.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => Service::ALL.iter().find(|service| service.name() == name).copied().map(Self::Service),
                }
            }
        }
    };
}

ops! {
    /// `x`: the same value.
    Move "move",
    /// `condition, x, y`: `x` if the integer is not zero, and otherwise `y`.
    Choose "choose",

    /// `x, y`: of integers or of floats.
    Add "add",
    /// `x, y`: of integers or of floats.
    Sub "sub",
    /// `x, y`: of integers or of floats.
    Mul "mul",
    /// `x, y`: of floats, or of signed integers. Those panic at zero, and wrap.
    Div "div",
    /// `x`: of an integer or a float.
    Neg "neg",
    /// `x, y`: unsigned. It panics at zero.
    DivU "div_u",
    /// `x, y`: with the sign of `x`. It panics at zero.
    Rem "rem",
    /// `x, y`: unsigned. It panics at zero.
    RemU "rem_u",
    /// `x, y`: the high half of the unsigned product.
    MulHighU "mul_high_u",
    /// `x, y`.
    And "and",
    /// `x, y`.
    Or "or",
    /// `x, y`.
    Xor "xor",
    /// `x`: every bit flipped.
    Not "not",
    /// `x, count`. Here and below, the count is any integer, taken modulo the width.
    Shl "shl",
    /// `x, count`: signed.
    Shr "shr",
    /// `x, count`: unsigned.
    ShrU "shr_u",
    /// `x, count`.
    RotateLeft "rotate_left",
    /// `x`.
    LeadingZeros "leading_zeros",
    /// `x`.
    TrailingZeros "trailing_zeros",
    /// `x`.
    CountOnes "count_ones",
    /// `x`.
    SwapBytes "swap_bytes",
    /// `x`: of a float.
    Sqrt "sqrt",
    /// `x`: of a float.
    Abs "abs",
    /// `x`: of a float.
    Floor "floor",
    /// `x`: of a float.
    Ceil "ceil",
    /// `x`: a float, rounded toward zero.
    Trunc "trunc",
    /// `x`: a float, rounded to the nearest integer, and from half-way to the even one.
    Nearest "nearest",

    /// `x, y`: of any type.
    Eq "eq",
    /// `x, y`: of any type.
    Ne "ne",
    /// `x, y`: of floats or of signed integers.
    Lt "lt",
    /// `x, y`: of floats or of signed integers.
    Le "le",
    /// `x, y`: of unsigned integers.
    LtU "lt_u",
    /// `x, y`: of unsigned integers.
    LeU "le_u",

    /// `x`: the number as the result's type, with integers signed. A float saturates, and NaN is 0.
    Convert "convert",
    /// `x`: the same, with integers unsigned.
    ConvertU "convert_u",
    /// `x`: the same bits as another type of that size. An integer made from a pointer keeps nothing
    /// alive, and does not follow a stack that moves.
    Bitcast "bitcast",

    /// `pointer`: the same, but what it leads to does not escape by way of the result. If that may be
    /// in a frame, the result is fit only to be compared, turned into an integer or kept in that object.
    Hide "hide",

    /// `address, bytes`: a pointer into the same object.
    Offset "offset",
    /// `address, offset`.
    Load "load",
    /// `address, offset, value`.
    Store "store",
    /// `layout, to, from`. The two may overlap.
    Copy "copy",
    /// `layout, address`: fills it with zeros.
    Clear "clear",
    /// `address, offset`: starts to bring that place into the cache. It need not be valid.
    Prefetch "prefetch",
    /// `address`. Atomics are sequentially consistent, and work on aligned integers and pointers.
    AtomicLoad "atomic_load",
    /// `address, value`: the old value.
    AtomicSwap "atomic_swap",
    /// `address, integer`: the old value.
    AtomicAdd "atomic_add",
    /// `address, integer`: the old value.
    AtomicAnd "atomic_and",
    /// `address, integer`: the old value.
    AtomicOr "atomic_or",
    /// `address, expected, new`: the old value.
    CompareSwap "compare_swap",

    /// `layout`: a zeroed object in the heap.
    New "new",
    /// `bytes`: a zeroed object with no pointers, of 1 to 512 bytes, or null if that would take a call.
    TryNewBytes "try_new_bytes",
    /// An `i8` that picks this thread's private slots from the table that a pool's object starts with.
    /// It holds until the goroutine can next stop.
    PoolSeat "pool_seat",
    /// An `i64` whose top bits vary from one use to the next. It is cheap, and easy to predict.
    Noise "noise",
    /// `function, captures...`: an object in the heap that has a word for each operand. The function
    /// takes it as its first parameter, and loads capture `n` from offset `8 + 8n`. Nothing may write to it.
    Closure "closure",
    /// `callee, arguments...`. The callee is a function, an extern, an `i64` that is the address of
    /// code, or a `ptr` to a closure, which panics if it is null.
    Call "call",
    /// `callee, arguments...`: the call, as a new goroutine. The callee has no results.
    Go "go",
    /// `callee, arguments...`: the call, made when the function returns or unwinds. The callee has no
    /// results. In a loop the operands are kept in the heap; otherwise nothing is allocated.
    Defer "defer",
    /// Makes the deferred calls now, so that the function can return what they leave in its slots.
    RunDefers "run_defers",

    /// `pointer`: panics if it is null.
    CheckNil "check_nil",
    /// `index, len`: panics unless the first `i64`, unsigned, is below the second, which must not be
    /// negative.
    CheckIndex "check_index",
    /// `condition, code, x, y`: if the integer is zero, panics with the constant code and two `i64`s.
    Check "check",
    /// Lets a collection or another goroutine go first. Loops that make no call get one anyway.
    Poll "poll",
}

impl From<Service> for Op {
    fn from(service: Service) -> Self {
        Self::Service(service)
    }
}

impl Op {
    /// Whether its result depends only on its operands. A division may still panic.
    pub(crate) fn only_computes(self) -> bool {
        use Op::*;
        self.is_comparison()
            || matches!(self, Move | Choose | Convert | ConvertU | Bitcast | Offset)
            || matches!(self, Add | Sub | Mul | Div | Neg | DivU | Rem | RemU | MulHighU)
            || matches!(self, And | Or | Xor | Not | Shl | Shr | ShrU | RotateLeft)
            || matches!(self, LeadingZeros | TrailingZeros | CountOnes | SwapBytes)
            || matches!(self, Sqrt | Abs | Floor | Ceil | Trunc | Nearest)
    }

    /// Whether it gives a truth value for two operands.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::LtU | Self::LeU)
    }
}
