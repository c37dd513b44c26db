//! Composite literals.

use gort_codegen::{Operand, Service};
use gort_golang::Name;
use gort_golang::syntax::{Expr, ExprId, Exprs};
use gort_golang::types::{Type, TypeId};
use smallvec::smallvec;

use crate::places::{At, Place};
use crate::shapes::int;
use crate::{Body, Value};

impl Body<'_, '_> {
    pub fn composite(&mut self, ty: TypeId, elements: Exprs) -> Value {
        match self.kind(ty) {
            Type::Pointer(pointee) => Value::scalar(ty, self.new_composite(pointee, elements)),
            Type::Slice(elem) => {
                let len = self.literal_len(elements);
                let array = self.program().intern(Type::Array { len: len as u64, elem });
                Value {
                    ty,
                    parts: smallvec![self.new_composite(array, elements), int(len), int(len)],
                }
            }
            Type::Map { key: key_type, value: value_type } => {
                let map_type = self.map_type(ty);
                let map =
                    Value::scalar(ty, self.op(Service::MakeMap, (map_type, int(elements.len()))));
                let entry = |element| Some((self.split(element).0?, self.split(element).1));
                let entries: Vec<_> = elements.iter().filter_map(entry).collect();
                if self.fill_from_table(&map, &entries).is_some() {
                    return map;
                }
                let key_place = self.scratch(key_type);
                for (key, value) in entries {
                    let (key, value) =
                        (self.expr_as(key, key_type), self.expr_as(value, value_type));
                    self.store(&Place::memory(key_type, key_place), &key);
                    self.store(
                        &Place { ty: value_type, at: At::Entry(map.clone(), key_place) },
                        &value,
                    );
                }
                map
            }
            _ if let Some(table) = self.table(ty, elements) => Value::scalar(ty, table),
            _ => {
                let place = self.temporary(ty, "");
                self.clear(&place);
                self.fill(&place, elements);
                self.load(&place)
            }
        }
    }

    /// `&T{...}`.
    pub fn new_composite(&mut self, ty: TypeId, elements: Exprs) -> Operand {
        if !self.shape(ty).is_large() && !matches!(self.kind(ty), Type::Array { .. }) {
            let value = self.composite(ty, elements);
            return self.boxed(&value);
        }
        if let Some(table) = self.table(ty, elements) {
            return table;
        }
        let address = self.allocate(ty);
        self.fill(&Place::memory(ty, address), elements);
        address
    }

    /// The length of a slice with these elements.
    pub fn literal_len(&self, elements: Exprs) -> usize {
        self.indexed(elements).iter().map(|&(index, _)| index + 1).max().unwrap_or(0)
    }

    fn split(&self, element: ExprId) -> (Option<ExprId>, ExprId) {
        if let Expr::KeyValue { key, value } = self.world.program[element].kind {
            (Some(key), value)
        } else {
            (None, element)
        }
    }

    /// The index of each element of an array, or of each field of a struct, with its value.
    pub fn indexed(&self, elements: Exprs) -> Vec<(usize, ExprId)> {
        let (program, mut next) = (&*self.world.program, 0);
        let index_of = |key| match program.constant(key) {
            Some(constant) => constant
                .represent(gort_golang::types::Basic::Int)?
                .to_i128()
                .map(|index| index as usize),
            None => Some(program.selection(key)?.lookup.path.last()?.index),
        };
        let indexed = |(key, value): (Option<ExprId>, ExprId)| {
            next = key.and_then(index_of).unwrap_or(next) + 1;
            (next - 1, value)
        };
        elements.iter().map(|element| self.split(element)).map(indexed).collect()
    }

    /// Writes the elements into a struct or an array that is all zeros.
    fn fill(&mut self, place: &Place, elements: Exprs) {
        let fields = self.fields(place.ty);
        let array = matches!(self.kind(place.ty), Type::Array { .. })
            .then(|| self.sequence_at(place.clone()));
        for (index, expr) in self.indexed(elements) {
            let mut target = match &array {
                Some(array) => self.element_at(array, int(index)),
                None => self.field(place, index),
            };
            if fields.get(index).is_some_and(|field| field.name.name == Name::BLANK) {
                target.at = At::Blank;
            }
            let is_in_place =
                matches!(target.at, At::Memory(..)) && self.shape(target.ty).is_large();
            match self.world.program[expr].kind {
                Expr::Composite { elements, .. } if is_in_place => self.fill(&target, elements),
                _ => {
                    let value = self.expr_as(expr, target.ty);
                    self.store(&target, &value);
                }
            }
        }
    }
}
