//! The trace headers to write: the source's own bytes, changed only where a column or the axis has changed.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::{ArcArray, IxDyn};

use super::axis::{self, Standard};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::traces::fields::{FIELDS, Family, Field, Group, Quantity, field};
use crate::traces::header::{ByteOrder, Dialect, TraceHeader};
use crate::traces::{Sampling, Traces, map_header_blocks};

/// SEG-Y and SU agree on this many bytes of a header.
const SHARED_BYTES: usize = 180;

pub struct HeaderWriter<'a> {
    traces: &'a Traces,
    dialect: Dialect,
    standard: Standard,
    su_note: Option<Sampling>,
    /// The assigned columns that no scalar applies to.
    plain: Vec<(&'static Field, Column)>,
    groups: Vec<ScaledGroup>,
}

type Column = ArcArray<f64, IxDyn>;

/// The fields that share a scalar.
struct ScaledGroup {
    group: Group,
    fields: Vec<(&'static Field, Origin)>,
    assigned_scalar: Option<Column>,
    /// The scalar for every trace; None keeps each one's own.
    chosen: Option<f64>,
}

enum Origin {
    Source,
    Assigned(Column),
    Constant(f64),
}

/// What the file will not hold.
#[derive(Default)]
pub struct Losses {
    dropped: BTreeSet<String>,
    /// With the step that each is rounded to.
    rounded: BTreeMap<&'static str, f64>,
}

impl<'a> HeaderWriter<'a> {
    pub fn new(runtime: &Runtime, traces: &'a Traces, dialect: Dialect, losses: &mut Losses) -> Result<Self> {
        let family = dialect.family();
        let sampling = traces.sampling();
        let standard = Standard::of(sampling, family);
        let su_note = (family == Family::Su && !standard.suffices_for(sampling))
            .then(|| Sampling { unit: axis::storable_unit(&sampling.unit, family), ..sampling.clone() });
        let mut assigned = BTreeMap::new();
        for name in traces.assigned_names() {
            let column = traces.column(runtime, name)?.cast::<f64>()?;
            let holds_the_axis = su_note.is_some() && matches!(name, "d1" | "f1");
            match Field::named(name).filter(|field| field.is_in(family) && !holds_the_axis) {
                Some(field) => _ = assigned.insert(field.name, (field, column)),
                None if Field::named(name).is_some() && column.iter().all(|&value| value == 0.0) => {}
                None => _ = losses.dropped.insert(name.to_owned()),
            }
        }
        let mut groups = Vec::new();
        for group in Group::ALL {
            let mut origin = |field: &Field| match assigned.remove(field.name) {
                Some((_, column)) => Origin::Assigned(column),
                None if field.is_axis() => Origin::Constant(standard.delay),
                None => Origin::Source,
            };
            let fields = group.fields().filter(|field| field.is_in(family)).map(|f| (f, origin(f))).collect();
            let assigned_scalar = assigned.get(group.scalar().name).map(|(_, column)| column.clone());
            let mut scaled = ScaledGroup { group, fields, assigned_scalar, chosen: None };
            scaled.chosen =
                if group.scalar().is_in(family) { scaled.choose(runtime, traces)? } else { Some(1.0) };
            groups.push(scaled);
        }
        Ok(Self { traces, dialect, standard, su_note, plain: assigned.into_values().collect(), groups })
    }

    /// Big-endian headers for the given rows.
    pub fn headers(&self, rows: &[usize], losses: &mut Losses) -> Result<Vec<TraceHeader>> {
        let sources = source_headers(self.traces, rows, self.dialect)?;
        rows.iter().zip(sources).map(|(&row, source)| self.header(row, source, losses)).collect()
    }

    fn header(&self, row: usize, mut source: TraceHeader, losses: &mut Losses) -> Result<TraceHeader> {
        if source.dialect == Dialect::Su {
            axis::set_note_in_su_header(&mut source, None);
        }
        let mut header = TraceHeader { dialect: self.dialect, ..source };
        let family = self.dialect.family();
        if source.dialect.family() != family {
            header.bytes[SHARED_BYTES..].fill(0);
            let foreign =
                FIELDS.iter().filter(|field| !field.is_in(family) && *field != Group::Time.scalar());
            for field in foreign.filter(|field| source.value(field) != 0.0) {
                losses.drop(field.name);
            }
        }
        for (field, column) in &self.plain {
            put(&mut header, field, column[[row]], 1.0, row, losses)?;
        }
        for scaled in &self.groups {
            let group = scaled.group;
            let scalar = scaled.chosen.unwrap_or_else(|| scaled.own_scalar(row, &source));
            let differs = |other: f64| group.value(1.0, other) != group.value(1.0, scalar);
            let is_rescaled = differs(source.scalar(group));
            for (field, origin) in &scaled.fields {
                if is_rescaled || !matches!(origin, Origin::Source) {
                    put(&mut header, field, origin.value(field, row, &source), scalar, row, losses)?;
                }
            }
            // Junk that rev 0 left in the time scalar's bytes can stay only where it scales nothing.
            let is_in_use = || scaled.fields.iter().any(|(field, _)| header.stored(field) != 0.0);
            let is_imposed = scaled.chosen.is_some() && group.scalar().is_in(family);
            if is_imposed || (differs(header.scalar(group)) && is_in_use()) {
                header.store(group.scalar(), scalar);
            }
        }
        header.store(field!(ns), u16::try_from(self.traces.sampling().count).unwrap_or(0).into());
        header.store(field!(dt), self.standard.interval.into());
        if self.su_note.is_some() {
            axis::set_note_in_su_header(&mut header, self.su_note.as_ref());
        }
        Ok(header)
    }
}

/// Each row's header, big-endian. A trace that came from no file is numbered and marked live.
fn source_headers(traces: &Traces, rows: &[usize], dialect: Dialect) -> Result<Vec<TraceHeader>> {
    let new_header = |&row: &usize| {
        let mut header = TraceHeader::blank(dialect);
        header.store(field!(tracl), (row + 1) as f64);
        header.store(field!(tracr), (row + 1) as f64);
        header.store(field!(trid), 1.0);
        header
    };
    let mut headers: Vec<TraceHeader> = rows.iter().map(new_header).collect();
    traces.read_headers(rows, |place, header| headers[place] = header.clone().in_order(ByteOrder::Big))?;
    Ok(headers)
}

fn put(
    header: &mut TraceHeader,
    field: &'static Field,
    value: f64,
    scalar: f64,
    row: usize,
    losses: &mut Losses,
) -> Result<()> {
    let Some((stored, is_exact)) = stored_as(field, value, scalar) else {
        bail!(
            "header `{}` of trace {row} is {}, which does not fit its {} bytes",
            field.name,
            rounded(value, 15),
            field.encoding.width()
        );
    };
    if !is_exact {
        losses.rounded.insert(field.name, field.value(1.0, scalar));
    }
    header.store(field, stored);
    Ok(())
}

/// The number to store, if any fits, and whether it reads back as `value`.
fn stored_as(field: &Field, value: f64, scalar: f64) -> Option<(f64, bool)> {
    let wanted = field.stored(value, scalar);
    let stored = field.encoding.nearest(wanted)?;
    // What arithmetic leaves of a difference that should be zero. A radar's times are nanoseconds.
    let noise = match field.stored(1.0, scalar).abs() {
        second if field.quantity == Quantity::Scaled(Group::Time) => 1e-14 * second,
        unit => 1e-9 * unit.min(1.0),
    };
    // 0.1 is exact as tenths, though neither float64 nor float32 holds it.
    let is_exact = field.encoding.is_float()
        || (wanted - stored).abs() <= noise + 1e-14 * stored.abs()
        || f64::from(field.value(stored, scalar) as f32) == value && value.abs() < 1e4;
    Some((stored, is_exact))
}

impl Origin {
    fn value(&self, field: &Field, row: usize, source: &TraceHeader) -> f64 {
        match self {
            Self::Source => source.value(field),
            Self::Assigned(column) => column[[row]],
            Self::Constant(value) => *value,
        }
    }
}

/// How well a scalar holds a group's values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Overflows,
    Rounds,
    Exact,
}

impl ScaledGroup {
    fn own_scalar(&self, row: usize, source: &TraceHeader) -> f64 {
        self.assigned_scalar.as_ref().map_or_else(|| source.scalar(self.group), |column| column[[row]])
    }

    /// None when each trace's own scalar serves; otherwise the coarsest that is exact, or the finest that fits.
    fn choose(&self, runtime: &Runtime, traces: &Traces) -> Result<Option<f64>> {
        let is_unchanged = |origin: &Origin| matches!(origin, Origin::Source | Origin::Constant(0.0));
        if self.assigned_scalar.is_none() && self.fields.iter().all(|(_, origin)| is_unchanged(origin)) {
            return Ok(None);
        }
        let perfect = || (Fit::Exact, [Fit::Exact; Group::SCALARS.len()]);
        let try_block = |rows: &[usize]| {
            let (mut own, mut each) = perfect();
            for (&row, source) in rows.iter().zip(source_headers(traces, rows, Dialect::Segy)?) {
                let own_scalar = self.own_scalar(row, &source);
                for (field, origin) in &self.fields {
                    let value = origin.value(field, row, &source);
                    if value == 0.0 {
                        continue;
                    }
                    let fit = |scalar| match stored_as(field, value, scalar) {
                        None => Fit::Overflows,
                        Some((_, is_exact)) => {
                            if is_exact {
                                Fit::Exact
                            } else {
                                Fit::Rounds
                            }
                        }
                    };
                    own = own.min(if Group::is_legal(own_scalar) { fit(own_scalar) } else { Fit::Overflows });
                    each.iter_mut()
                        .zip(Group::SCALARS)
                        .for_each(|(worst, scalar)| *worst = fit(scalar).min(*worst));
                }
            }
            Ok((own, each))
        };
        let blocks = map_header_blocks(runtime, traces.len(), try_block)?.into_iter();
        let (own, each) =
            blocks.fold(perfect(), |a, b| (a.0.min(b.0), std::array::from_fn(|i| a.1[i].min(b.1[i]))));
        if own == Fit::Exact || (own == Fit::Rounds && self.assigned_scalar.is_some()) {
            return Ok(None);
        }
        let scalars = || Group::SCALARS.into_iter().zip(each);
        let exact = scalars().find(|&(_, fit)| fit == Fit::Exact);
        // Rounding to tens or more would hide a value that is plainly wrong, so that overflows instead.
        let fitting = scalars().filter(|&(scalar, fit)| fit == Fit::Rounds && scalar <= 1.0);
        Ok(Some(exact.or(fitting.min_by(|a, b| a.0.total_cmp(&b.0))).map_or(1.0, |(scalar, _)| scalar)))
    }
}

impl Losses {
    fn drop(&mut self, name: &str) {
        if !self.dropped.contains(name) {
            self.dropped.insert(name.to_owned());
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.dropped.extend(other.dropped);
        self.rounded.extend(other.rounded);
    }

    pub fn warnings(&self, format: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.dropped.is_empty() {
            let names: Vec<String> = self.dropped.iter().map(|name| format!("`{name}`")).collect();
            warnings.push(format!("dropped {}, which {format} has no place for", names.join(", ")));
        }
        let mut by_step: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (name, step) in &self.rounded {
            by_step.entry(rounded(*step, 3)).or_default().push(format!("`{name}`"));
        }
        let rounded =
            by_step.iter().map(|(step, names)| format!("rounded {} to steps of {step}", names.join(", ")));
        warnings.extend(rounded);
        warnings
    }
}
