//! Small questions about a syntax tree, its text and the language.

use foldhash::HashSet;
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;
use std::sync::LazyLock;

/// The oldest minor version of Python 3 that the parser can tell from the later ones.
pub const OLDEST_MINOR: u8 = 7;
/// The newest minor version of Python 3 that the parser knows.
pub const NEWEST_MINOR: u8 = 15;

/// Longer dotted names are ignored: no real module has one, and each use of a name copies it.
pub(crate) const LONGEST_NAME: usize = 300;

/// Whether Python 3.`minor` comes with this top-level module.
pub fn is_standard_library(minor: u8, top_level_name: &str) -> bool {
    top_level_name == "__future__"
        || ruff_python_stdlib::sys::is_known_standard_library(minor, top_level_name)
}

/// Whether some class of the standard library has a member of this name. tools/standard_members.py
/// makes the list.
pub(crate) fn is_standard_member(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| include_str!("standard_members.txt").lines().collect());
    NAMES.contains(name)
}

/// Whether a top-level module comes with the oldest or the newest Python, or stands in for one that does.
pub(crate) fn is_part_of_python(top_level_name: &str) -> bool {
    top_level_name == "typing_extensions"
        || is_standard_library(OLDEST_MINOR, top_level_name)
        || is_standard_library(NEWEST_MINOR, top_level_name)
}

/// Finds the line numbers in a text. As in a diff, only LF ends a line.
pub(crate) struct Lines<'a> {
    pub text: &'a str,
    /// The line ends before each block of the text. An entry for each line would take several times
    /// the memory of a text that is mostly line ends.
    ends_before_block: Vec<usize>,
}

impl<'a> Lines<'a> {
    const BLOCK: usize = 512;

    pub fn of(text: &'a str) -> Self {
        let mut ends_before_block = vec![0];
        let mut ends = 0;
        for block in text.as_bytes().chunks(Self::BLOCK) {
            ends += memchr::memchr_iter(b'\n', block).count();
            ends_before_block.push(ends);
        }
        Self {
            text,
            ends_before_block,
        }
    }

    /// The number of the line on which a node starts.
    pub fn number(&self, node: impl Ranged) -> usize {
        let offset = node.start().to_usize().min(self.text.len());
        let block = offset / Self::BLOCK;
        let in_block = &self.text.as_bytes()[block * Self::BLOCK..offset];
        1 + self.ends_before_block[block] + memchr::memchr_iter(b'\n', in_block).count()
    }

    /// The text of the line on which a node starts.
    pub fn line_of(&self, node: impl Ranged) -> &'a str {
        let offset = node.start().to_usize();
        let (before, after) = self.text.split_at(offset);
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        &self.text[start..offset + after.find('\n').unwrap_or(after.len())]
    }
}

/// The name `a.b.c`, if the expression is just that.
pub(crate) fn dotted(expression: &Expr) -> Option<String> {
    let name = match expression {
        Expr::Name(name) => name.id.to_string(),
        Expr::Attribute(attribute) => dotted(&attribute.value)? + "." + &attribute.attr,
        _ => return None,
    };
    (name.len() <= LONGEST_NAME).then_some(name)
}

/// The `c` of `a.b.c`, also if that is called or subscripted. Any other expression gives "".
pub(crate) fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        Expr::Subscript(subscript) => last_name(&subscript.value),
        _ => "",
    }
}

/// The `a` of `a.b.c`.
pub fn top_level_name(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or_default()
}

/// The real name of a module. Much code reaches urllib3 through the alias that requests keeps for it.
pub(crate) fn without_alias(module: &str) -> &str {
    let rest = module.strip_prefix("requests.packages.");
    rest.filter(|rest| top_level_name(rest) == "urllib3")
        .unwrap_or(module)
}

/// Whether a string has the form `a.b` or `a.b:c`.
pub(crate) fn is_dotted_path(text: &str) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|first: char| !first.is_ascii_digit())
            && part.chars().all(|it| it.is_alphanumeric() || it == '_')
    };
    text.len() < LONGEST_NAME
        && text.contains(['.', ':'])
        && text.split(['.', ':']).all(is_identifier)
}

pub(crate) fn is_name(expression: &Expr, name: &str) -> bool {
    expression.as_name_expr().is_some_and(|it| it.id == name)
}

pub(crate) fn string(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

/// The items of a list, tuple or set, or else the expression alone.
pub(crate) fn items(expression: &Expr) -> &[Expr] {
    match expression {
        Expr::List(list) => &list.elts,
        Expr::Tuple(tuple) => &tuple.elts,
        Expr::Set(set) => &set.elts,
        _ => std::slice::from_ref(expression),
    }
}
