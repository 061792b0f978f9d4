//! Data to a tree: resolves names, and reduces every form to a few.

mod bodies;
mod calls;
mod derived;
mod features;
mod forms;
mod macros;
mod records;
mod rules;
mod scopes;
mod standard;
mod syntax;
mod top_level;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::datum::{Datum, Name, Origin, Position, Shape};
use crate::error::Error;
use crate::library::Library;
use crate::sources::Sources;
use crate::tree::{Expr, Function, FunctionId, Linkage, Node, Program, Variable, VariableId};
use scopes::{Binding, Scopes};

/// How deep the tree may be. Each clause of a `cond` and each definition of a body is a level.
const MAX_DEPTH: usize = 10_000;

/// A name and its value, or with no name an expression between definitions.
struct Definition {
    name: Option<Datum>,
    value: Datum,
}

impl Definition {
    fn of(name: &Datum, value: Datum) -> Definition {
        Definition { name: Some(name.clone()), value }
    }
}

/// What an expansion finds out too late to act on. If it adds to this, the program must be expanded again.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Hindsight {
    /// Standard names that must be globals, which start as the standard procedures: those that are assigned, and
    /// those that a function may use before the program redefines them.
    changing: BTreeSet<Rc<str>>,
    /// Record types' procedures that are used as values, and so need an identity.
    valued: BTreeSet<Rc<str>>,
}

struct Expander<'s> {
    sources: &'s mut Sources,
    hindsight: &'s mut Hindsight,
    program: Program,
    library: Library,
    library_variables: HashMap<Rc<str>, VariableId>,
    /// Those whose definitions are still to be expanded.
    unexpanded: Vec<(VariableId, Datum)>,
    scopes: Scopes,
    /// How many data macros have matched and made.
    expanded: usize,
    /// Every mention of a variable so far, in order.
    mentions: Vec<VariableId>,
    /// Top-level names that still mean the standard procedure, outside any function.
    not_yet_redefined: HashSet<Name>,
    /// The call whose inline body is being expanded. Its line is that body's line.
    inlined_at: Option<Position>,
    depth: usize,
    functions_open: usize,
    fresh_names: usize,
}

pub(crate) fn expand(
    forms: &[Datum],
    sources: &mut Sources,
    hindsight: &mut Hindsight,
) -> Result<Program, Error> {
    if forms.is_empty() {
        return Err(Error::new(
            0,
            "the program is empty",
            "write at least one form, such as (display 1)",
        ));
    }
    let mut expander = Expander {
        sources,
        hindsight,
        program: Program::default(),
        library: Library::new(),
        library_variables: HashMap::new(),
        unexpanded: Vec::new(),
        scopes: Scopes::default(),
        expanded: 0,
        mentions: Vec::new(),
        not_yet_redefined: HashSet::new(),
        inlined_at: None,
        depth: 0,
        functions_open: 0,
        fresh_names: 0,
    };
    expander.top_level(forms)?;
    Ok(expander.program)
}

impl Expander<'_> {
    fn lookup(&self, name: &Name) -> Option<&Binding> {
        let meaning = self.scopes.meaning(name, self.scopes.level())?;
        let is_still_standard = meaning.level == 0
            && self.functions_open == 0
            && self.not_yet_redefined.contains(meaning.name);
        (!is_still_standard).then_some(meaning.binding)
    }

    fn new_variable(&mut self, name: &Name) -> VariableId {
        let is_users = name.origin == Origin::Program;
        self.program.variables.push(Variable {
            name: name.text.clone(),
            is_users,
            ..Variable::default()
        });
        self.program.variables.len() - 1
    }

    /// Binds distinct names to new variables.
    fn declare<'d>(
        &mut self,
        names: impl IntoIterator<Item = &'d Datum>,
    ) -> Result<Vec<VariableId>, Error> {
        let first = self.program.variables.len();
        for datum in names {
            let name = datum.expect_name()?;
            if matches!(self.scopes.own(name), Some(&Binding::Variable(earlier)) if earlier >= first)
            {
                return Err(datum.at.error(
                    format!("`{}` is bound twice", name.text),
                    "give one of them another name",
                ));
            }
            let variable = self.new_variable(name);
            self.scopes.bind(name, Binding::Variable(variable));
        }
        Ok((first..self.program.variables.len()).collect())
    }

    /// Runs `body`, and then forgets the names that it bound.
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open();
        let result = body(self);
        self.scopes.close();
        result
    }

    /// Runs `body` so many levels further down the tree.
    fn deeper<T>(
        &mut self,
        at: Position,
        levels: usize,
        body: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth + levels > MAX_DEPTH {
            return Err(at.error(
                "this nests too deeply",
                format!("forms, clauses, local definitions and macro expansions may nest {MAX_DEPTH} deep"),
            ));
        }
        self.depth += levels;
        let result = body(self);
        self.depth -= levels;
        result
    }

    /// A name that no source can spell.
    fn fresh(&mut self, at: Position, purpose: &str) -> Datum {
        self.fresh_names += 1;
        at.standard(&format!("{purpose} {}", self.fresh_names))
    }

    fn position(&self, datum: &Datum) -> Position {
        self.inlined_at.filter(|_| datum.at.origin == Origin::Library).unwrap_or(datum.at)
    }

    fn mention(&mut self, variable: VariableId) -> VariableId {
        self.program.variables[variable].references += 1;
        self.mentions.push(variable);
        variable
    }

    /// The standard name that a datum is, unless the program has bound it.
    fn keyword<'d>(&self, datum: &'d Datum) -> Option<&'d str> {
        datum.name().filter(|name| self.lookup(name).is_none()).map(|name| &*name.text)
    }

    /// The operands of a form that starts with a keyword.
    fn operands_of<'d>(&self, keyword: &str, datum: &'d Datum) -> Option<&'d [Datum]> {
        let (first, rest) = datum.items()?.split_first()?;
        (self.keyword(first) == Some(keyword)).then_some(rest)
    }

    fn expr(&mut self, datum: &Datum) -> Result<Expr, Error> {
        let at = self.position(datum);
        if let Some(expansion) = self.expansion(datum)? {
            return self.deeper(at, 1, |this| this.expr(&expansion));
        }
        match &datum.shape {
            Shape::Symbol(name) if self.macro_named(datum)?.is_some() => Err(at.error(
                format!("`{}` is a macro, and has no value", name.text),
                "use it at the start of a form",
            )),
            Shape::Symbol(name) => self.reference(at, name),
            Shape::List(items, None) if !items.is_empty() => {
                self.deeper(at, 1, |this| this.form(at, items))
            }
            Shape::List(..) => {
                Err(at.error("this is not an expression", "quote a list, as in '()"))
            }
            _ => Ok(Expr::quoted(at, datum)),
        }
    }

    fn exprs(&mut self, data: &[Datum]) -> Result<Vec<Expr>, Error> {
        data.iter().map(|datum| self.expr(datum)).collect()
    }

    fn sequence(&mut self, at: Position, data: &[Datum]) -> Result<Expr, Error> {
        Ok(Expr::sequence(at, self.exprs(data)?))
    }

    fn new_function(
        &mut self,
        name: &str,
        parameters: Vec<VariableId>,
        is_variadic: bool,
        body: Expr,
    ) -> FunctionId {
        self.program.functions.push(Function {
            name: name.into(),
            title: name.into(),
            parameters,
            is_variadic,
            body,
            variable: None,
            linkage: Linkage::Direct,
            free: BTreeSet::new(),
        });
        self.program.functions.len() - 1
    }

    /// Makes a variable stand for a function.
    fn name_function(&mut self, function: FunctionId, variable: VariableId) {
        self.program.functions[function].variable = Some(variable);
        self.program.functions[function].name = self.program.variables[variable].name.clone();
        self.program.variables[variable].function = Some(function);
    }

    /// A function as a value.
    fn anonymous(&mut self, at: Position, function: FunctionId) -> Expr {
        let text = self.program.functions[function].name.clone();
        let variable = self.new_variable(&Name::new(text, Origin::Library));
        self.name_function(function, variable);
        Expr::new(
            at,
            Node::Fix(vec![function], Box::new(Expr::new(at, Node::Get(self.mention(variable))))),
        )
    }
}
