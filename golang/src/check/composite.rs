//! Checks composite literals.

use foldhash::HashSet;

use super::operand::{Mode, Operand};
use crate::diagnostic::{Checked, Reported};
use crate::program::Program;
use crate::query::{Selection, SelectionKind};
use crate::syntax::{Expr, ExprId, Exprs};
use crate::types::{Field, Type, TypeId};

impl Program {
    pub(super) fn composite(
        &mut self,
        expr: ExprId,
        syntax: Option<ExprId>,
        elements: Exprs,
        hint: Option<TypeId>,
    ) -> Checked<Operand> {
        let (ty, base) = match (syntax, hint) {
            (Some(syntax), _) => {
                if let Expr::ArrayType { len: None, elem } = self[syntax].kind {
                    let elem = self.value_type(elem)?;
                    let len = self.indexed_elements(elements, elem, None);
                    let ty = self.intern(Type::Array { len, elem });
                    self.record(&Operand::new(syntax, Mode::Type, ty));
                    return Ok(Operand::computed(expr, ty));
                }
                self.type_expr(syntax).map(|ty| (ty, ty))?
            }
            (None, Some(ty)) => {
                (ty, if let Type::Pointer(base) = self.core_shape(ty) { base } else { ty })
            }
            (None, None) => return self.fail(expr, "missing type in composite literal"),
        };
        let core = self.core_type(base).unwrap_or(base);
        match self[core].clone() {
            Type::Struct(fields) => self.struct_elements(expr, core, &fields, elements)?,
            Type::Array { len, elem } => _ = self.indexed_elements(elements, elem, Some(len)),
            Type::Slice(elem) => _ = self.indexed_elements(elements, elem, None),
            Type::Map { key, value } => self.map_elements(elements, key, value),
            _ if core == TypeId::INVALID => return Err(Reported),
            _ => {
                return self
                    .fail(expr, format!("invalid composite literal type {}", self.show(ty)));
            }
        }
        Ok(Operand::computed(expr, ty))
    }

    fn split_element(&self, element: ExprId) -> (Option<ExprId>, ExprId) {
        match self[element].kind {
            Expr::KeyValue { key, value } => (Some(key), value),
            _ => (None, element),
        }
    }

    /// Checks a key or element of an array, slice or map, which may be a literal without a type.
    fn inner_value(&mut self, expr: ExprId, ty: TypeId) -> Checked<Operand> {
        let mut x = self.value_or_generic(expr, Some(ty))?;
        self.assign(&mut x, ty, "composite literal").map(|()| x)
    }

    /// Returns the length that the elements need.
    fn indexed_elements(&mut self, elements: Exprs, elem: TypeId, limit: Option<u64>) -> u64 {
        let has_keys = elements.iter().any(|element| self.split_element(element).0.is_some());
        let (mut seen, mut next, mut len) = (HashSet::default(), 0, 0);
        for element in elements {
            let (key, value) = self.split_element(element);
            let index = match key.map(|key| self.index_expr(key, limit)) {
                Some(Ok(Some(index))) => Ok(index),
                Some(Ok(None)) => self.fail(element, "index must be an integer constant"),
                Some(Err(reported)) => Err(reported),
                None if next >= limit.unwrap_or(i64::MAX as u64) => {
                    self.fail(element, format!("index {next} is out of bounds"))
                }
                None => Ok(next),
            };
            if let Ok(index) = index {
                if has_keys && !seen.insert(index) {
                    self.report(
                        element,
                        format!("duplicate index {index} in array or slice literal"),
                    );
                }
                next = index + 1;
                len = len.max(next);
            }
            _ = self.inner_value(value, elem);
        }
        len
    }

    fn map_elements(&mut self, elements: Exprs, key_type: TypeId, value_type: TypeId) {
        let mut seen = HashSet::default();
        for element in elements {
            let (Some(key), value) = self.split_element(element) else {
                self.report(element, "missing key in map literal");
                continue;
            };
            if let Ok(Operand { ty, value: Some(constant), .. }) = self.inner_value(key, key_type)
                && !seen.insert((ty, constant))
            {
                self.report(key, format!("duplicate key {} in map literal", self.quote(key)));
            }
            _ = self.inner_value(value, value_type);
        }
    }

    fn struct_elements(
        &mut self,
        expr: ExprId,
        ty: TypeId,
        fields: &[Field],
        elements: Exprs,
    ) -> Checked<()> {
        let Some(first) = elements.get(0) else { return Ok(()) };
        let (has_keys, mut seen) = (self.split_element(first).0.is_some(), HashSet::default());
        for (position, element) in elements.iter().enumerate() {
            let (key, value) = self.split_element(element);
            let index = match (key, fields.get(position)) {
                _ if key.is_some() != has_keys => {
                    return self.fail(
                        element,
                        "mixture of field:value and value elements in struct literal",
                    );
                }
                (Some(key), _) => match self.field_key(ty, key) {
                    Ok(index) if seen.insert(index) => Ok(index),
                    Ok(_) => self.fail(
                        key,
                        format!("duplicate field name {} in struct literal", self.quote(key)),
                    ),
                    Err(reported) => Err(reported),
                },
                (None, None) => return self.fail(element, "too many values in struct literal"),
                (None, Some(field))
                    if field.name.package.is_some_and(|p| p != self.file().package) =>
                {
                    let name = self.text(field.name.name);
                    self.fail(
                        element,
                        format!("implicit assignment to unexported field {name} in struct literal"),
                    )
                }
                (None, Some(_)) => Ok(position),
            };
            _ = index.and_then(|index| self.assign_expr(value, fields[index].ty, "struct literal"));
        }
        if !has_keys && elements.len() < fields.len() {
            self.report(self[expr].span.last(), "too few values in struct literal");
        }
        Ok(())
    }

    fn field_key(&mut self, ty: TypeId, key: ExprId) -> Checked<usize> {
        let lookup = self.lookup(ty, self.qualify(self.name_of(key), self.file().package)).ok();
        let Some(lookup) = lookup.filter(|lookup| lookup.path.len() == 1 && lookup.is_field())
        else {
            return self.fail(key, format!("unknown field {} in struct literal", self.quote(key)));
        };
        let index = lookup.path[0].index;
        self.notes.selections.insert(key, Selection { kind: SelectionKind::Field, lookup });
        Ok(index)
    }
}
