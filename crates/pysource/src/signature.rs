//! The parameters of a function, and binding the arguments of a call to them as Python does.

use foldhash::HashSet;
use ruff_python_ast::name::Name;

/// With a decorator that has one of these in its name, the parameters are not what callers give: a
/// framework makes the call, or old spellings are still taken.
const REWRITING_DECORATORS: [&str; 12] = [
    "alias", "argument", "callback", "command", "compat", "deprecat", "fixture", "group",
    "hookimpl", "legacy", "option", "renam",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// The parameters without `self`. The positional ones come first.
    pub parameters: Vec<Parameter>,
    pub is_async: bool,
    /// The decorators that may change how the function is called.
    pub decorators: Vec<Box<str>>,
}

#[derive(Debug, Eq)]
pub struct Parameter {
    pub name: Box<str>,
    pub kind: ParameterKind,
    pub is_required: bool,
    pub line: usize,
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.kind == other.kind && self.is_required == other.is_required
    }
}

/// The kinds have the names that Python's `inspect` gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    PositionalOnly,
    PositionalOrKeyword,
    KeywordOnly,
    /// `*args`.
    VarPositional,
    /// `**kwargs`.
    VarKeyword,
}

impl Parameter {
    pub fn is_positional(&self) -> bool {
        matches!(
            self.kind,
            ParameterKind::PositionalOnly | ParameterKind::PositionalOrKeyword
        )
    }

    pub fn takes_keyword(&self) -> bool {
        matches!(
            self.kind,
            ParameterKind::PositionalOrKeyword | ParameterKind::KeywordOnly
        )
    }
}

/// The arguments of a call, without their values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub positional: usize,
    pub keywords: Box<[Name]>,
    /// Whether a `*` may give more arguments by position.
    pub has_star: bool,
    /// Whether a `**` may give more arguments by keyword.
    pub has_double_star: bool,
}

/// Why a function refuses a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    UnknownKeywords(Vec<String>),
    TooManyPositional {
        given: usize,
        most: usize,
    },
    /// A parameter gets one argument by position and another by keyword.
    GivenTwice(String),
    Missing(Vec<String>),
}

impl Function {
    /// The bytes that comparing this function with another may have to read.
    pub fn size(&self) -> usize {
        let parameters = self.parameters.iter().map(|parameter| &parameter.name);
        let names = parameters.chain(&self.decorators);
        names.map(|name| size_of::<Parameter>() + name.len()).sum()
    }

    /// Whether callers give just the parameters of this function, which takes the place of `old`. A
    /// new decorator may keep the old calls working.
    pub fn is_called_as_written(&self, old: &Self) -> bool {
        let known: HashSet<&str> = old.decorators.iter().map(|name| &**name).collect();
        !self.rewrites_calls() && self.decorators.iter().all(|name| known.contains(&**name))
    }

    pub(crate) fn rewrites_calls(&self) -> bool {
        let rewrites = |name: &str| REWRITING_DECORATORS.iter().any(|it| name.contains(it));
        self.decorators.iter().any(|name| rewrites(name))
    }

    fn has(&self, kind: ParameterKind) -> bool {
        self.parameters.iter().any(|it| it.kind == kind)
    }

    /// Gives the keywords that go to `**kwargs`, or else the reason why Python refuses the call.
    pub(crate) fn bind(&self, arguments: &Arguments) -> Result<Vec<Name>, Mismatch> {
        let most = self.parameters.partition_point(Parameter::is_positional);
        let (filled, others) = self.parameters.split_at(most.min(arguments.positional));
        let mut keywords: HashSet<&str> = arguments.keywords.iter().map(Name::as_str).collect();

        let by_position = filled.iter().filter(|it| it.takes_keyword());
        let twice = by_position.filter(|it| keywords.remove(&*it.name)).last();
        let mut missing = Vec::new();
        for parameter in others {
            let is_given = parameter.takes_keyword()
                && (keywords.remove(&*parameter.name) || arguments.has_double_star);
            let may_be_starred = parameter.is_positional() && arguments.has_star;
            if parameter.is_required && !is_given && !may_be_starred {
                missing.push(parameter.name.to_string());
            }
        }

        let mut extra = arguments.keywords.to_vec();
        extra.retain(|name| keywords.contains(name.as_str()));
        let given = arguments.positional;
        if !extra.is_empty() && !self.has(ParameterKind::VarKeyword) {
            let names = extra.iter().map(Name::to_string);
            Err(Mismatch::UnknownKeywords(names.collect()))
        } else if given > most && !self.has(ParameterKind::VarPositional) {
            Err(Mismatch::TooManyPositional { given, most })
        } else if let Some(parameter) = twice {
            Err(Mismatch::GivenTwice(parameter.name.to_string()))
        } else if !missing.is_empty() {
            Err(Mismatch::Missing(missing))
        } else {
            Ok(extra)
        }
    }

    /// The parts of the parameter list as Python writes them, with `…` for each default.
    pub fn spelled_parameters(&self) -> Vec<String> {
        use ParameterKind::{KeywordOnly, PositionalOnly, VarKeyword, VarPositional};
        let mut parts = Vec::new();
        let mut previous = None;
        for Parameter {
            name,
            kind,
            is_required,
            ..
        } in &self.parameters
        {
            if previous == Some(PositionalOnly) && *kind != PositionalOnly {
                parts.push("/".to_owned());
            }
            if *kind == KeywordOnly && !matches!(previous, Some(KeywordOnly | VarPositional)) {
                parts.push("*".to_owned());
            }
            parts.push(match kind {
                VarPositional => format!("*{name}"),
                VarKeyword => format!("**{name}"),
                _ if *is_required => name.to_string(),
                _ => format!("{name}=…"),
            });
            previous = Some(*kind);
        }
        if previous == Some(PositionalOnly) {
            parts.push("/".to_owned());
        }
        parts
    }
}
