//! Finds the signature changes that make a previously valid call fail.

use crate::diff::api::ApiChangeKind;
use crate::sides::{Side, Sides};
use foldhash::HashMap;
use pysource::{Function, Parameter, ParameterKind};

pub(super) struct Break {
    pub kind: ApiChangeKind,
    pub parameter: String,
    pub detail: String,
    pub side: Side,
    pub line: usize,
}

impl Break {
    fn new(kind: ApiChangeKind, side: Side, parameter: &Parameter, detail: &str) -> Self {
        let stars = match parameter.kind {
            ParameterKind::VarPositional => "*",
            ParameterKind::VarKeyword => "**",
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

/// A function's parameters by name. The index of a positional parameter is its position.
struct Signature<'a> {
    parameters: &'a [Parameter],
    indices: HashMap<&'a str, usize>,
    var_positional: Option<&'a Parameter>,
    var_keyword: Option<&'a Parameter>,
}

impl<'a> Signature<'a> {
    fn of(function: &'a Function) -> Self {
        let parameters = &function.parameters[..];
        let named = parameters.iter().enumerate().filter(|(_, it)| is_named(it));
        let of_kind = |kind| parameters.iter().find(|it| it.kind == kind);
        Self {
            parameters,
            indices: named.map(|(index, it)| (&*it.name, index)).collect(),
            var_positional: of_kind(ParameterKind::VarPositional),
            var_keyword: of_kind(ParameterKind::VarKeyword),
        }
    }

    fn named(&self) -> impl Iterator<Item = (usize, &'a Parameter)> {
        let numbered = self.parameters.iter().enumerate();
        numbered.filter(|(_, it)| is_named(it))
    }

    fn has(&self, parameter: &Parameter) -> bool {
        self.indices.contains_key(&*parameter.name)
    }

    /// The parameter at a position, if the other signature has none of that name.
    fn unmatched_at(&self, position: usize, other: &Self) -> Option<&'a Parameter> {
        let parameter = self.parameters.get(position)?;
        (parameter.is_positional() && !other.has(parameter)).then_some(parameter)
    }
}

fn is_named(parameter: &Parameter) -> bool {
    !matches!(
        parameter.kind,
        ParameterKind::VarPositional | ParameterKind::VarKeyword
    )
}

pub(super) fn breaks(functions: Sides<&Function>) -> Vec<Break> {
    if functions.old.parameters == functions.new.parameters
        || !functions.new.is_called_as_written(functions.old)
    {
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

    // Only the first change of kind is kept, since a single new `*` or `/` changes several parameters.
    let mut has_kind = false;
    breaks.retain(|it| {
        it.kind != ApiChangeKind::ParameterKind || !std::mem::replace(&mut has_kind, true)
    });
    breaks
}

fn changed(old: &Parameter, new: &Parameter) -> Vec<Break> {
    let mut breaks = Vec::new();
    let mut add = |kind, detail| breaks.push(Break::new(kind, Side::New, new, detail));
    if new.is_required && !old.is_required {
        add(
            ApiChangeKind::ParameterRequired,
            "it no longer has a default",
        );
    }
    if old.is_positional() && !new.is_positional() {
        add(ApiChangeKind::ParameterKind, "now keyword-only");
    } else if old.takes_keyword() && !new.takes_keyword() {
        add(ApiChangeKind::ParameterKind, "now positional-only");
    }
    breaks
}

/// The break, if any, caused by an old parameter whose name is not in the new signature.
fn missing(
    index: usize,
    parameter: &Parameter,
    old: &Signature<'_>,
    new: &Signature<'_>,
) -> Option<Break> {
    let successor = new
        .unmatched_at(index, old)
        .filter(|_| parameter.is_positional());
    let position_works =
        !parameter.is_positional() || successor.is_some() || new.var_positional.is_some();
    let is_private = parameter.name.starts_with('_');
    let keyword_works = !parameter.takes_keyword() || is_private || new.var_keyword.is_some();
    if is_private && !parameter.is_required {
        return None;
    }
    if position_works && keyword_works {
        let successor = successor.filter(|it| it.is_required && !parameter.is_required)?;
        let (kind, detail) = (
            ApiChangeKind::ParameterRequired,
            "it no longer has a default",
        );
        return Some(Break::new(kind, Side::New, successor, detail));
    }
    let (kind, detail) = if parameter.takes_keyword() && new.var_keyword.is_some() {
        (ApiChangeKind::ParameterKind, "now keyword-only")
    } else if successor.is_some() {
        (
            ApiChangeKind::ParameterRemoved,
            "another parameter took its position",
        )
    } else {
        (ApiChangeKind::ParameterRemoved, "")
    };
    Some(Break::new(kind, Side::Old, parameter, detail))
}

/// Finds new required parameters, except those that callers could already pass by `*args`, `**kwargs` or position.
fn newly_required(old: &Signature<'_>, new: &Signature<'_>) -> Vec<Break> {
    let mut breaks = Vec::new();
    for (index, parameter) in new.named() {
        let was_given = old.has(parameter)
            || (parameter.takes_keyword() && old.var_keyword.is_some())
            || (parameter.is_positional()
                && (old.var_positional.is_some() || old.unmatched_at(index, new).is_some()));
        if parameter.is_required && !was_given {
            let kind = ApiChangeKind::ParameterRequired;
            breaks.push(Break::new(kind, Side::New, parameter, "it is new"));
        }
    }
    breaks
}

/// Reports only the first parameter that moved, since later ones move for the same cause. No move is reported after a
/// parameter with another breaking change, which explains the move.
fn first_moved(old: &Signature<'_>, new: &Signature<'_>) -> Option<Break> {
    for (position, parameter) in old.named().take_while(|(_, it)| it.is_positional()) {
        let newcomer = new.unmatched_at(position, old);
        let Some(&now) = new.indices.get(&*parameter.name) else {
            newcomer?;
            continue;
        };
        if now == position {
            continue;
        }
        let moved = &new.parameters[now];
        let is_private = moved.name.starts_with('_');
        if !moved.is_positional() || is_private || newcomer.is_some_and(|it| it.is_required) {
            return None;
        }
        let detail = format!("from position {} to {}", position + 1, now + 1);
        let kind = ApiChangeKind::ParameterMoved;
        return Some(Break::new(kind, Side::New, moved, &detail));
    }
    None
}

/// Reports a removed `*args` or `**kwargs`, unless new named parameters may have taken its place.
fn lost_variadics(old: &Signature<'_>, new: &Signature<'_>) -> Vec<Break> {
    let gains =
        |takes: fn(&Parameter) -> bool| new.named().any(|(_, it)| takes(it) && !old.has(it));
    let mut lost = Vec::new();
    if new.var_positional.is_none() && !gains(Parameter::is_positional) {
        lost.extend(old.var_positional);
    }
    if new.var_keyword.is_none() && !gains(Parameter::takes_keyword) {
        lost.extend(old.var_keyword);
    }
    let removed = |parameter| Break::new(ApiChangeKind::ParameterRemoved, Side::Old, parameter, "");
    lost.into_iter().map(removed).collect()
}
