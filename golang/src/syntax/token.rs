//! Tokens and operators.

/// The kinds of literal. The text is the node's span, and the checker gives the value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LiteralKind {
    /// An integer, floating-point or imaginary number.
    Number,
    /// `'a'`
    Rune,
    /// A raw or interpreted string.
    String,
}

/// A prefix operator. `*x` is [`Expr::Star`](super::Expr::Star), since it may be a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnaryOp {
    /// `+x`
    Plus,
    /// `-x`
    Negate,
    /// `!x`
    Not,
    /// `^x`
    Complement,
    /// `&x`
    Address,
    /// `<-x`
    Receive,
    /// `~T`, in a constraint.
    Tilde,
}

/// An infix operator.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    AndNot,
    Shl,
    Shr,
    LogicalAnd,
    LogicalOr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    /// Whether this is one of `==`, `!=`, `<`, `<=`, `>` and `>=`.
    pub fn is_comparison(self) -> bool {
        self.precedence() == 3
    }

    /// Whether this is `<<` or `>>`.
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr)
    }

    /// The operator as it is written.
    pub fn symbol(self) -> &'static str {
        let symbols = [
            "+", "-", "*", "/", "%", "&", "|", "^", "&^", "<<", ">>", "&&", "||", "==", "!=", "<",
            "<=", ">", ">=",
        ];
        symbols[self as usize]
    }

    pub(super) fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            LogicalOr => 1,
            LogicalAnd => 2,
            Eq | Ne | Lt | Le | Gt | Ge => 3,
            Add | Sub | Or | Xor => 4,
            Mul | Div | Rem | And | AndNot | Shl | Shr => 5,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Token {
    End,
    Name,
    Literal(LiteralKind),
    Operator(BinaryOp),
    OpAssign(BinaryOp),
    IncDec(BinaryOp),
    Assign,
    Define,
    Not,
    Tilde,
    Arrow,
    LParen,
    RParen,
    LBracket,
    RBracket,
    LBrace,
    RBrace,
    Comma,
    Semicolon,
    Colon,
    Dot,
    Ellipsis,
    Break,
    Case,
    Chan,
    Const,
    Continue,
    Default,
    Defer,
    Else,
    Fallthrough,
    For,
    Func,
    Go,
    Goto,
    If,
    Import,
    Interface,
    Map,
    Package,
    Range,
    Return,
    Select,
    Struct,
    Switch,
    Type,
    Var,
}

impl Token {
    pub const STAR: Token = Token::Operator(BinaryOp::Mul);

    pub fn from_word(word: &str) -> Token {
        match word {
            "break" => Token::Break,
            "case" => Token::Case,
            "chan" => Token::Chan,
            "const" => Token::Const,
            "continue" => Token::Continue,
            "default" => Token::Default,
            "defer" => Token::Defer,
            "else" => Token::Else,
            "fallthrough" => Token::Fallthrough,
            "for" => Token::For,
            "func" => Token::Func,
            "go" => Token::Go,
            "goto" => Token::Goto,
            "if" => Token::If,
            "import" => Token::Import,
            "interface" => Token::Interface,
            "map" => Token::Map,
            "package" => Token::Package,
            "range" => Token::Range,
            "return" => Token::Return,
            "select" => Token::Select,
            "struct" => Token::Struct,
            "switch" => Token::Switch,
            "type" => Token::Type,
            "var" => Token::Var,
            _ => Token::Name,
        }
    }

    /// Whether a line break after this token is a semicolon.
    pub fn ends_statement(self) -> bool {
        use Token::*;
        matches!(self, Name | Literal(_) | IncDec(_) | RParen | RBracket | RBrace)
            || matches!(self, Break | Continue | Fallthrough | Return)
    }

    pub fn starts_type(self) -> bool {
        use Token::*;
        matches!(self, Name | LBracket | LParen | Token::STAR | Arrow)
            || matches!(self, Chan | Func | Interface | Map | Struct)
    }
}
