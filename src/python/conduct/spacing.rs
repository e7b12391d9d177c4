//! Finding code that a reader's screen does not show where it is.

use super::observed::{Conduct, HiddenCode, Hiding};
use crate::python::syntax::Lines;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;

pub(in crate::python) const LEAST_BLANKS: usize = 200;

pub(in crate::python) fn add_displaced_code(
    tokens: &[Token],
    text: &str,
    lines: &Lines,
    conduct: &mut Conduct,
) {
    let may_have_controls = may_hide_by_order(text);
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
            let hidden = HiddenCode::new(hiding, reported_line, lines.text(text, reported_line));
            conduct.hidden.push(hidden);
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

pub(in crate::python) fn may_hide_by_order(text: &str) -> bool {
    // They all start with this byte.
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
