//! A class with all its bases, and what it inherits from them.

use crate::budget::Budget;
use crate::definitions::{Class, Constructor, Value};
use crate::resolve::{Definition, Resolver, Target};
use crate::signature::Function;
use crate::syntax::NEWEST_MINOR;
use ruff_python_stdlib::builtins::is_exception;

/// The classes past this number in a hierarchy are unknown.
const MOST_CLASSES: usize = 100;
/// These bases have no public member, and their constructors take no argument.
const EMPTY_BASES: [&str; 4] = ["object", "ABC", "Generic", "Protocol"];
/// These bases and the built-in exceptions have no public members but those in [`STANDARD_MEMBERS`].
const SMALL_BASES: [&str; 4] = ["Enum", "Flag", "NamedTuple", "TypedDict"];
const STANDARD_MEMBERS: [&str; 14] = [
    "add_note",
    "args",
    "code",
    "count",
    "errno",
    "filename",
    "index",
    "lineno",
    "msg",
    "name",
    "reason",
    "strerror",
    "value",
    "with_traceback",
];

/// A definition whose value is a class.
#[derive(Clone, Copy)]
pub struct ClassDefinition<'m> {
    pub definition: Definition<'m>,
    pub class: &'m Class,
}

impl<'m> ClassDefinition<'m> {
    pub fn of(definition: Definition<'m>) -> Option<Self> {
        match &definition.binding.value {
            Value::Class(class) => Some(Self { definition, class }),
            _ => None,
        }
    }

    pub(crate) fn is(&self, other: &ClassDefinition<'_>) -> bool {
        std::ptr::eq(self.class, other.class)
    }
}

/// The members that a class may inherit from bases whose source is not at hand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outside {
    Nothing,
    StandardMembers,
    Anything,
}

/// A class with those of its bases that the resolver finds.
pub struct Hierarchy<'m> {
    /// The class itself, and then its bases in about the order in which Python searches them.
    pub classes: Vec<ClassDefinition<'m>>,
    outside: Outside,
}

impl<'m> Hierarchy<'m> {
    pub fn of(class: ClassDefinition<'m>, resolver: &mut Resolver<'m>) -> Self {
        Self::with_bases(
            class,
            resolver.sources.budget(),
            |class, position| match resolver
                .evaluate(class.definition.module, &class.class.bases[position])
            {
                Target::Defined(definition) => ClassDefinition::of(definition),
                _ => None,
            },
        )
    }

    /// `find_base` gives the base that a class has at a position, if that has source.
    pub(crate) fn with_bases(
        class: ClassDefinition<'m>,
        budget: &Budget,
        mut find_base: impl FnMut(ClassDefinition<'m>, usize) -> Option<ClassDefinition<'m>>,
    ) -> Self {
        let mut hierarchy = Self {
            classes: Vec::new(),
            outside: Outside::Nothing,
        };
        let mut pending = vec![class];
        for _ in 0..MOST_CLASSES {
            let Some(next) = pending.pop() else {
                return hierarchy;
            };
            // A base that several classes share comes after them all.
            hierarchy.classes.retain(|earlier| !earlier.is(&next));
            hierarchy.classes.push(next);
            if !budget.scan(hierarchy.classes.len()) {
                break;
            }
            for (position, base) in next.class.bases.iter().enumerate().take(MOST_CLASSES).rev() {
                // `class Path(Path)` extends an import that it then replaces.
                match find_base(next, position).filter(|found| !found.is(&next)) {
                    Some(found) => pending.push(found),
                    None => hierarchy.outside = hierarchy.outside.max(outside_base(base)),
                }
            }
        }
        hierarchy.outside = Outside::Anything;
        hierarchy
    }

    /// Whether both hierarchies have the same classes, but for their lines.
    pub fn is_like(&self, other: &Self, budget: &Budget) -> bool {
        // Comparing a class takes a small part of the work of building it.
        let is_same = |(ours, theirs): (&ClassDefinition<'_>, &ClassDefinition<'_>)| {
            ours.is(theirs) || (budget.scan(ours.class.cost as usize) && ours.class == theirs.class)
        };
        self.classes.len() == other.classes.len()
            && self.classes.iter().zip(&other.classes).all(is_same)
    }

    /// Each definition of each member. The first definition of a name overrides the others.
    pub fn members(&self) -> impl Iterator<Item = (&'m str, Definition<'m>)> {
        self.classes.iter().flat_map(|ancestor| {
            let module = ancestor.definition.module;
            let members = ancestor.class.members.iter();
            members.map(move |(name, binding)| (&**name, Definition { module, binding }))
        })
    }

    /// The definition of a member that Python finds, if it leaves out the first `skipped` classes.
    pub(crate) fn member(&self, name: &str, skipped: usize) -> Option<Definition<'m>> {
        self.classes.iter().skip(skipped).find_map(|ancestor| {
            let (module, binding) = (
                ancestor.definition.module,
                ancestor.class.members.get(name)?,
            );
            Some(Definition { module, binding })
        })
    }

    /// Whether the class may have a member that none of the definitions shows.
    pub fn may_serve(&self, member: &str) -> bool {
        self.may_inherit(member) || self.classes.iter().any(|it| it.class.is_dynamic)
    }

    /// Like `may_serve`, for a name that is known as a method.
    pub(crate) fn may_serve_method(&self, name: &str) -> bool {
        self.may_inherit(name) || self.classes.iter().any(|it| it.class.may_gain_methods)
    }

    /// Whether a base whose source is not at hand may have a member.
    pub(crate) fn may_inherit(&self, member: &str) -> bool {
        match self.outside {
            Outside::Nothing => false,
            Outside::StandardMembers => {
                member.starts_with("__") || STANDARD_MEMBERS.contains(&member)
            }
            Outside::Anything => true,
        }
    }

    /// The constructor and the class that defines it, if they are known.
    pub fn constructor(&self) -> Option<(Definition<'m>, &'m Function)> {
        static OF_OBJECT: Function = Function {
            parameters: Vec::new(),
            is_async: false,
            decorators: Vec::new(),
        };
        for ancestor in &self.classes {
            match &ancestor.class.constructor {
                Constructor::Inherited => {}
                Constructor::Known(function) => return Some((ancestor.definition, function)),
                Constructor::Unknown => return None,
            }
        }
        let own = self.classes.first()?.definition;
        (self.outside == Outside::Nothing).then_some((own, &OF_OBJECT))
    }
}

fn outside_base(dotted: &str) -> Outside {
    let name = dotted.rsplit('.').next().unwrap_or_default();
    if EMPTY_BASES.contains(&name) {
        Outside::Nothing
    } else if SMALL_BASES.contains(&name) || is_exception(dotted, NEWEST_MINOR) {
        Outside::StandardMembers
    } else {
        Outside::Anything
    }
}
