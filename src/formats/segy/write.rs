//! Writing traces: IEEE floats of one length, as SEG-Y rev 1 unless the axis or the byte order needs rev 2.

use std::path::Path;

use super::axis::{self, Standard};
use super::binary::{self, BINARY_BYTES, BinaryHeader, FILE_HEADER_BYTES};
use super::headers_out::{HeaderWriter, Losses};
use super::history::History;
use super::text::{self, RECORD_BYTES};
use super::{SampleFormat, samples};
use crate::error::{Error, Result, bail};
use crate::formats::WriteOptions;
use crate::formats::record::Record;
use crate::runtime::Runtime;
use crate::traces::Traces;
use crate::traces::fields::Family;
use crate::traces::header::{ByteOrder, Dialect, HEADER_BYTES};

pub fn write(
    runtime: &Runtime,
    traces: &Traces,
    path: &Path,
    family: Family,
    options: &WriteOptions,
) -> Result<()> {
    let (order, mut warnings) = (options.endian.unwrap_or(ByteOrder::Big), Vec::new());
    let in_file = |error: Error| error.within(format!("cannot write {}", path.display()));
    let (dialect, format, start) = match family {
        Family::Segy => {
            let record = Record::of_this_run(runtime, path);
            let text = text_headers(traces, record, options.extended_text.unwrap_or(true), &mut warnings);
            (Dialect::Segy, "SEG-Y", file_headers(traces, text, order).map_err(in_file)?)
        }
        Family::Su => (Dialect::Su, "SU", check_for_su(traces).map(|()| Vec::new()).map_err(in_file)?),
    };
    let mut losses = Losses::default();
    let writer = HeaderWriter::new(runtime, traces, dialect, &mut losses)?;
    let count = traces.sampling().count;
    let encode = |rows: &[usize], block: Vec<f32>| {
        let mut losses = Losses::default();
        let headers = writer.headers(rows, &mut losses).map_err(in_file)?;
        let mut bytes = vec![0; rows.len() * (HEADER_BYTES + 4 * count)];
        let outputs = bytes.chunks_exact_mut(HEADER_BYTES + 4 * count);
        for ((out, header), trace) in outputs.zip(headers).zip(block.chunks_exact(count)) {
            out[..HEADER_BYTES].copy_from_slice(&header.in_order(order).bytes);
            samples::encode(order, trace, &mut out[HEADER_BYTES..]);
        }
        Ok((bytes, losses))
    };
    runtime.create(path, |file| {
        let mut put = |bytes: &[u8]| file.write_all(bytes).map_err(|cause| Error::io("write", path, cause));
        put(&start)?;
        traces.stream(runtime, &format!("writing {}", path.display()), encode, |(bytes, block_losses)| {
            losses.merge(block_losses);
            put(&bytes)
        })
    })?;

    if start.len() > FILE_HEADER_BYTES as usize && traces.provenance().text.len() <= RECORD_BYTES {
        runtime.notice(format!(
            "{}: the text header is full, so the rest is in an extended text header, which some programs \
             cannot read; #{{ extended_text: false }} leaves it out",
            path.display()
        ));
    }
    warnings.extend(losses.warnings(format));
    let sampling = traces.sampling();
    if traces.provenance().has_extra_headers {
        warnings.push("dropped rev 2's extra trace headers; only the standard one is written".to_owned());
    }
    if sampling.dt.is_none() {
        warnings.push("the traces have no sample interval, so the file has none".to_owned());
    }
    let unit = axis::storable_unit(&sampling.unit, family);
    if unit != sampling.unit {
        warnings.push(format!("the unit {:?} is stored as {unit:?}", sampling.unit));
    }
    warnings.iter().for_each(|warning| runtime.warn(format!("{}: {warning}", path.display())));
    Ok(())
}

fn check_for_su(traces: &Traces) -> Result<()> {
    let count = traces.sampling().count;
    if count > u16::MAX.into() {
        bail!("SU holds at most {} samples to a trace, not {count}", u16::MAX; hint: "write SEG-Y instead");
    }
    if traces.len() == 0 {
        bail!("there are no traces, and an SU file holds nothing else");
    }
    Ok(())
}

/// The input's text headers, with the note of the axis and the history in them.
fn text_headers(
    traces: &Traces,
    record: Option<Record>,
    may_extend: bool,
    warnings: &mut Vec<String>,
) -> Vec<u8> {
    let (sampling, given) = (traces.sampling(), &traces.provenance().text);
    let mut text = if given.is_empty() { text::new_header() } else { given.clone() };
    let mut history = History::take(&mut text);
    record.inspect(|record| history.add(record));
    let mut cut = |text: &mut Vec<u8>, what: &str| {
        if !may_extend && text.len() > RECORD_BYTES {
            text.truncate(RECORD_BYTES);
            warnings.push(format!("left out {what}"));
        }
    };
    cut(&mut text, "the input's extended text headers");
    // The axis has the first claim on blank cards, since the file cannot be read right without it.
    let needs_note = !Standard::of(sampling, Family::Segy).suffices_for(sampling);
    axis::set_note_in_text(&mut text, needs_note.then_some(sampling));
    cut(
        &mut text,
        "the exact t0, dt and unit, as the text header is full, so the axis will not read back the same",
    );
    if !may_extend && !history.fit(&text) {
        warnings.push("left out the history that the text header has no room for".to_owned());
    }
    history.put_into(&mut text);
    // With no blank card, even the count of what was left out has no room.
    text.truncate(if may_extend { text.len() } else { RECORD_BYTES });
    text
}

/// The first text header, the binary header and any extended text headers.
fn file_headers(traces: &Traces, mut text: Vec<u8>, order: ByteOrder) -> Result<Vec<u8>> {
    let (sampling, provenance) = (traces.sampling(), traces.provenance());
    let standard = Standard::of(sampling, Family::Segy);
    let Ok(extended) = i16::try_from(text.len() / RECORD_BYTES - 1) else {
        bail!("SEG-Y holds at most {} extended text headers, and these traces need more", i16::MAX);
    };
    let Ok(count) = i32::try_from(sampling.count) else {
        bail!("SEG-Y holds at most {} samples to a trace, not {}", i32::MAX, sampling.count);
    };
    let short_count = u16::try_from(count).ok();
    let needs_rev_2 =
        short_count.is_none() || standard.extended_interval.is_some() || order != ByteOrder::Big;

    let mut header = BinaryHeader(provenance.binary.unwrap_or([0; BINARY_BYTES]));
    if header.revision() == 2 {
        // These described the source's layout.
        let layout = [binary::EXTENDED_SAMPLES, binary::EXTENDED_INTERVAL, binary::EXTRA_HEADERS[1]];
        let extent = [binary::ORDER_MARK, binary::TRACES, binary::FIRST_TRACE, binary::TRAILER_RECORDS];
        layout.into_iter().chain(extent).for_each(|slot| header.set(slot, 0));
    } else if needs_rev_2 {
        binary::ADDED_IN_REV_2.into_iter().for_each(|slot| header.bytes_mut(slot).fill(0));
    }
    header.set(binary::INTERVAL, standard.interval.into());
    header.set(binary::SAMPLES, short_count.unwrap_or(0).into());
    header.set(binary::FORMAT, SampleFormat::Float32 as u64);
    if let Some(index) = ["m", "ft"].iter().position(|&unit| unit == provenance.length_unit) {
        header.set(binary::LENGTH_UNIT, index as u64 + 1);
    }
    header.set(binary::REVISION, if needs_rev_2 { 0x0200 } else { 0x0100 });
    header.set(binary::FIXED_LENGTH, 1);
    header.set(binary::TEXT_RECORDS, extended as u64);
    if needs_rev_2 {
        header.set(binary::EXTENDED_SAMPLES, count as u64);
        header.set(binary::EXTENDED_INTERVAL, standard.extended_interval.unwrap_or(0.0).to_bits());
        header.set(binary::ORDER_MARK, binary::ORDER_MARK_VALUE);
        header.set(binary::TRACES, traces.len() as u64);
        header.set(binary::FIRST_TRACE, (text.len() + BINARY_BYTES) as u64);
    }
    text.splice(RECORD_BYTES..RECORD_BYTES, header.swapped_for(order).0);
    Ok(text)
}
