//! Measuring a source, and giving it to ruff's parser if it is within the limits.

use crate::budget::Budget;
use crate::decode::{Decoded, decode};
use crate::index::Identity;
use crate::module::{Detail, NewSyntax, Parsed, SyntaxError, Unparsed};
use crate::syntax::{Lines, OLDEST_MINOR};
use crate::walk::walk;
use foldhash::HashSet;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Mod, PythonVersion};
use ruff_python_parser::{Mode, ParseOptions, UnsupportedSyntaxError, lexer, parse_unchecked};
use ruff_text_size::Ranged;
use std::sync::Arc;

/// These sizes are enough to parse, walk and drop a tree, even without optimization.
const LEAST_STACK_SIZE: usize = 512 << 10;
const STACK_PER_LEVEL: usize = 8 << 10;
const STACK_PER_DROPPED_LEVEL: usize = 256;

/// The bounds on one module.
#[derive(Clone, Copy, Debug)]
pub struct ParseLimits {
    /// The syntax tree takes about 100 bytes for each token, and up to twice that in invalid code.
    pub tokens: u64,
    /// The depth of brackets, blocks and chained operators. A tree is walked and dropped by
    /// recursion, so a chain such as `1+1+…` could overflow the stack.
    pub nesting: u64,
}

/// A decoded source that is within the limits, and whose tokens are paid for.
pub struct Text<'a> {
    decoded: Decoded<'a>,
    identity: &'a Identity,
    budget: &'a Budget,
    tokens: u64,
    depth: u64,
}

impl<'a> Text<'a> {
    /// Decodes and measures a source, which must be under 4 GiB when decoded.
    pub fn read(
        bytes: &'a [u8],
        identity: &'a Identity,
        limits: ParseLimits,
        budget: &'a Budget,
    ) -> Result<Self, Unparsed> {
        let decoded = decode(bytes)?;
        let most_tokens = limits.tokens.min(budget.left());
        let Measure { tokens, depth } = measure(&decoded.text, most_tokens, limits.nesting);
        let is_paid = budget.spend(tokens.min(most_tokens + 1));
        if depth > limits.nesting {
            Err(Unparsed::TooDeep)
        } else if tokens > limits.tokens {
            Err(Unparsed::TooManyTokens)
        } else if !is_paid {
            Err(Unparsed::OverBudget)
        } else {
            Ok(Self {
                decoded,
                identity,
                budget,
                tokens,
                depth,
            })
        }
    }

    /// The text of a source by its declared encoding, without measuring it.
    pub fn decode(bytes: &[u8]) -> Result<String, Unparsed> {
        Ok(decode(bytes)?.text.into_owned())
    }

    /// The number of tokens, by which a caller can bound the memory of the trees that exist at once.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// Builds the syntax tree, walks it and drops it.
    pub fn parse(self, detail: Detail) -> Parsed {
        // Nearly all modules are so shallow that they fit in the thread's own stack.
        let stack = LEAST_STACK_SIZE + self.depth as usize * STACK_PER_LEVEL;
        stacker::maybe_grow(stack, stack, || self.parse_on_this_stack(detail))
    }

    fn parse_on_this_stack(self, detail: Detail) -> Parsed {
        let text = &*self.decoded.text;
        let lines = Lines::of(text);
        // The parser takes all syntax whatever its target, and notes what the target lacks.
        let oldest = PythonVersion::from((3, OLDEST_MINOR));
        let options = ParseOptions::from(Mode::Module).with_target_version(oldest);
        let tree = parse_unchecked(text, options);
        let encoding_error = self.encoding_error(tree.tokens(), &lines);

        if let Some(error) = tree.errors().first() {
            let error = encoding_error.unwrap_or_else(|| SyntaxError {
                message: match text.get(error.location.start().to_usize()..) {
                    Some(rest) if rest.starts_with("<<<<<<< ") => {
                        "it contains merge conflict markers".to_owned()
                    }
                    _ => error.error.to_string(),
                },
                line: lines.number(error.location),
            });
            // After an error the parser may split tokens anew, so the measured depth is no bound.
            let stack = LEAST_STACK_SIZE + tree.tokens().len() * STACK_PER_DROPPED_LEVEL;
            stacker::maybe_grow(stack, stack, || drop(tree));
            if self.identity.is_script() && text.contains('\0') {
                return Err(Unparsed::BinaryScript);
            }
            return Err(Unparsed::Syntax(error));
        }

        let statements = match tree.syntax() {
            Mod::Module(module) => &module.body[..],
            Mod::Expression(_) => &[],
        };
        let mut module = walk(
            statements,
            tree.tokens(),
            &lines,
            self.identity,
            detail,
            self.budget,
        );
        module.newest_syntax = newest_syntax(tree.unsupported_syntax_errors(), &lines)
            .or_else(|| equals_in_f_string(tree.tokens(), &lines));
        module.compile_error = encoding_error.or(module.compile_error);
        if self.budget.is_spent() {
            return Err(Unparsed::OverBudget);
        }
        Ok(Arc::new(module))
    }

    fn encoding_error(&self, tokens: &[Token], lines: &Lines<'_>) -> Option<SyntaxError> {
        if let Some(error) = &self.decoded.error {
            return Some(error.clone());
        }
        let bytes = self.decoded.not_utf8?;
        let is_invalid = |token: &&Token| {
            let range = token.start().to_usize()..token.end().to_usize();
            !token.kind().is_comment() && str::from_utf8(&bytes[range]).is_err()
        };
        Some(SyntaxError {
            message: "it is not UTF-8, and declares no other encoding".to_owned(),
            line: lines.number(tokens.iter().find(is_invalid)?),
        })
    }
}

fn newest_syntax(errors: &[UnsupportedSyntaxError], lines: &Lines<'_>) -> Option<NewSyntax> {
    let mut seen = HashSet::default();
    let mut newest: Option<NewSyntax> = None;
    for error in errors.iter().filter(|error| seen.insert(error.kind)) {
        // The parser gives the version only in its message.
        let message = error.to_string();
        if let Some((what, _)) = message.split_once(" on Python ")
            && let Some((_, minor)) = message.rsplit_once("added in Python 3.")
            && let Ok(since_minor) = minor.trim_end_matches(')').parse()
            && newest
                .as_ref()
                .is_none_or(|it| it.since_minor < since_minor)
        {
            newest = Some(NewSyntax {
                what: what.trim_start_matches("Cannot use ").to_owned(),
                since_minor,
                line: lines.number(error.range),
            });
        }
    }
    newest
}

/// Finds `f"{name=}"`, which the parser does not report as new. Nowhere else can these tokens follow a `=`.
fn equals_in_f_string(tokens: &[Token], lines: &Lines<'_>) -> Option<NewSyntax> {
    use TokenKind::{Colon, Equal, Exclamation, Rbrace};
    let is_it = |pair: &&[Token]| {
        pair[0].kind() == Equal && matches!(pair[1].kind(), Rbrace | Exclamation | Colon)
    };
    Some(NewSyntax {
        what: "`=` after a value in an f-string".to_owned(),
        since_minor: 8,
        line: lines.number(tokens.windows(2).find(is_it)?[0]),
    })
}

struct Measure {
    tokens: u64,
    /// No less than the depth of the tree.
    depth: u64,
}

/// Runs ruff's lexer alone, which needs no memory, and stops once either bound is passed.
fn measure(text: &str, most_tokens: u64, most_depth: u64) -> Measure {
    let mut lexer = lexer::lex(text, Mode::Module);
    let mut nesting = Nesting::default();
    let (mut tokens, mut depth) = (0, 0);
    let (mut comments, mut open_strings, mut most_open_strings) = (0, 0u64, 0);
    let mut previous = TokenKind::Newline;
    while tokens <= most_tokens && depth <= most_depth {
        let token = lexer.next_token();
        match token {
            TokenKind::EndOfFile => break,
            TokenKind::Comment => comments += 1,
            TokenKind::FStringStart | TokenKind::TStringStart => {
                open_strings += 1;
                most_open_strings = most_open_strings.max(open_strings);
            }
            TokenKind::FStringEnd | TokenKind::TStringEnd => {
                open_strings = open_strings.saturating_sub(1);
            }
            _ => {}
        }
        // In `a a a …`, the parser makes a statement and an error of each token.
        let lacks_operator = is_operand(previous) && is_operand(token);
        tokens += if lacks_operator { 2 } else { 1 };
        previous = token;
        depth = depth.max(nesting.depth_after(token));
    }

    if most_open_strings > 0 && tokens <= most_tokens {
        // Each f-string makes the parser note every backslash and comment in it as new syntax. A
        // note is a quarter of a token's size.
        let backslashes = memchr::memchr_iter(b'\\', text.as_bytes()).count() as u64;
        tokens += (backslashes + comments) * most_open_strings / 4;
        // Each level of nested f-strings scans its text again, and `{…=}` copies it.
        tokens += text.len() as u64 * most_open_strings.saturating_sub(2) / 64;
        // The parser may close an unclosed f-string, and read as code what the lexer took for text.
        if open_strings > 0 {
            tokens = tokens.max(text.len() as u64);
        }
    }
    Measure { tokens, depth }
}

fn is_operand(token: TokenKind) -> bool {
    use TokenKind::{Complex, Float, Int, Name, String};
    matches!(token, Name | Int | Float | Complex | String)
}

/// Estimates the depth of the tree from the tokens so far.
#[derive(Default)]
struct Nesting {
    indentation: u64,
    current: Group,
    outer: Vec<Group>,
    /// The levels that the groups in `outer` add.
    outer_depth: u64,
}

/// A statement, or what is inside one pair of brackets.
#[derive(Default)]
struct Group {
    closer: Option<TokenKind>,
    /// The tokens since the last comma that may each add a level.
    operators: u64,
    /// The operators that a comma does not end, as in `yield a, yield a, …`.
    lasting_operators: u64,
    /// The lambdas whose parameters are being read. A comma between those ends no item.
    open_lambdas: u64,
    /// The greatest depth of the groups that were closed since the last comma.
    deepest_inner: u64,
    /// The greatest depth of the items before the last comma.
    deepest_item: u64,
}

impl Nesting {
    fn depth_after(&mut self, token: TokenKind) -> u64 {
        let current = &mut self.current;
        match token {
            _ if is_operand(token) => {}
            TokenKind::FStringMiddle
            | TokenKind::TStringMiddle
            | TokenKind::Comment
            | TokenKind::NonLogicalNewline => {}
            TokenKind::Indent => self.indentation += 1,
            TokenKind::Dedent => self.indentation = self.indentation.saturating_sub(1),
            TokenKind::Newline | TokenKind::Semi if self.outer.is_empty() => {
                *current = Group::default();
            }
            TokenKind::Comma if current.open_lambdas > 0 => {}
            TokenKind::Comma => current.end_item(),
            TokenKind::Lambda => {
                current.open_lambdas += 1;
                current.operators += 1;
            }
            TokenKind::Colon if current.open_lambdas > 0 => current.open_lambdas -= 1,
            TokenKind::Yield | TokenKind::For => current.lasting_operators += 1,
            _ if Some(token) == current.closer => self.close_group(),
            // Adjacent strings form no chain.
            TokenKind::FStringStart => self.open_group(TokenKind::FStringEnd, 0),
            TokenKind::TStringStart => self.open_group(TokenKind::TStringEnd, 0),
            // Brackets count as operators, since `f()()` is a chain.
            TokenKind::Lpar => self.open_group(TokenKind::Rpar, 1),
            TokenKind::Lsqb => self.open_group(TokenKind::Rsqb, 1),
            TokenKind::Lbrace => self.open_group(TokenKind::Rbrace, 1),
            _ => current.operators += 1,
        }
        self.indentation + self.outer_depth + self.current.depth()
    }

    fn open_group(&mut self, closer: TokenKind, operators: u64) {
        self.current.operators += operators;
        self.outer_depth += self.current.open_levels();
        self.outer.push(std::mem::take(&mut self.current));
        self.current.closer = Some(closer);
    }

    fn close_group(&mut self) {
        let inner = self.current.depth();
        self.current = self.outer.pop().unwrap_or_default();
        self.outer_depth -= self.current.open_levels();
        self.current.deepest_inner = self.current.deepest_inner.max(inner);
    }
}

impl Group {
    fn open_levels(&self) -> u64 {
        1 + self.operators + self.lasting_operators
    }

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
