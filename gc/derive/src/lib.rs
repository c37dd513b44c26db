//! `#[derive(Trace)]`. It is documented with the trait, in `gort-gc`.
//!
//! Collected pointers can reach a type only through its lifetimes and its type parameters that are
//! not `'static`. These are its *open* parameters: `At` rebinds them, and a type that has any must
//! not have a destructor.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, GenericParam, Generics, Ident, Result, Type,
    TypeParamBound, WherePredicate, parse_quote,
};

/// Implements `Trace` for a struct or an enum.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(input, &quote!(::gort_gc))
}

/// The same, for a crate that depends on `gort` and so cannot name `gort_gc`.
#[proc_macro_derive(TraceThroughGort, attributes(trace))]
pub fn derive_trace_through_gort(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    derive(input, &quote!(::gort::gc))
}

fn derive(input: proc_macro::TokenStream, gc: &TokenStream) -> proc_macro::TokenStream {
    let output = syn::parse(input).and_then(|input| implement(&input, gc));
    output.unwrap_or_else(Error::into_compile_error).into()
}

fn implement(input: &DeriveInput, gc: &TokenStream) -> Result<TokenStream> {
    refuse_attribute(&input.attrs)?;
    let arms = match &input.data {
        Data::Struct(data) => vec![arm(&quote!(Self), &data.fields, gc)?],
        Data::Enum(data) => (data.variants.iter())
            .map(|variant| {
                let name = &variant.ident;
                refuse_attribute(&variant.attrs)?;
                arm(&quote!(Self::#name), &variant.fields, gc)
            })
            .collect::<Result<_>>()?,
        Data::Union(data) => {
            let message = "a union cannot be traced: nothing says which field it holds";
            return Err(Error::new(data.union_token.span, message));
        }
    };

    let name = &input.ident;
    let bounds = type_bounds(&input.generics);
    let open: Vec<_> = (input.generics.type_params().map(|param| &param.ident))
        .filter(|&param| !bounds.iter().any(|bound| makes_static(bound, param)))
        .collect();
    let lifetimes: Vec<_> = input.generics.lifetimes().map(|param| &param.lifetime.ident).collect();
    let has_lifetime = !lifetimes.is_empty();
    let rebound = input.generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => quote!('__gc),
        GenericParam::Type(param) => rebind(param.ident.to_token_stream(), &open, &lifetimes, gc),
        GenericParam::Const(param) => param.ident.to_token_stream(),
    });

    let mut generics = input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates
        .extend(open.iter().map(|param| -> WherePredicate { parse_quote!(#param: #gc::Trace) }));
    // `At` is this type again, so its arguments must meet this type's bounds.
    for bound in bounds.iter().map(ToTokens::to_token_stream) {
        let rebound = rebind(bound.clone(), &open, &lifetimes, gc);
        if rebound.to_string() != bound.to_string() {
            predicates.push(syn::parse2(quote!(for<'__gc> #rebound))?);
        }
    }
    let (parameters, arguments, where_clause) = generics.split_for_impl();

    let no_destructor = (has_lifetime || !open.is_empty()).then(|| {
        let (parameters, arguments, where_clause) = input.generics.split_for_impl();
        quote! {
            const _: () = {
                #[allow(dead_code)]
                trait TypesThatHoldCollectedPointersMustNotImplementDrop {}
                #[allow(drop_bounds)]
                impl<T: ::core::ops::Drop> TypesThatHoldCollectedPointersMustNotImplementDrop for T {}
                impl #parameters TypesThatHoldCollectedPointersMustNotImplementDrop
                    for #name #arguments #where_clause {}
            };
        }
    });
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters #gc::Trace for #name #arguments #where_clause {
            type At<'__gc> = #name<#(#rebound),*>;

            const HAS_POINTERS: bool = #has_lifetime #(|| <#open as #gc::Trace>::HAS_POINTERS)*;

            #[inline]
            fn trace(&self, __marker: &mut #gc::Marker) {
                match *self { #(#arms)* }
            }
        }
        #no_destructor
    })
}

/// The match arm that traces one variant's fields.
fn arm(path: &TokenStream, fields: &Fields, gc: &TokenStream) -> Result<TokenStream> {
    let members = fields.members();
    let names: Vec<_> = (0..fields.len()).map(|index| format_ident!("__field{index}")).collect();
    let mut steps = Vec::new();
    // The marker's stack reverses the order, so the first field's object is scanned first.
    for (field, name) in fields.iter().zip(&names).rev() {
        steps.push(match is_skipped(&field.attrs)? {
            true => quote_spanned!(field.ty.span()=> #gc::assert_untraced(#name);),
            false => quote_spanned!(field.ty.span()=> #gc::Trace::trace(#name, __marker);),
        });
    }
    Ok(quote!(#path { #(#members: ref #names),* } => { #(#steps)* }))
}

fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("trace"))
}

fn is_skipped(attributes: &[Attribute]) -> Result<bool> {
    for attribute in ours(attributes) {
        if !attribute.parse_args::<Ident>().is_ok_and(|option| option == "skip") {
            return Err(Error::new_spanned(attribute, "the only option is `#[trace(skip)]`"));
        }
    }
    Ok(ours(attributes).next().is_some())
}

fn refuse_attribute(attributes: &[Attribute]) -> Result<()> {
    let misplaced = ours(attributes).next();
    misplaced.map_or(Ok(()), |at| Err(Error::new_spanned(at, "`#[trace(skip)]` goes on a field")))
}

/// The bounds on types, whether written beside a parameter or in the `where` clause.
fn type_bounds(generics: &Generics) -> Vec<WherePredicate> {
    let inline = generics.type_params().filter(|param| !param.bounds.is_empty()).map(|param| {
        let (name, bounds) = (&param.ident, &param.bounds);
        parse_quote!(#name: #bounds)
    });
    inline
        .chain(generics.where_clause.iter().flat_map(|clause| clause.predicates.clone()))
        .collect()
}

fn makes_static(predicate: &WherePredicate, param: &Ident) -> bool {
    let WherePredicate::Type(predicate) = predicate else { return false };
    let is_static =
        |bound: &_| matches!(bound, TypeParamBound::Lifetime(it) if it.ident == "static");
    matches!(&predicate.bounded_ty, Type::Path(bounded) if bounded.path.is_ident(param))
        && predicate.bounds.iter().any(is_static)
}

/// Puts `T::At<'__gc>` in the place of each open parameter `T`, and `'__gc` in that of a lifetime.
fn rebind(
    tokens: TokenStream,
    open: &[&Ident],
    lifetimes: &[&Ident],
    gc: &TokenStream,
) -> TokenStream {
    let rebind_one = |token| match token {
        TokenTree::Ident(name) if open.contains(&&name) => quote!(<#name as #gc::Trace>::At<'__gc>),
        TokenTree::Ident(name) if lifetimes.contains(&&name) => quote!(__gc),
        TokenTree::Group(group) => {
            let inside = rebind(group.stream(), open, lifetimes, gc);
            Group::new(group.delimiter(), inside).to_token_stream()
        }
        other => other.to_token_stream(),
    };
    tokens.into_iter().flat_map(rebind_one).collect()
}
