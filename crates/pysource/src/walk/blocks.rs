//! The tree of a module's branches, loops and handlers, as the walk finds it.

use crate::uses::{BlockId, Failures, HintId, MODULE_BLOCK};
use ruff_python_ast::Expr;

pub(super) type ScopeId = usize;

/// A point in the walk, from which names are looked up.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub scope: ScopeId,
    pub block: BlockId,
    /// The number of bindings that the walk has made before this point.
    pub clock: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Opener<'a> {
    Module,
    Function(Option<HintId>),
    /// A loop, or a case of a `match`.
    Unconditioned,
    If {
        test: &'a Expr,
        place: Place,
    },
    /// The block runs if the `If` block `of` does not.
    Else {
        of: BlockId,
    },
    /// The rest of a body, which the `If` block `of` or its `else` may have left by a `return`.
    After {
        of: BlockId,
    },
    Try {
        caught: Failures,
        reraised: Failures,
    },
    Fallback {
        of: BlockId,
        caught: Failures,
        /// What a flag that is set here says may fail.
        probed: Failures,
    },
    Success {
        of: BlockId,
    },
    Unevaluated,
}

pub(super) struct OpenedBlock<'a> {
    pub parent: BlockId,
    pub opener: Opener<'a>,
    /// Whether the block ends in a `return` or the like, so that no code after it sees its bindings.
    pub exits: bool,
    /// The first block that is not inside this one.
    end: BlockId,
}

/// Blocks are numbered in the order in which they open, so those inside a block follow it.
pub(super) struct Blocks<'a> {
    pub all: Vec<OpenedBlock<'a>>,
}

impl<'a> Blocks<'a> {
    pub fn new() -> Self {
        let mut blocks = Self { all: Vec::new() };
        blocks.open(MODULE_BLOCK, Opener::Module);
        blocks
    }

    pub fn open(&mut self, parent: BlockId, opener: Opener<'a>) -> BlockId {
        let id = self.all.len();
        let mut last = id.saturating_sub(1);
        while last > parent {
            self.all[last].end = id;
            last = self.all[last].parent;
        }
        self.all.push(OpenedBlock {
            parent,
            opener,
            exits: false,
            end: BlockId::MAX,
        });
        id
    }

    /// Whether `inner` is `outer` or inside it.
    pub fn contains(&self, outer: BlockId, inner: BlockId) -> bool {
        (outer..self.all[outer].end).contains(&inner)
    }

    /// A block and the blocks around it, as far as they do not contain `other`.
    pub fn apart_from(&self, block: BlockId, other: BlockId) -> impl Iterator<Item = BlockId> {
        let outward = std::iter::successors(Some(block), |id| Some(self.all[*id].parent));
        outward.take_while(move |id| !self.contains(*id, other))
    }

    /// Whether the code in `later` cannot run after that in `block`, which does not contain it.
    pub fn excludes(&self, block: BlockId, later: BlockId) -> bool {
        let next = self.all[block].end;
        let is_its_else = self
            .all
            .get(next)
            .is_some_and(|sibling| matches!(sibling.opener, Opener::Else { of } if of == block));
        self.all[block].exits || (is_its_else && self.contains(next, later))
    }
}
