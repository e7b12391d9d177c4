//! A class with all its bases, and what it has through them.

use super::outline::{Class, Constructor, Function, Meaning};
use super::resolve::{Definition, Resolver, Target};
use super::standard_library::is_built_in_exception;

/// Of a larger hierarchy, the rest is unknown.
const MOST_CLASSES: usize = 100;
/// They have no public member, and no constructor that takes anything.
const EMPTY_BASES: [&str; 4] = ["object", "ABC", "Generic", "Protocol"];
/// They and the built-in exceptions have no public members but those in [`STANDARD_MEMBERS`].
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

#[derive(Clone, Copy)]
pub(crate) struct Ancestor<'m> {
    pub definition: Definition<'m>,
    pub class: &'m Class,
}

impl<'m> Ancestor<'m> {
    pub fn of(definition: Definition<'m>) -> Option<Self> {
        match &definition.binding.meaning {
            Meaning::Class(class) => Some(Self { definition, class }),
            _ => None,
        }
    }

    fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.class, other.class)
    }
}

/// The most that the bases from outside the model may bring.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outside {
    Nothing,
    StandardMembers,
    Anything,
}

pub(crate) struct Lineage<'m> {
    /// The class itself, and then its bases in about the order in which Python searches them.
    pub classes: Vec<Ancestor<'m>>,
    outside: Outside,
}

impl<'m> Lineage<'m> {
    pub fn of<Place>(class: Ancestor<'m>, resolver: &mut Resolver<'m, Place>) -> Self {
        let mut lineage = Self {
            classes: Vec::new(),
            outside: Outside::Nothing,
        };
        let mut pending = vec![class];
        for _ in 0..MOST_CLASSES {
            let Some(next) = pending.pop() else {
                return lineage;
            };
            // A base that several classes share comes after them all.
            lineage.classes.retain(|earlier| !earlier.is(&next));
            lineage.classes.push(next);
            for base in next.class.bases.iter().take(MOST_CLASSES).rev() {
                let found = match resolver.evaluate(next.definition.module, base) {
                    Target::Defined(definition) => Ancestor::of(definition),
                    _ => None,
                };
                // `class Path(Path)` extends an import that it then replaces.
                match found.filter(|found| !found.is(&next)) {
                    Some(found) => pending.push(found),
                    None => lineage.outside = lineage.outside.max(outside_base(base)),
                }
            }
        }
        lineage.outside = Outside::Anything;
        lineage
    }

    /// Whether all its classes are the same as those of another, but for their lines.
    pub fn is_like(&self, other: &Self) -> bool {
        let classes = self.classes.iter().map(|it| &it.definition.binding.meaning);
        classes.eq(other
            .classes
            .iter()
            .map(|it| &it.definition.binding.meaning))
    }

    /// Each definition of each member. Of those with one name, the first holds.
    pub fn members(&self) -> impl Iterator<Item = (&'m str, Definition<'m>)> {
        self.classes.iter().flat_map(|ancestor| {
            let module = ancestor.definition.module;
            let members = ancestor.class.members.iter();
            members.map(move |(name, binding)| (&**name, Definition { module, binding }))
        })
    }

    /// Whether it may have a member that none of its classes shows.
    pub fn may_serve(&self, member: &str) -> bool {
        let is_from_outside = match self.outside {
            Outside::Nothing => false,
            Outside::StandardMembers => {
                member.starts_with("__") || STANDARD_MEMBERS.contains(&member)
            }
            Outside::Anything => true,
        };
        is_from_outside || self.classes.iter().any(|it| it.class.is_open)
    }

    /// The class that gives it its constructor, and that constructor, if they are known.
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
    } else if SMALL_BASES.contains(&name) || is_built_in_exception(dotted) {
        Outside::StandardMembers
    } else {
        Outside::Anything
    }
}
