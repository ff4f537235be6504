//! A script's values, and their conversion to and from those of an embedding program.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ndarray::{Array1, ArrayBase, Data, Dimension, OwnedRepr, ViewRepr};
use num_complex::{Complex32, Complex64};
use rhai::{Dynamic, Map, Module};

use super::arguments::{Argument, from_array};
use super::native::{Access, add_native};
use super::{Interpreter, limits, show};
use crate::array::{self, Array, DType};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use sealed::Token;

/// Any value of a script, as it is.
///
/// It carries what Rust has no type for, such as traces or an array with its axes, from one script to another.
/// An array that is on a GPU stays there. Data may go to another engine, but a closure or a function means something
/// only to the engine that it came from.
#[derive(Clone)]
pub struct Value(pub(super) Dynamic);

/// A Rust value that a script can be given.
///
/// | Rust | script |
/// |---|---|
/// | `()`, `bool`, `String`, `&str` | the same |
/// | `i32`, `i64`, `usize` | an integer |
/// | `f32`, `f64` | a float |
/// | an ndarray `Array` or `ArrayView` of `f32`, `f64`, `i64`, `bool`, `Complex32` or `Complex64` | an array |
/// | `Box<[T]>` or `&[T]` of those types | an array with one axis |
/// | `Vec<T>`, `BTreeMap<String, T>` | a list, a map |
/// | `Option<T>` | `T` or `()` |
/// | [`Value`] | anything |
///
/// An owned array in row-major order is not copied. A reference to an array serves as a view does.
///
/// This trait, like [`FromValue`] and [`Function`], is sealed: no other crate can implement it.
pub trait IntoValue: sealed::IntoValue {}
impl<T: sealed::IntoValue> IntoValue for T {}

/// A Rust type that a script's value can become: any owned type of [`IntoValue`].
///
/// A list of numbers or the samples of traces serve as an array, and an integer as a float. Floats are rounded to
/// the precision asked for. A conversion that would drop a fraction or an imaginary part is an error.
pub trait FromValue: sealed::FromValue {}
impl<T: sealed::FromValue> FromValue for T {}

/// A Rust function or closure that scripts can call.
///
/// It takes up to eight [`FromValue`] arguments. It returns an [`IntoValue`] type, or a `Result` of one whose error
/// implements `Display`.
pub trait Function<Arguments>: sealed::Function<Arguments> {}
impl<F: sealed::Function<A>, A> Function<A> for F {}

/// These name Rhai's types and ours, which may change in any release. A bound on a public trait lets any crate call
/// its supertrait's methods, so each takes an argument that only this crate can make.
mod sealed {
    use super::{Argument, Dynamic, Result, Runtime};

    pub struct Token;

    pub trait IntoValue {
        fn into_value(self, _: Token) -> Dynamic;
    }

    pub trait FromValue: Sized + Send {
        fn from_value(value: Argument, runtime: &Runtime) -> Result<Self>;
    }

    pub trait Outcome {
        fn into_result(self) -> Result<Dynamic>;
    }

    pub trait Function<Arguments>: Send + Sync + 'static {
        fn count(_: Token) -> usize;
        fn invoke(&self, next: &mut dyn FnMut() -> Argument, runtime: &Runtime) -> Result<Dynamic>;
    }

    pub trait Element: crate::array::Element {}
}

impl Value {
    pub(crate) fn new(value: impl IntoValue) -> Result<Self> {
        let value = value.into_value(Token);
        limits::check_value(&value).map(|()| Self(value))
    }

    /// `name` is what messages call the value.
    pub(crate) fn convert<T: FromValue>(self, name: &str, runtime: &Runtime) -> Result<T> {
        limits::check_value(&self.0)?;
        T::from_value(Argument::new(name.to_owned(), self.0), runtime)
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.0.is_unit()
    }

    /// As `print` shows it, unless it is `()`. An array that cannot be computed is an error.
    pub(crate) fn text(&self) -> Result<Option<String>> {
        limits::check_value(&self.0)?;
        match self.0.read_lock::<Array>() {
            Some(array) => array.text().map(Some),
            None => Ok((!self.is_nothing()).then(|| show::text(&self.0))),
        }
    }
}

/// As a script's `print` shows it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&show::text(&self.0))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&show::brief(&self.0))
    }
}

impl Interpreter {
    pub fn register<A, F: Function<A>>(&mut self, name: &str, function: F) -> Result<()> {
        self.check_name(name)?;
        let linked = self.compiler.host_function(name, F::count(Token));
        let users = self.definitions.users_of([name]);
        let (mut module, name, runtime) = (Module::new(), name.to_owned(), self.host.runtime.clone());
        add_native(
            &mut module,
            &linked,
            &vec![TypeId::of::<Dynamic>(); F::count(Token)],
            Access::Copy,
            move |_, values| {
                let mut values = (1..).zip(values);
                let mut next = || {
                    let (number, value) = values.next().expect("it was registered with this many");
                    Argument::new(format!("argument{number}"), value.take())
                };
                let outcome = catch_unwind(AssertUnwindSafe(|| function.invoke(&mut next, &runtime)));
                let outcome = outcome.unwrap_or_else(|_| Err(Error::new("it panicked")));
                Ok(outcome.map_err(|error| error.within(&name))?)
            },
        );
        self.compiler.engine.register_global_module(module.into());
        users.iter().for_each(|file| self.relink(file));
        Ok(())
    }

    pub fn check_name(&self, name: &str) -> Result<()> {
        if !rhai::is_valid_function_name(name) {
            bail!("a script cannot use `{name}` as a name";
                hint: "use letters, digits and _, and no word of the language");
        }
        Ok(())
    }
}

macro_rules! plain {
    ($($type:ty: $into:expr, $from:expr;)*) => {$(
        impl sealed::IntoValue for $type {
            fn into_value(self, _: Token) -> Dynamic {
                $into(self)
            }
        }

        impl sealed::FromValue for $type {
            fn from_value(value: Argument, _: &Runtime) -> Result<Self> {
                $from(value)
            }
        }
    )*};
}

plain! {
    (): Dynamic::from, |_| Ok(());
    bool: Dynamic::from, Argument::switch;
    String: Dynamic::from, Argument::text;
    i64: Dynamic::from, Argument::integer;
    f64: Dynamic::from, Argument::number;
    f32: |x: f32| f64::from(x).into(), |it: Argument| it.number().map(|x| x as f32);
    i32: |x: i32| i64::from(x).into(),
        |it: Argument| it.clone().integer()?.try_into().map_err(|_| it.mismatch("an integer of 32 bits"));
    usize: |x: usize| i64::try_from(x).map_or((x as f64).into(), Dynamic::from), Argument::count;
    Value: |it: Value| it.0, |it: Argument| Ok(Value(it.value));
}

impl sealed::IntoValue for &str {
    fn into_value(self, _: Token) -> Dynamic {
        self.into()
    }
}

impl<T: IntoValue> sealed::IntoValue for Option<T> {
    fn into_value(self, _: Token) -> Dynamic {
        self.map_or(Dynamic::UNIT, |value| value.into_value(Token))
    }
}

impl<T: FromValue> sealed::FromValue for Option<T> {
    fn from_value(value: Argument, runtime: &Runtime) -> Result<Self> {
        (!value.value.is_unit()).then(|| T::from_value(value, runtime)).transpose()
    }
}

impl<T: IntoValue> sealed::IntoValue for Vec<T> {
    fn into_value(self, _: Token) -> Dynamic {
        Dynamic::from_array(self.into_iter().map(|value| value.into_value(Token)).collect())
    }
}

impl<T: FromValue> sealed::FromValue for Vec<T> {
    fn from_value(value: Argument, runtime: &Runtime) -> Result<Self> {
        if !value.value.is_array() && !value.value.is::<Array>() {
            return Err(value.mismatch("a list or an array"));
        }
        value.each(|item| T::from_value(item, runtime))
    }
}

impl<T: IntoValue> sealed::IntoValue for BTreeMap<String, T> {
    fn into_value(self, _: Token) -> Dynamic {
        self.into_iter().map(|(key, value)| (key.into(), value.into_value(Token))).collect::<Map>().into()
    }
}

impl<T: FromValue> sealed::FromValue for BTreeMap<String, T> {
    fn from_value(value: Argument, runtime: &Runtime) -> Result<Self> {
        value.entries()?.into_iter().map(|(key, value)| Ok((key, T::from_value(value, runtime)?))).collect()
    }
}

impl sealed::Element for f32 {}
impl sealed::Element for f64 {}
impl sealed::Element for i64 {}
impl sealed::Element for bool {}
impl sealed::Element for Complex32 {}
impl sealed::Element for Complex64 {}

impl<T: sealed::Element, D: Dimension> sealed::IntoValue for ArrayBase<OwnedRepr<T>, D> {
    fn into_value(self, _: Token) -> Dynamic {
        from_array(Array::new(T::wrap(self.into_dyn().into_shared())))
    }
}

impl<T: sealed::Element, D: Dimension> sealed::IntoValue for ArrayBase<ViewRepr<&T>, D> {
    fn into_value(self, _: Token) -> Dynamic {
        self.as_standard_layout().into_owned().into_value(Token)
    }
}

impl<T: sealed::Element, S: Data<Elem = T>, D: Dimension> sealed::IntoValue for &ArrayBase<S, D> {
    fn into_value(self, _: Token) -> Dynamic {
        self.view().into_value(Token)
    }
}

impl<T: sealed::Element, D: Dimension> sealed::FromValue for ArrayBase<OwnedRepr<T>, D> {
    fn from_value(value: Argument, runtime: &Runtime) -> Result<Self> {
        let array = value.clone().array(runtime)?;
        let breadth = |dtype: DType| match dtype {
            DType::Bool => 0,
            DType::Int64 => 1,
            _ => 2 + u8::from(dtype.is_complex()),
        };
        let axes = D::NDIM.map(|count| format!(" with {count} {}", if count == 1 { "axis" } else { "axes" }));
        let wanted =
            format!("an array of {}{}", <T as array::Element>::DTYPE.name(), axes.unwrap_or_default());
        let is_misshapen = D::NDIM.is_some_and(|count| count != array.shape().len());
        // An empty list has no type of its own.
        let array = if array.count() == 0 { Array::new(T::wrap(empty(array.shape()))) } else { array };
        if breadth(array.dtype()) > breadth(T::DTYPE) || is_misshapen {
            bail!("`{}` must be {wanted}, not {}", value.name(), array.heading());
        }
        let values = array.host::<T>(runtime)?;
        // The values are copied only if a variable still shares them.
        drop((array, value));
        Ok(values.into_owned().into_dimensionality().expect("its axes were counted"))
    }
}

impl<T: sealed::Element> sealed::IntoValue for Box<[T]> {
    fn into_value(self, _: Token) -> Dynamic {
        Array1::from_vec(self.into_vec()).into_value(Token)
    }
}

impl<T: sealed::Element> sealed::IntoValue for &[T] {
    fn into_value(self, _: Token) -> Dynamic {
        Array1::from_vec(self.to_vec()).into_value(Token)
    }
}

impl<T: sealed::Element> sealed::FromValue for Box<[T]> {
    fn from_value(value: Argument, runtime: &Runtime) -> Result<Self> {
        Ok(Array1::<T>::from_value(value, runtime)?.to_vec().into())
    }
}

fn empty<T>(shape: &[usize]) -> ndarray::ArcArray<T, ndarray::IxDyn> {
    ndarray::ArcArray::from_shape_vec(shape, Vec::new()).expect("an axis has length 0")
}

impl<T: IntoValue> sealed::Outcome for T {
    fn into_result(self) -> Result<Dynamic> {
        Ok(self.into_value(Token))
    }
}

impl<T: IntoValue, E: fmt::Display> sealed::Outcome for Result<T, E> {
    fn into_result(self) -> Result<Dynamic> {
        self.map(|value| value.into_value(Token)).map_err(|cause| Error::new(cause.to_string()))
    }
}

macro_rules! functions {
    ($($count:literal: $($type:ident)*;)*) => {$(
        impl<Body, Out: sealed::Outcome, $($type: FromValue),*> sealed::Function<($($type,)*)> for Body
        where
            Body: Fn($($type),*) -> Out + Send + Sync + 'static,
        {
            fn count(_: Token) -> usize {
                $count
            }

            fn invoke(&self, _next: &mut dyn FnMut() -> Argument, _runtime: &Runtime) -> Result<Dynamic> {
                self($($type::from_value(_next(), _runtime)?),*).into_result()
            }
        }
    )*};
}

functions! {
    0: ;
    1: A;
    2: A B;
    3: A B C;
    4: A B C D;
    5: A B C D E;
    6: A B C D E F;
    7: A B C D E F G;
    8: A B C D E F G H;
}
