//! What a descriptor gets only if the program reaches the part of `reflect` that reads it.
//!
//! A function of `internal/abi` with `//go:gort needs NAME` asks for a [`Need`] by being lowered.
//! Reflective calls go through two adapters for each machine signature. They are ordinary compiled
//! functions, so their frames have maps. To an adapter, the *places* of a call are an array with the
//! address of each argument, and then of each result.

use std::sync::Arc;

use gort_codegen::Type::{I64, Ptr};
use gort_codegen::{DataId, Exit, FunctionId, Layout, LayoutId, Op, Operand, Type as Scalar};
use gort_golang::syntax::FuncId;
use gort_golang::types::{Lookup, Signature, Type, TypeId, Types};

use crate::Body;
use crate::places::Place;
use crate::shapes::int;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    /// The type of a pointer to each type, with its methods.
    Pointers,
    /// A list of the types that have no name, so that one that is made at run time is never a twin.
    Unnamed,
    /// A way to call each type of function.
    Callers,
    /// The same, only for the types of the finalizers whose results cannot simply be ignored.
    Finalizers,
    /// Code for a function of each type that is made at run time.
    Stubs,
    /// Every exported method, with its code.
    Methods,
    /// The body of a function with `//go:gort given maps`, which runs only if some map has a descriptor.
    MapCode(FuncId, FunctionId),
}

/// All that an adapter depends on: how many parameters there are, and how each value is held.
pub(crate) type AdapterKey = (Need, usize, Vec<(LayoutId, Option<Vec<(i64, Scalar)>>)>);

impl Body<'_, '_> {
    /// The body of a function with `//go:gort needs NAME`.
    pub fn need(&mut self, name: &str) {
        let need = match name {
            "pointers" => Need::Pointers,
            "unnamed" => Need::Unnamed,
            "callers" => Need::Callers,
            "finalizers" => Need::Finalizers,
            "stubs" => Need::Stubs,
            "methods" => Need::Methods,
            _ => return self.unsupported(format!("a descriptor has no part named {name}")),
        };
        self.world.tables.needs.push(need);
        let list = (need == Need::Unnamed).then(|| self.unnamed_types());
        self.code.ret(list.as_slice());
    }

    /// Leaves a function unreachable until `need` is supplied. It says whether that is still to come.
    pub fn put_off(&mut self, need: Need, id: FunctionId) -> bool {
        let is_new = !self.world.tables.needs.contains(&need);
        if is_new {
            self.world.tables.needs.push(need);
            self.code.module[id].blocks[0].exit = Some(Exit::Unreachable);
        }
        is_new
    }

    /// An array of descriptors that ends with nil.
    fn unnamed_types(&mut self) -> DataId {
        let module = &mut *self.code.module;
        *self.world.tables.unnamed_types.get_or_insert_with(|| module.constant("types", [0; 8]))
    }

    pub fn supply(&mut self, need: Need, ty: TypeId, data: DataId) {
        let is_named = matches!(self.world.program[ty], Type::Named { .. } | Type::Basic(_));
        let (field, words) = match (need, self.kind(ty)) {
            (Need::Pointers, Type::Pointer(elem)) if !is_named => {
                let pointee = self.descriptor(elem);
                return self.fill_descriptor(pointee, &[("Pointer", vec![data.into()])]);
            }
            (Need::Pointers, _) => {
                let pointer = self.pointer_to(ty);
                self.descriptor(pointer);
                return;
            }
            // A function that is made with the underlying type can be assigned to this one.
            (Need::Unnamed, Type::Func(_)) if is_named => {
                let underlying = self.program().underlying(ty);
                self.descriptor(underlying);
                return;
            }
            (Need::Unnamed, _) if !is_named => {
                let list = self.unnamed_types();
                let list = &mut self.code.module[list];
                list.links.push((list.bytes.len() - 8, data.into()));
                return list.bytes.extend([0; 8]);
            }
            (Need::MapCode(func, id), Type::Map { .. }) => {
                let start = &mut self.code.module[id].blocks[0];
                if start.insts.is_empty()
                    && start.exit.take_if(|exit| *exit == Exit::Unreachable).is_some()
                {
                    self.world.tables.unlowered.push_back((func, Types::default(), id));
                }
                return;
            }
            (Need::Callers, Type::Func(signature)) => {
                let caller = self.adapter(need, ty, &signature);
                ("Call", vec![self.closure(caller, &[])])
            }
            (Need::Finalizers, Type::Func(signature)) if signature.params.len() == 1 => {
                let (result, is_sole) = match signature.results[..] {
                    [] => return,
                    [first, ref rest @ ..] => (self.shape(first), rest.is_empty()),
                };
                if !is_sole || result.is_large() || result.scalars().len() > 2 {
                    self.supply(Need::Callers, ty, data);
                }
                return;
            }
            (Need::Stubs, Type::Func(signature)) => {
                ("Stub", vec![self.adapter(need, ty, &signature).into()])
            }
            (Need::Methods, Type::Interface(interface)) => {
                ("Methods", self.interface_methods(&interface.methods, true))
            }
            (Need::Methods, _) => ("Methods", self.exported_methods(ty)),
            _ => return,
        };
        self.fill_descriptor(data, &[(field, words)]);
    }

    fn exported_methods(&mut self, ty: TypeId) -> Vec<Operand> {
        let mut methods = self.program().method_set(ty);
        methods.retain(|method| method.name.package.is_none());
        let describe = |method: Arc<Lookup>| {
            let mut record = self.member_record(method.name);
            record.push(("Type", vec![self.descriptor(method.ty).into()]));
            record.push(("Code", vec![self.interface_entry(ty, &method).into()]));
            record
        };
        let records: Vec<_> = methods.into_iter().map(describe).collect();
        self.records("Method", &records)
    }

    fn adapter(&mut self, need: Need, ty: TypeId, signature: &Signature) -> FunctionId {
        let values = signature.params.iter().chain(signature.results.iter());
        let shapes = values.map(|&ty| self.shape(ty));
        let held = shapes.map(|shape| (shape.layout, shape.leaves.clone())).collect();
        let key = (need, signature.params.len(), held);
        if let Some(&known) = self.world.tables.adapters.get(&key) {
            return known;
        }
        let id = if need == Need::Callers {
            let id = self.code.module.declare("reflect.caller", &[Ptr, I64, Ptr, Ptr], &[]);
            self.nested(id, |body, params| body.caller(signature, &params[1..]));
            id
        } else {
            let id = self.declare_function("reflect.stub".into(), &[Ptr], ty);
            self.nested(id, |body, params| body.stub(signature, params[0], &params[1..]));
            id
        };
        self.code.module[id].wrapper = true;
        self.world.tables.adapters.insert(key, id);
        id
    }

    /// Calls `code` with `first`, which is a closure or a receiver, and with what is in the places.
    fn caller(&mut self, signature: &Signature, params: &[Operand]) {
        let &[code, first, places] = params else { unreachable!("it is declared with these") };
        let place = |this: &mut Self, index: usize, ty| {
            Place::memory(ty, this.code.typed(Ptr, Op::Load, (places, int(8 * index))))
        };
        let mut operands = vec![code, first];
        for (index, &ty) in signature.params.iter().enumerate() {
            let place = place(self, index, ty);
            let value = self.load(&place);
            operands.extend(self.argument(&value, false));
        }
        for (index, result) in self.invoke(operands, signature).iter().enumerate() {
            let place = place(self, signature.params.len() + index, result.ty);
            self.store(&place, result);
        }
        self.code.ret(());
    }

    /// Puts the arguments in new places, and gives those to the function that the closure holds.
    fn stub(&mut self, signature: &Signature, closure: Operand, mut params: &[Operand]) {
        let mut addresses = Vec::new();
        for &ty in signature.params.iter() {
            let value = self.take(&mut params, ty);
            addresses.push(self.boxed(&value));
        }
        addresses.extend(signature.results.iter().map(|&ty| self.allocate(ty)));
        let layout = self.code.module.layout(Layout::words(addresses.iter().map(|_| Ptr)));
        let places = self.op(Op::New, (layout,));
        for (index, &address) in addresses.iter().enumerate() {
            self.code.effect(Op::Store, (places, int(8 * index), address));
        }
        let run = self.unpack_closure(closure, &[Ptr])[0];
        self.code.call(run, (places,), &[]);
        let results = signature.results.iter().zip(&addresses[signature.params.len()..]);
        self.return_from(results.map(|(&ty, &address)| Place::memory(ty, address)), params);
    }
}
