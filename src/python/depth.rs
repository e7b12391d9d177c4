//! A bound on the depth of a source's tree, from its tokens alone. Visiting and dropping a tree
//! recurse, so a chain such as `1+1+…` could overflow the stack.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

/// A statement, or what is inside one pair of brackets.
#[derive(Default)]
struct Group {
    closer: Option<TokenKind>,
    /// The tokens since the last comma that may each add a level.
    operators: u64,
    /// Those that a comma does not end, as in `lambda a, b: lambda a, b: …`.
    lasting_operators: u64,
    /// Of the closed groups since the last comma.
    deepest_inner: u64,
    /// Of what came before the last comma.
    deepest_item: u64,
}

impl Group {
    fn depth(&self) -> u64 {
        let item = self.operators + self.deepest_inner;
        1 + self.lasting_operators + item.max(self.deepest_item)
    }

    fn end_item(&mut self) {
        self.deepest_item = self.deepest_item.max(self.operators + self.deepest_inner);
        self.operators = 0;
        self.deepest_inner = 0;
    }
}

/// It stops at the first estimate that is above `allowed`.
pub(super) fn estimate(source: &str, allowed: u64) -> u64 {
    let mut deepest = 0;
    let mut lexer = lexer::lex(source, Mode::Module);
    let mut indentation = 0u64;
    let mut current = Group::default();
    let mut outer: Vec<Group> = Vec::new();
    // Of those in `outer`, as far as each has been read.
    let mut outer_depth = 0;
    loop {
        let token = lexer.next_token();
        match token {
            TokenKind::EndOfFile => return deepest,
            TokenKind::Indent => indentation += 1,
            TokenKind::Dedent => indentation = indentation.saturating_sub(1),
            TokenKind::Newline | TokenKind::Semi if outer.is_empty() => current = Group::default(),
            TokenKind::Comma => current.end_item(),
            TokenKind::Lambda | TokenKind::Yield | TokenKind::For => current.lasting_operators += 1,
            _ if is_flat(token) => {}
            _ if Some(token) == current.closer => {
                let inner = current.depth();
                current = outer.pop().unwrap_or_default();
                outer_depth -= current.operators + current.lasting_operators + 1;
                current.deepest_inner = current.deepest_inner.max(inner);
            }
            _ => {
                // Brackets count too, since `f()()` is a chain. Adjacent strings are not.
                if !matches!(token, TokenKind::FStringStart | TokenKind::TStringStart) {
                    current.operators += 1;
                }
                if let Some(closer) = closer_of(token) {
                    outer_depth += current.operators + current.lasting_operators + 1;
                    outer.push(std::mem::take(&mut current));
                    current.closer = Some(closer);
                }
            }
        }
        deepest = deepest.max(indentation + outer_depth + current.depth());
        if deepest > allowed {
            return deepest;
        }
    }
}

fn is_flat(token: TokenKind) -> bool {
    use TokenKind::{
        Comment, Complex, FStringMiddle, Float, Int, Name, NonLogicalNewline, String, TStringMiddle,
    };
    matches!(
        token,
        Name | Int
            | Float
            | Complex
            | String
            | FStringMiddle
            | TStringMiddle
            | Comment
            | NonLogicalNewline
    )
}

fn closer_of(token: TokenKind) -> Option<TokenKind> {
    match token {
        TokenKind::Lpar => Some(TokenKind::Rpar),
        TokenKind::Lsqb => Some(TokenKind::Rsqb),
        TokenKind::Lbrace => Some(TokenKind::Rbrace),
        TokenKind::FStringStart => Some(TokenKind::FStringEnd),
        TokenKind::TStringStart => Some(TokenKind::TStringEnd),
        _ => None,
    }
}
