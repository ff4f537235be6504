//! The six element types, and storage that holds any one of them.

use ndarray::{ArcArray, IxDyn};
use num_complex::{Complex32, Complex64};

use crate::error::{Result, bail};

/// A type that arrays can hold.
pub trait Element: Copy + Send + Sync + 'static {
    const DTYPE: DType;
    fn wrap(values: ArcArray<Self, IxDyn>) -> Values;
    fn unwrap(values: &Values) -> Option<&ArcArray<Self, IxDyn>>;
    fn widen(self) -> Complex64;
    fn narrow(value: Complex64) -> Self;
}

macro_rules! element_types {
    ($($variant:ident($type:ty) = $name:literal, $widen:expr, $narrow:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum DType { $($variant),* }

        #[derive(Clone, Debug)]
        pub enum Values { $($variant(ArcArray<$type, IxDyn>)),* }

        impl DType {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// NumPy's name for the type.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }

        impl Values {
            pub fn dtype(&self) -> DType {
                match self { $(Self::$variant(_) => DType::$variant),* }
            }

            pub fn shape(&self) -> &[usize] {
                match self { $(Self::$variant(values) => values.shape()),* }
            }

            fn convert<T: Element>(&self) -> ArcArray<T, IxDyn> {
                match self {
                    $(Self::$variant(values) => {
                        values.as_standard_layout().mapv(|value| T::narrow(value.widen())).into_shared()
                    })*
                }
            }
        }

        $(impl Element for $type {
            const DTYPE: DType = DType::$variant;

            fn wrap(values: ArcArray<Self, IxDyn>) -> Values {
                Values::$variant(values)
            }

            fn unwrap(values: &Values) -> Option<&ArcArray<Self, IxDyn>> {
                if let Values::$variant(values) = values { Some(values) } else { None }
            }

            fn widen(self) -> Complex64 {
                let widen: fn(Self) -> Complex64 = $widen;
                widen(self)
            }

            fn narrow(value: Complex64) -> Self {
                let narrow: fn(Complex64) -> Self = $narrow;
                narrow(value)
            }
        })*
    };
}

element_types! {
    Bool(bool) = "bool", |x| f64::from(x).into(), |z| z.re != 0.0;
    Int64(i64) = "int64", |x| (x as f64).into(), |z| z.re as i64;
    Float32(f32) = "float32", |x| f64::from(x).into(), |z| z.re as f32;
    Float64(f64) = "float64", |x| x.into(), |z| z.re;
    Complex64(Complex32) = "complex64", |z| Complex64::new(z.re.into(), z.im.into()), |z| Complex32::new(z.re as f32, z.im as f32);
    Complex128(Complex64) = "complex128", |z| z, |z| z;
}

impl DType {
    pub fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128)
    }
}

impl Values {
    pub(super) fn cast<T: Element>(&self) -> Result<ArcArray<T, IxDyn>> {
        match T::unwrap(self) {
            Some(same) if same.is_standard_layout() => Ok(same.clone()),
            Some(same) => Ok(same.as_standard_layout().into_owned().into_shared()),
            None if self.dtype().is_complex() && !T::DTYPE.is_complex() => {
                bail!("real numbers are needed, but the array is {}", self.dtype().name())
            }
            None => Ok(self.convert()),
        }
    }
}
