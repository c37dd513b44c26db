//! Scopes. Local ones are a stack, since local declarations are checked in order; below them lie
//! the file's imports, the package and the universe.

use foldhash::HashMap;

use crate::diagnostic::Checked;
use crate::name::Name;
use crate::object::{File, FileId, Object, ObjectId, ObjectKind, PackageId, Progress, Usage};
use crate::program::Program;
use crate::source::Span;
use crate::syntax::{Expr, ExprId, FuncId};
use crate::types::{TypeId, Types};

/// Where the checker is. Each package-level declaration gets a fresh one.
#[derive(Default)]
pub(super) struct Context {
    pub file: Option<FileId>,
    /// The function or variable whose body or initialiser this is.
    pub owner: Option<ObjectId>,
    pub iota: Option<u32>,
    /// Those of the enclosing function.
    pub type_params: Types,
    pub frame: Option<Frame>,
    /// Set by each call and receive, which keep `len` of an array from being constant.
    pub has_effects: bool,
    /// Whether some expression has failed, perhaps through an error elsewhere.
    pub is_tainted: bool,
    /// Local names, innermost last, each with the index of the one that it hides.
    bindings: Vec<(Name, ObjectId, Option<usize>)>,
    innermost: HashMap<Name, usize>,
    scope_start: usize,
    closures: Vec<Closure>,
}

/// The innermost function.
pub(super) struct Frame {
    pub func: FuncId,
    pub results: Vec<ObjectId>,
    pub has_named_results: bool,
    /// The variables that must be used.
    pub locals: Vec<ObjectId>,
}

/// A function literal, or the body of a loop over a function.
struct Closure {
    /// Objects are numbered in order, so those before this one are declared outside.
    first_object: ObjectId,
    is_literal: bool,
    captures: Vec<ObjectId>,
}

impl Program {
    pub(super) fn file(&self) -> &File {
        &self.files[self.checker.context.file.expect("the checker is inside a file")]
    }

    pub(crate) fn current_package(&self) -> Option<PackageId> {
        self.checker.context.file.map(|file| self.files[file].package)
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.checker.context.frame.as_mut().expect("statements are inside functions")
    }

    /// The name of an identifier. Any other expression gives the blank one.
    pub fn name_of(&self, expr: ExprId) -> Name {
        if let Expr::Name(name) = self[expr].kind { name } else { Name::BLANK }
    }

    pub(super) fn is_blank(&self, expr: ExprId) -> bool {
        matches!(self[self.unparen(expr)].kind, Expr::Name(Name::BLANK))
    }

    /// Runs `work` at the top level of a file.
    pub(super) fn in_file<T>(&mut self, file: FileId, work: impl FnOnce(&mut Self) -> T) -> T {
        let fresh = Context { file: Some(file), ..Context::default() };
        let outer = std::mem::replace(&mut self.checker.context, fresh);
        let result = work(self);
        self.checker.context = outer;
        result
    }

    pub(super) fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let context = &mut self.checker.context;
        let outer_start = std::mem::replace(&mut context.scope_start, context.bindings.len());
        let result = work(self);
        let context = &mut self.checker.context;
        for (name, _, hidden) in context.bindings.drain(context.scope_start..) {
            match hidden {
                Some(index) => context.innermost.insert(name, index),
                None => context.innermost.remove(&name),
            };
        }
        context.scope_start = outer_start;
        result
    }

    /// Runs `work`, and returns the outer variables that it uses.
    pub(super) fn in_closure(
        &mut self,
        is_literal: bool,
        work: impl FnOnce(&mut Self),
    ) -> Vec<ObjectId> {
        let closure =
            Closure { first_object: self.objects.next_id(), is_literal, captures: vec![] };
        self.checker.context.closures.push(closure);
        work(self);
        self.checker.context.closures.pop().map(|closure| closure.captures).unwrap_or_default()
    }

    pub(super) fn new_object(
        &mut self,
        name: Name,
        span: Span,
        kind: ObjectKind,
        ty: TypeId,
    ) -> ObjectId {
        self.objects.push(Object {
            name,
            kind,
            package: self.current_package(),
            span,
            usage: Usage::default(),
            ty,
            value: None,
            type_params: Types::default(),
            progress: Progress::Done,
            origin: None,
            is_used: false,
        })
    }

    /// Makes the object that the identifier `name` declares. It is in no scope yet.
    pub(super) fn define(&mut self, name: ExprId, kind: ObjectKind, ty: TypeId) -> ObjectId {
        let object = self.new_object(self.name_of(name), self[name].span, kind, ty);
        let note = self.notes.expr_mut(name);
        (note.object, note.declares, note.ty) = (Some(object), true, ty);
        object
    }

    /// Puts an object into the innermost local scope.
    pub(super) fn bind(&mut self, object: ObjectId) {
        let name = self[object].name;
        if let Some(earlier) = self.find_in_scope(name) {
            self.report_redeclared(object, earlier);
        } else if name != Name::BLANK {
            let context = &mut self.checker.context;
            let hidden = context.innermost.insert(name, context.bindings.len());
            context.bindings.push((name, object, hidden));
        }
    }

    /// Declares a variable that must be used.
    pub(super) fn declare_local(&mut self, name: ExprId, ty: TypeId) {
        let func = self.frame().func;
        let object = self.define(name, ObjectKind::Local(func), ty);
        self.notes.expr_mut(name).mode = super::Mode::Variable;
        self.frame().locals.push(object);
        self.bind(object);
    }

    pub(super) fn report_redeclared(&mut self, object: ObjectId, earlier: ObjectId) {
        let (name, other) = (self.text(self[object].name), self.location(self[earlier].span));
        self.report(object, format!("{name} redeclared in this block (see {other})"));
    }

    /// Looks in the innermost local scope only.
    pub(super) fn find_in_scope(&self, name: Name) -> Option<ObjectId> {
        let context = &self.checker.context;
        let &index = context.innermost.get(&name)?;
        (index >= context.scope_start).then(|| context.bindings[index].1)
    }

    pub(super) fn find_local(&self, name: Name) -> Option<ObjectId> {
        let context = &self.checker.context;
        context.innermost.get(&name).map(|&index| context.bindings[index].1)
    }

    /// Finds and records the object that an identifier uses.
    pub(super) fn find(&mut self, expr: ExprId, name: Name) -> Checked<ObjectId> {
        let file = self.file();
        let object = if let Some(local) = self.find_local(name) {
            local
        } else if let Some(&(object, import)) = file.scope.get(&name) {
            self.objects[import].is_used = true;
            object
        } else if let Some(&object) =
            self[file.package].scope.get(&name).or_else(|| self.checker.universe.get(&name))
        {
            object
        } else if name == Name::BLANK {
            return self.fail(expr, "cannot use _ as value or type");
        } else {
            return self.fail(expr, format!("undefined: {}", self.text(name)));
        };
        self.notes.expr_mut(expr).object = Some(object);
        Ok(object)
    }

    /// Notes a mention of an object, for captures and for the order of initialisation.
    pub(super) fn mention(&mut self, id: ObjectId) {
        let package = self.current_package();
        let (object, context) = (&mut self.objects[id], &mut self.checker.context);
        match object.kind {
            ObjectKind::Local(_) => {
                for closure in context.closures.iter_mut().rev() {
                    if id >= closure.first_object || closure.captures.contains(&id) {
                        break;
                    }
                    closure.captures.push(id);
                    object.usage.captured |= closure.is_literal;
                    object.usage.captured_by_range_body |= !closure.is_literal;
                }
            }
            ObjectKind::Global | ObjectKind::Func(_) if object.package == package => {
                if let Some(owner) = context.owner {
                    self.checker.references.entry(owner).or_default().push(id);
                }
            }
            _ => {}
        }
    }
}
