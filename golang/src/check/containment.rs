//! Finds types that contain themselves.
//!
//! It works on declarations, not instances, of which there may be no end: each declaration
//! records which of its type parameters it holds by value, and only those arguments are followed.

use foldhash::HashSet;

use crate::arena::Id;
use crate::object::Progress;
use crate::program::Program;
use crate::types::{NamedDecl, Type, TypeId};

impl Program {
    /// Whether it is safe to recurse into the fields and elements of a type. If it is not, that has
    /// been reported.
    pub(crate) fn is_finite(&mut self, ty: TypeId) -> bool {
        let Type::Named { decl, .. } = self[ty] else { return true };
        self.check_containment(decl);
        self[decl].contained_params.is_some()
    }

    fn check_containment(&mut self, decl: Id<NamedDecl>) {
        let object = self[decl].object;
        match self[decl].containment {
            Progress::Done => return,
            Progress::Started => self.report_cycle(object),
            Progress::Waiting => {
                let underlying = self.declared_underlying(decl);
                if self[decl].containment == Progress::Done {
                    return;
                }
                self.types.named[decl].containment = Progress::Started;
                let held = self.deeper(object, |program| Ok(program.held_types(underlying)));
                // Meeting the type again on the way has marked it done, and left it without params.
                if let (Ok(held), Progress::Started) = (held, self[decl].containment) {
                    let contained = self[decl].params.iter().map(|param| held.contains(param));
                    self.types.named[decl].contained_params = Some(contained.collect());
                }
            }
        }
        self.types.named[decl].containment = Progress::Done;
    }

    /// The types that a value of type `ty` holds directly, short of the insides of defined types.
    fn held_types(&mut self, ty: TypeId) -> HashSet<TypeId> {
        let (mut held, mut pending) = (HashSet::default(), vec![ty]);
        while let Some(ty) = pending.pop() {
            match self[ty].clone() {
                _ if !held.insert(ty) => {}
                Type::Array { elem, .. } => pending.push(elem),
                Type::Struct(fields) => pending.extend(fields.iter().map(|field| field.ty)),
                Type::Interface(set) => {
                    pending.extend(set.terms.iter().flatten().map(|term| term.ty))
                }
                Type::Named { decl, args } => {
                    self.check_containment(decl);
                    let contained = self[decl].contained_params.iter().flatten();
                    pending.extend(
                        args.iter().zip(contained).filter(|pair| *pair.1).map(|pair| *pair.0),
                    );
                }
                _ => {}
            }
        }
        held
    }
}
