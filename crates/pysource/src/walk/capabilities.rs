//! What a module's code does that a reviewer should look at: the calls that give it a capability,
//! and code that is hidden. Words in comments and strings do not count.

use super::call_graph::GraphBuilder;
use super::scopes::{Scopes, UseKind};
use crate::budget::Budget;
use crate::capability::{capability_of, runs_data};
use crate::module::{Call, HiddenCode, Hiding, Module};
use crate::syntax::{Lines, last_name};
use foldhash::HashSet;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;

/// Code behind this many blanks is off a reader's screen.
const LEAST_BLANKS: usize = 200;

/// Adds the capabilities, the call graph, and the calls that run decoded data.
pub(super) fn add_calls<'a>(
    scopes: &Scopes<'a>,
    lines: &Lines<'_>,
    budget: &Budget,
    module: &mut Module,
) {
    let mut graph = GraphBuilder::new(scopes, lines, budget);
    let mut decoded_names = HashSet::default();
    // These are positions in the list of uses. The uses inside an expression are those from its
    // `first_inner` on, so a position tells whether the expression has a decoded value.
    let (mut last_decoded, mut last_hidden) = (None, None);
    for (position, usage) in scopes.uses.iter().enumerate() {
        match usage.kind {
            UseKind::Name(name) if name.ctx.is_load() && decoded_names.contains(&name.id) => {
                last_decoded = Some(position);
            }
            UseKind::Assignment {
                name, first_inner, ..
            } if last_decoded >= Some(first_inner) => {
                decoded_names.insert(&name.id);
            }
            UseKind::Assignment { name, .. } => drop(decoded_names.remove(&name.id)),
            UseKind::Call { call, first_inner } => {
                let functions = scopes.full_names(&call.func, usage.place.scope);
                graph.add_call(call, &functions, usage);
                for function in &functions {
                    if let Some(capability) = capability_of(function) {
                        let first = module.capabilities.entry(capability);
                        first.or_insert_with(|| Call {
                            function: function.trim_start_matches("builtins.").into(),
                            line: lines.number(call),
                        });
                    }
                }
                let is_innermost = last_hidden < Some(first_inner);
                let takes_decoded = last_decoded >= Some(first_inner);
                if takes_decoded && is_innermost && functions.iter().any(|it| runs_data(it)) {
                    let text = &lines.text[call.range()];
                    add_hidden(Hiding::Encoded, lines.number(call), text, budget, module);
                    last_hidden = Some(position);
                }
                // These two decode, whatever they are a function or a method of.
                if matches!(last_name(&call.func), "decompress" | "decrypt")
                    || functions.iter().any(|function| decodes(function))
                {
                    last_decoded = Some(position);
                }
            }
            UseKind::Enter { manager, .. } => graph.add_with(manager, usage),
            UseKind::Decorator(decorator) => graph.add_decorator(decorator, usage),
            _ => {}
        }
    }
    module.call_graph = graph.finish();
}

fn add_hidden(hiding: Hiding, line: usize, text: &str, budget: &Budget, module: &mut Module) {
    let text = text.trim();
    if budget.keep(text.len()) {
        let text = text.into();
        module.hidden_code.push(HiddenCode { hiding, line, text });
    }
}

fn decodes(function: &str) -> bool {
    let Some((module, name)) = function.rsplit_once('.') else {
        return false;
    };
    match module {
        "base64" => name.contains("decode"),
        "binascii" => name == "unhexlify" || name.starts_with("a2b_"),
        "codecs" => name == "decode",
        "builtins.bytes" | "builtins.bytearray" => name == "fromhex",
        _ => false,
    }
}

/// Adds the code that a reader's screen does not show where it is.
pub(super) fn add_displaced_code(
    tokens: &[Token],
    lines: &Lines<'_>,
    budget: &Budget,
    module: &mut Module,
) {
    let text = lines.text;
    let may_have_controls = has_bidirectional_control(text);
    let mut previous_end = 0;
    let mut is_reordered = false;
    let mut reported_line = 0;
    for token in tokens {
        if token.kind().is_any_newline() {
            is_reordered = false;
        }
        if !is_code(token.kind()) {
            continue;
        }
        let gap = &text[previous_end..token.start().to_usize()];
        let hiding = if ends_in_many_blanks(gap) {
            Some(Hiding::BehindBlanks)
        } else {
            is_reordered.then_some(Hiding::BehindBidirectionalControl)
        };
        if let Some(hiding) = hiding
            && lines.number(token) != reported_line
        {
            reported_line = lines.number(token);
            add_hidden(hiding, reported_line, lines.line_of(token), budget, module);
        }
        is_reordered = may_have_controls && leaves_a_control_open(&text[token.range()]);
        previous_end = token.end().to_usize();
    }
}

fn is_code(token: TokenKind) -> bool {
    let is_layout = matches!(
        token,
        TokenKind::Indent | TokenKind::Dedent | TokenKind::EndOfFile
    );
    !is_layout && !token.is_comment() && !token.is_any_newline()
}

fn ends_in_many_blanks(gap: &str) -> bool {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\x0c');
    let end = gap.as_bytes().last_chunk::<LEAST_BLANKS>();
    end.is_some_and(|end| end.iter().all(is_blank))
}

fn has_bidirectional_control(text: &str) -> bool {
    // All such controls start with this byte in UTF-8.
    let mut starts = memchr::memchr_iter(0xe2, text.as_bytes());
    starts.any(|start| text[start..].starts_with(opens_a_control))
}

fn opens_a_control(character: char) -> bool {
    matches!(
        character,
        '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' | '\u{2066}'..='\u{2068}'
    )
}

/// Text in Arabic or Hebrew closes the controls that it opens, and so moves no code.
fn leaves_a_control_open(token: &str) -> bool {
    let mut open = 0usize;
    for character in token.chars() {
        match character {
            _ if opens_a_control(character) => open += 1,
            '\u{202c}' | '\u{2069}' => open = open.saturating_sub(1),
            '\n' => open = 0,
            _ => {}
        }
    }
    open > 0
}
