//! `#[derive(Value)]`. It is documented with the trait, in `gort::embed`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Field, Fields, LitStr, Result, parse_quote};

/// Lets a struct cross to and from Go, field by field.
#[proc_macro_derive(Value, attributes(go))]
pub fn derive_value(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(implement).unwrap_or_else(Error::into_compile_error).into()
}

fn implement(mut input: DeriveInput) -> Result<TokenStream> {
    let fields = match &input.data {
        Data::Struct(data) if matches!(&data.fields, Fields::Named(f) if !f.named.is_empty()) => {
            &data.fields
        }
        _ => Err(Error::new_spanned(
            &input.ident,
            "only a struct with named fields can cross to Go",
        ))?,
    };
    let embed = quote!(::gort::embed);
    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let types = fields.iter().map(|field| &field.ty);
    let go_names = fields.iter().map(|field| go_name(&field.attrs)).collect::<Result<Vec<_>>>()?;
    let go_names =
        go_names.into_iter().zip(fields).map(|(go, field)| go.unwrap_or(spelling(field)));
    let (name, go_type) = (&input.ident, go_name(&input.attrs)?);
    let go_type = go_type.unwrap_or(name.unraw().to_string());
    input
        .generics
        .type_params_mut()
        .for_each(|param| param.bounds.push(parse_quote!(#embed::Value)));
    let (params, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        impl #params #embed::Value for #name #arguments #bounds {
            fn shape() -> #embed::Shape {
                #embed::Shape::of_struct::<Self>(#go_type, || {
                    ::std::vec![#((#go_names, <#types as #embed::Value>::shape())),*]
                })
            }

            fn to_go(&self, to: &mut #embed::Writer) {
                #(#embed::Value::to_go(&self.#names, to);)*
            }

            fn from_go(from: &mut #embed::Reader<'_>) -> ::core::result::Result<Self, #embed::Error> {
                ::core::result::Result::Ok(Self { #(#names: #embed::Value::from_go(from)?),* })
            }
        }
    })
}

fn spelling(field: &Field) -> String {
    field.ident.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default()
}

/// The name in `#[go(name = "...")]`.
fn go_name(attributes: &[syn::Attribute]) -> Result<Option<String>> {
    let mut name = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("go")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("name") {
                return Err(meta.error("expected `name = \"...\"`"));
            }
            name = Some(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    Ok(name)
}
