//! A use that worked with the old modules and fails with the new ones.

use crate::signature::Mismatch;
use crate::uses::BlockId;

#[derive(Clone, Debug)]
pub struct Break {
    pub line: usize,
    /// The dotted name of what is used, by the shortest path that users can write.
    pub name: String,
    pub cause: Cause,
    /// Whether the source rules out that the use still works.
    pub is_sure: bool,
    /// The modules whose change may be the cause, the most likely first.
    pub suspects: Vec<String>,
    /// Where the same thing is defined among the new modules, if it has moved.
    pub moved_to: Option<String>,
    /// Whether a handler turns the missing module into an error of its own, as for an optional dependency.
    pub is_expected: bool,
    pub(crate) block: BlockId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An import names a module that is gone.
    Module,
    /// An import names something that its module no longer has.
    ImportedName,
    /// A module, a class or an instance no longer has an attribute.
    Attribute,
    /// A string is the dotted path of something that is gone.
    Path,
    /// A method of this name is called on a value of unknown class, and a class has lost such a method.
    MethodOfUnknownValue,
    /// A function no longer takes the arguments of a call.
    Call(Refusal),
    /// An override does not take the arguments that the base class now passes. The refusal has the
    /// signatures of the base's method.
    Override(Refusal),
    /// A class lacks a method that its base now declares abstract.
    Abstract,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub mismatch: Mismatch,
    /// The parameters before and after, as [`Function::spelled_parameters`](crate::Function) gives them.
    pub old_parameters: Vec<String>,
    pub new_parameters: Vec<String>,
}

impl Break {
    /// A sure break, which has no line yet.
    pub(crate) fn new(name: String, cause: Cause, suspects: &[&str]) -> Self {
        Self {
            line: 0,
            name,
            cause,
            is_sure: true,
            suspects: suspects.iter().map(|module| module.to_string()).collect(),
            moved_to: None,
            is_expected: false,
            block: 0,
        }
    }
}
