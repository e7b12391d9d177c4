//! The calls that one signature took and another refuses.

use crate::diff::api::ApiChangeKind;
use crate::python::{Function, Parameter, Passing};
use crate::sides::{Side, Sides};
use foldhash::HashMap;

/// With a decorator that has one of these in its name, the parameters are not what callers give: a
/// framework makes the call, or old spellings are still taken.
const REWRITING_DECORATORS: [&str; 12] = [
    "alias", "argument", "callback", "command", "compat", "deprecat", "fixture", "group",
    "hookimpl", "legacy", "option", "renam",
];

pub(super) struct Break {
    pub kind: ApiChangeKind,
    pub parameter: String,
    pub detail: String,
    pub side: Side,
    pub line: usize,
}

impl Break {
    fn new(kind: ApiChangeKind, side: Side, parameter: &Parameter, detail: &str) -> Self {
        let stars = match parameter.passing {
            Passing::OtherPositions => "*",
            Passing::OtherKeywords => "**",
            _ => "",
        };
        Self {
            kind,
            parameter: format!("{stars}{}", parameter.name),
            detail: detail.to_owned(),
            side,
            line: parameter.line,
        }
    }
}

/// A function's parameters, to look up. The index of a positional one is its position.
struct Signature<'a> {
    parameters: &'a [Parameter],
    indices: HashMap<&'a str, usize>,
    other_positions: Option<&'a Parameter>,
    other_keywords: Option<&'a Parameter>,
}

impl<'a> Signature<'a> {
    fn of(function: &'a Function) -> Self {
        let parameters = &function.parameters[..];
        let named = parameters.iter().enumerate().filter(|(_, it)| is_named(it));
        let with_passing = |passing| parameters.iter().find(|it| it.passing == passing);
        Self {
            parameters,
            indices: named.map(|(index, it)| (&*it.name, index)).collect(),
            other_positions: with_passing(Passing::OtherPositions),
            other_keywords: with_passing(Passing::OtherKeywords),
        }
    }

    fn named(&self) -> impl Iterator<Item = (usize, &'a Parameter)> {
        self.parameters
            .iter()
            .enumerate()
            .filter(|(_, it)| is_named(it))
    }

    fn has(&self, parameter: &Parameter) -> bool {
        self.indices.contains_key(&*parameter.name)
    }

    /// What stands at a position, if the other signature has nothing of that name.
    fn stranger_at(&self, position: usize, other: &Self) -> Option<&'a Parameter> {
        let parameter = self.parameters.get(position)?;
        (is_positional(parameter) && !other.has(parameter)).then_some(parameter)
    }
}

fn is_named(parameter: &Parameter) -> bool {
    !matches!(
        parameter.passing,
        Passing::OtherPositions | Passing::OtherKeywords
    )
}

fn is_positional(parameter: &Parameter) -> bool {
    matches!(parameter.passing, Passing::ByPosition | Passing::EitherWay)
}

fn takes_keyword(parameter: &Parameter) -> bool {
    matches!(parameter.passing, Passing::EitherWay | Passing::ByKeyword)
}

pub(super) fn breaks(functions: Sides<&Function>) -> Vec<Break> {
    if functions.old.parameters == functions.new.parameters || !is_called_as_written(functions) {
        return Vec::new();
    }
    let Sides { old, new } = functions.map(Signature::of);
    let mut breaks = Vec::new();
    for (index, parameter) in old.named() {
        match new.indices.get(&*parameter.name) {
            Some(&now) => breaks.extend(changed(parameter, &new.parameters[now])),
            None => breaks.extend(missing(index, parameter, &old, &new)),
        }
    }
    breaks.extend(newly_required(&old, &new));
    breaks.extend(first_moved(&old, &new));
    breaks.extend(lost_variadics(&old, &new));

    // One `*` or `/` changes all the parameters on one side of it.
    let mut has_kind = false;
    breaks.retain(|it| {
        it.kind != ApiChangeKind::ParameterKind || !std::mem::replace(&mut has_kind, true)
    });
    breaks
}

/// A new decorator may keep the old calls working.
fn is_called_as_written(functions: Sides<&Function>) -> bool {
    let Sides { old, new } = functions.map(|function| &function.decorators);
    let rewrites = |name: &str| REWRITING_DECORATORS.iter().any(|it| name.contains(it));
    new.is_empty() || (old == new && !new.iter().any(|name| rewrites(name)))
}

fn changed(old: &Parameter, new: &Parameter) -> Vec<Break> {
    let mut breaks = Vec::new();
    let mut add = |kind, detail| breaks.push(Break::new(kind, Side::New, new, detail));
    if new.is_required && !old.is_required {
        add(ApiChangeKind::ParameterRequired, "it lost its default");
    }
    if is_positional(old) && !is_positional(new) {
        add(ApiChangeKind::ParameterKind, "now only by keyword");
    } else if takes_keyword(old) && !takes_keyword(new) {
        add(ApiChangeKind::ParameterKind, "now only by position");
    }
    breaks
}

/// For a parameter whose name the new signature lacks.
fn missing(
    index: usize,
    parameter: &Parameter,
    old: &Signature<'_>,
    new: &Signature<'_>,
) -> Option<Break> {
    let successor = new
        .stranger_at(index, old)
        .filter(|_| is_positional(parameter));
    let position_works =
        !is_positional(parameter) || successor.is_some() || new.other_positions.is_some();
    let is_private = parameter.name.starts_with('_');
    let keyword_works = !takes_keyword(parameter) || is_private || new.other_keywords.is_some();
    if is_private && !parameter.is_required {
        return None;
    }
    if position_works && keyword_works {
        let successor = successor.filter(|it| it.is_required && !parameter.is_required)?;
        let detail = "it lost its default";
        return Some(Break::new(
            ApiChangeKind::ParameterRequired,
            Side::New,
            successor,
            detail,
        ));
    }
    let (kind, detail) = if takes_keyword(parameter) && new.other_keywords.is_some() {
        (ApiChangeKind::ParameterKind, "now only by keyword")
    } else if successor.is_some() {
        (ApiChangeKind::ParameterRemoved, "another has its position")
    } else {
        (ApiChangeKind::ParameterRemoved, "")
    };
    Some(Break::new(kind, Side::Old, parameter, detail))
}

/// Callers may have given it all along through `*args` or `**kwargs`, or under its old name.
fn newly_required(old: &Signature<'_>, new: &Signature<'_>) -> Vec<Break> {
    let mut breaks = Vec::new();
    for (index, parameter) in new.named() {
        let was_given = old.has(parameter)
            || (takes_keyword(parameter) && old.other_keywords.is_some())
            || (is_positional(parameter)
                && (old.other_positions.is_some() || old.stranger_at(index, new).is_some()));
        if parameter.is_required && !was_given {
            let kind = ApiChangeKind::ParameterRequired;
            breaks.push(Break::new(kind, Side::New, parameter, "it is new"));
        }
    }
    breaks
}

/// Those after it move for the same cause, as do those after one that is reported otherwise.
fn first_moved(old: &Signature<'_>, new: &Signature<'_>) -> Option<Break> {
    for (position, parameter) in old.named().take_while(|(_, it)| is_positional(it)) {
        let newcomer = new.stranger_at(position, old);
        let Some(&now) = new.indices.get(&*parameter.name) else {
            newcomer?;
            continue;
        };
        if now == position {
            continue;
        }
        let moved = &new.parameters[now];
        let is_private = moved.name.starts_with('_');
        if !is_positional(moved) || is_private || newcomer.is_some_and(|it| it.is_required) {
            return None;
        }
        let detail = format!("from position {} to {}", position + 1, now + 1);
        return Some(Break::new(
            ApiChangeKind::ParameterMoved,
            Side::New,
            moved,
            &detail,
        ));
    }
    None
}

/// If there are new parameters, they may be all that callers ever gave through one.
fn lost_variadics(old: &Signature<'_>, new: &Signature<'_>) -> Vec<Break> {
    let gains =
        |takes: fn(&Parameter) -> bool| new.named().any(|(_, it)| takes(it) && !old.has(it));
    let mut lost = Vec::new();
    if new.other_positions.is_none() && !gains(is_positional) {
        lost.extend(old.other_positions);
    }
    if new.other_keywords.is_none() && !gains(takes_keyword) {
        lost.extend(old.other_keywords);
    }
    let removed = |parameter| Break::new(ApiChangeKind::ParameterRemoved, Side::Old, parameter, "");
    lost.into_iter().map(removed).collect()
}
