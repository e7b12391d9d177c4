//! Boolean expressions of `and`, `or` and parentheses, which markers and licence expressions share.

use super::value::Scanner;
use crate::error::ParseError;
use crate::limits::{Limit, Limits};

/// An expression in which grouping, order and repetition of operands make no difference.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BoolExpr<T> {
    Term(T),
    /// Two or more operands. In the normal form they are sorted and distinct, and none is a group
    /// with the same connective.
    Group(Connective, Vec<Self>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Connective {
    And,
    Or,
}

impl Connective {
    fn keyword(self) -> &'static str {
        match self {
            Self::And => "and",
            Self::Or => "or",
        }
    }
}

/// The grammar of the terms between `and` and `or`, and of the space and keywords around them.
pub(crate) trait Grammar<'a> {
    type Term: Ord;

    /// Takes one term. The error says what is wrong with it.
    fn term(&self, scanner: &mut Scanner<'a>) -> Result<Self::Term, String>;
    fn skip_space(&self, scanner: &mut Scanner<'a>);
    /// Takes a keyword, given in lower case, if it comes next.
    fn eat_keyword(&self, scanner: &mut Scanner<'a>, keyword: &str) -> bool;
}

/// Why text is not an expression.
pub(crate) enum BoolExprError {
    Syntax(String),
    TooDeep { allowed: u64 },
}

impl BoolExprError {
    /// Converts to a `ParseError`. `text` is the whole value being parsed, and `what` names its kind.
    pub fn about(self, what: &str, text: &str) -> ParseError {
        match self {
            Self::Syntax(reason) => ParseError::new(what, text, reason),
            Self::TooDeep { allowed } => ParseError::too_deep(text, allowed),
        }
    }
}

impl<T: Ord> BoolExpr<T> {
    /// Parses all of `text`.
    pub fn parse<'a>(
        text: &'a str,
        grammar: impl Grammar<'a, Term = T>,
        limits: &Limits,
    ) -> Result<Self, BoolExprError> {
        let mut parser = Parser {
            grammar,
            scanner: Scanner::new(text),
            depth: 0,
            allowed_depth: limits.get(Limit::Nesting),
        };
        let expression = parser.group(Connective::Or)?;
        if !parser.scanner.rest().is_empty() {
            return Err(parser.expected("`and`, `or` or the end"));
        }
        Ok(expression.normalized())
    }

    /// Visits every term, in the order of the normal form.
    pub fn for_each_term<'a>(&'a self, visit: &mut impl FnMut(&'a T)) {
        match self {
            Self::Term(term) => visit(term),
            Self::Group(_, operands) => {
                for operand in operands {
                    operand.for_each_term(visit);
                }
            }
        }
    }

    /// The expression's value, given that of each term. Every term is evaluated, so that none hides
    /// an error.
    pub fn evaluate<E>(&self, value_of: &impl Fn(&T) -> Result<bool, E>) -> Result<bool, E> {
        let (connective, operands) = match self {
            Self::Term(term) => return value_of(term),
            Self::Group(connective, operands) => (connective, operands),
        };
        let mut true_count = 0;
        for operand in operands {
            if operand.evaluate(value_of)? {
                true_count += 1;
            }
        }
        Ok(match connective {
            Connective::And => true_count == operands.len(),
            Connective::Or => true_count > 0,
        })
    }

    /// Appends the canonical form, which equal expressions share if equal terms share theirs.
    pub fn write_canonical(&self, out: &mut String, write_term: fn(&T, &mut String)) {
        let (connective, operands) = match self {
            Self::Term(term) => return write_term(term, out),
            Self::Group(connective, operands) => (connective, operands),
        };
        out.push_str(connective.keyword());
        out.push('(');
        for operand in operands {
            operand.write_canonical(out, write_term);
            out.push(',');
        }
        out.push(')');
    }

    /// The normal form of an expression as it was written.
    fn normalized(self) -> Self {
        let Self::Group(connective, written) = self else {
            return self;
        };
        let mut operands = Vec::with_capacity(written.len());
        Self::flatten_into(connective, written, &mut operands);
        operands.sort_unstable();
        operands.dedup();
        if operands.len() == 1 {
            return operands.remove(0);
        }
        Self::Group(connective, operands)
    }

    /// Adds a group's operands, normalized. Nested groups with the same connective are flattened first, so
    /// that their operands are not sorted again at every level.
    fn flatten_into(connective: Connective, written: Vec<Self>, operands: &mut Vec<Self>) {
        for operand in written {
            match operand {
                Self::Group(own, inner) if own == connective => {
                    Self::flatten_into(connective, inner, operands);
                }
                other => match other.normalized() {
                    // Normalizing can change the connective: `(a and b) or (a and b)` becomes `a and b`.
                    Self::Group(own, inner) if own == connective => operands.extend(inner),
                    normalized => operands.push(normalized),
                },
            }
        }
    }
}

struct Parser<'a, G> {
    grammar: G,
    scanner: Scanner<'a>,
    /// The number of open parentheses.
    depth: u64,
    allowed_depth: u64,
}

impl<'a, G: Grammar<'a>> Parser<'a, G> {
    /// Takes one operand, or several with this connective between them.
    fn group(&mut self, connective: Connective) -> Result<BoolExpr<G::Term>, BoolExprError> {
        let first = self.operand(connective)?;
        if !self.eat(connective) {
            return Ok(first);
        }
        let mut operands = vec![first, self.operand(connective)?];
        while self.eat(connective) {
            operands.push(self.operand(connective)?);
        }
        Ok(BoolExpr::Group(connective, operands))
    }

    /// Takes one operand of a connective. `and` binds more tightly than `or`.
    fn operand(&mut self, of: Connective) -> Result<BoolExpr<G::Term>, BoolExprError> {
        if of == Connective::Or {
            return self.group(Connective::And);
        }
        self.grammar.skip_space(&mut self.scanner);
        let operand = if self.scanner.eat("(") {
            self.rest_of_parentheses()?
        } else {
            let term = self.grammar.term(&mut self.scanner);
            BoolExpr::Term(term.map_err(BoolExprError::Syntax)?)
        };
        self.grammar.skip_space(&mut self.scanner);
        Ok(operand)
    }

    fn rest_of_parentheses(&mut self) -> Result<BoolExpr<G::Term>, BoolExprError> {
        if self.depth == self.allowed_depth {
            let allowed = self.allowed_depth;
            return Err(BoolExprError::TooDeep { allowed });
        }
        self.depth += 1;
        let inner = self.group(Connective::Or)?;
        self.depth -= 1;
        if !self.scanner.eat(")") {
            return Err(self.expected("`)`"));
        }
        Ok(inner)
    }

    fn eat(&mut self, connective: Connective) -> bool {
        self.grammar
            .eat_keyword(&mut self.scanner, connective.keyword())
    }

    fn expected(&self, what: &str) -> BoolExprError {
        BoolExprError::Syntax(self.scanner.expected(what))
    }
}
