//! What went wrong, its cause and a hint.

use std::fmt;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that the user can act on.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    /// One line that names the cause, without a full stop.
    pub message: String,
    /// What to change.
    pub hint: Option<String>,
    /// Where the fault lies, if that is in text that the script supplied, such as a shader.
    pub quote: Option<Box<Quote>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    pub text: String,
    /// In bytes.
    pub place: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The script or its data is at fault.
    Failed,
    /// The command line is at fault.
    Usage,
    Interrupted,
    /// The work does not fit a GPU's memory or limits, though the CPU may do it.
    BeyondGpu,
    /// The GPU is gone, which has been warned of. Another device may do the work.
    GpuLost,
    /// A checkpoint is not this run's to use. A script cannot catch that, or it would go another way than it does alone.
    ForeignCheckpoint,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, message: message.into(), hint: None, quote: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(message).into_usage()
    }

    pub fn into_usage(self) -> Self {
        Self { kind: ErrorKind::Usage, ..self }
    }

    pub fn beyond_gpu(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::BeyondGpu, ..Self::new(message) }
            .hint("run with --device cpu to do without the GPU")
    }

    pub fn interrupted() -> Self {
        Self { kind: ErrorKind::Interrupted, ..Self::new("interrupted") }
    }

    /// After a panic, whose own message has been printed.
    pub fn panicked() -> Self {
        Self::new("undula itself failed").hint("please report the lines above")
    }

    /// A failed file operation, as in "cannot read a.sgy: No such file or directory".
    pub fn io(action: &str, path: &Path, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or(&cause);
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
    }

    /// A name that is not among `known`, with the nearest one or the whole list as the hint.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let error = Self::new(format!("unknown {what} `{name}`"));
        match nearest(name, known.iter().copied()) {
            Some(near) => error.hint(format!("did you mean `{near}`?")),
            None if known.is_empty() || known.len() > 24 => error,
            None => error.hint(format!("choose from {}", known.join(", "))),
        }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Puts the operation or file that failed in front of the message.
    pub fn within(mut self, context: impl fmt::Display) -> Self {
        if self.kind != ErrorKind::Interrupted {
            self.message = format!("{context}: {}", self.message);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.hint {
            Some(hint) => write!(f, "\nhint: {hint}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// What `name` stands for among `choices`, each of which is a `what`. Case does not matter.
pub fn one_of<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name)).map(|choice| choice.1);
    found.ok_or_else(|| Error::unknown(what, name, choices.iter().map(|choice| choice.0)))
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = name.chars().count().div_ceil(3);
    known
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Returns early with a formatted [`Error`], and a formatted hint after `; hint:`.
macro_rules! bail {
    ($message:literal $(, $argument:expr)* $(,)? $(; hint: $($hint:tt)+)?) => {
        return Err($crate::error::Error::new(format!($message $(, $argument)*))
            $(.hint(format!($($hint)+)))?
            .into())
    };
}
pub(crate) use bail;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_suggests_the_nearest_or_lists_the_choices() {
        let known = ["aperture", "max_dip"];
        let hint = |name| Error::unknown("option", name, known).hint.unwrap();
        assert_eq!(hint("apperture"), "did you mean `aperture`?");
        assert_eq!(hint("colour"), "choose from aperture, max_dip");
    }
}
