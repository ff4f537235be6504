//! Reading, writing and plotting.

use rhai::Dynamic;

use crate::error::{Error, Result, bail};
use crate::formats::{self, Data, HeaderPlace, ReadOptions, WriteOptions};
use crate::plot::{self, Subject};
use crate::runtime::Runtime;
use crate::script::arguments::{Argument, from_array};
use crate::script::catalogue::{Call, Function, OptionDoc, Topic};

const FORMAT: OptionDoc = ["format", "from the extension", "`\"segy\"`, `\"su\"` or `\"npy\"`"];

pub const TOPIC: Topic = Topic {
    title: "Files and pictures",
    properties: &[],
    functions: &[
        Function {
            signature: "read(path)",
            doc: "Traces from SEG-Y or SU, whose samples stay on disk, or an array from .npy. A list of paths, \
                  or a pattern such as `\"line*.sgy\"`, reads as one survey. See [files](files.md).",
            options: &[
                FORMAT,
                ["dt", "the file's", "the sample interval"],
                ["t0", "the file's", "the time of every trace's first sample"],
                ["align", "`false`", "puts traces on one time axis however far apart their delays are"],
                ["salvage", "`false`", "keeps the whole, sound traces of a damaged file"],
                ["sample_format", "the file's", "the SEG-Y code or the name of the samples' format"],
                ["endian", "from the file", "`\"big\"` or `\"little\"`"],
                ["headers", "none", "headers at other bytes, as in `#{ iline: 9, xline: [21, \"int32\"] }`"],
            ],
            example: r#"traces(ones([3, 50]), #{ dt: 0.002 }).write("example.sgy");
                assert(read("example.sgy").dt == 0.002);"#,
            body: read,
            ..Function::PLAIN
        },
        Function {
            signature: "write(value, path)",
            doc: "Writes traces or an array. The file appears whole or not at all, and may be one that is being read.",
            options: &[FORMAT, ["endian", "`\"big\"`", "the byte order of SEG-Y or SU"]],
            example: r#"linspace(1500, 2500, 3).write("example.npy");
                assert_close(read("example.npy"), [1500, 2000, 2500]);"#,
            body: write,
            ..Function::PLAIN
        },
        Function {
            signature: "plot(value, [path])",
            doc: "Writes a PNG picture of traces or an array, with labelled axes; see [pictures](pictures.md).",
            options: &[
                ["title", "none", "the text above the picture"],
                ["size", "`[1400, 900]`", "width and height in pixels"],
                ["clip", "99", "the percentile of the magnitudes at which colours saturate"],
                ["limits", "from `clip`", "the values at the two ends of the colour bar"],
                [
                    "colormap",
                    "from the values",
                    "`\"gray\"`, `\"seismic\"`, `\"viridis\"`, `\"magma\"` or `\"turbo\"`",
                ],
                ["label", "none", "what the values are"],
                ["key", "from the headers", "the header that labels traces along the horizontal axis"],
            ],
            example: r#"synthetic_survey(#{ shape: 40, fold: 1 }).plot("example.png", #{ title: "Line 12" });"#,
            body: plot,
            ..Function::PLAIN
        },
        Function {
            signature: "assert_writable(path)",
            doc: "Stops the script unless a file can be written at `path`, and changes nothing there. \
                  Before long work, it finds a missing folder at once. It does not look at the extension.",
            example: r#"assert_writable("example.sgy");"#,
            body: assert_writable,
            ..Function::PLAIN
        },
    ],
};

pub fn data(runtime: &Runtime, value: Argument) -> Result<Data> {
    match value.get() {
        Some(traces) => Ok(Data::Traces(traces)),
        None if value.value.is_array() || value.value.is_variant() => value.array(runtime).map(Data::Array),
        None => Err(value.mismatch("traces or an array")),
    }
}

fn read(call: &mut Call) -> Result<Dynamic> {
    let (paths, options) = (call.next().each(Argument::path)?, &mut call.options);
    let headers = options.get("headers", Argument::entries)?.unwrap_or_default();
    let options = ReadOptions {
        format: options.get("format", Argument::choice)?,
        dt: options.get("dt", Argument::number)?,
        t0: options.get("t0", Argument::number)?,
        align: options.get("align", Argument::switch)?.unwrap_or(false),
        salvage: options.get("salvage", Argument::switch)?.unwrap_or(false),
        sample_format: options.get("sample_format", |format| format.value.to_string().parse())?,
        endian: options.get("endian", Argument::choice)?,
        headers: headers
            .into_iter()
            .map(|(name, place)| header_place(&name, place))
            .collect::<Result<_>>()?,
    };
    Ok(match call.runtime.timed("read", || formats::read(call.runtime, &paths, &options))? {
        Data::Traces(traces) => Dynamic::from(traces),
        Data::Array(array) => from_array(array),
    })
}

/// A byte, or `[byte, type]`.
fn header_place(name: &str, place: Argument) -> Result<HeaderPlace> {
    let mut parts = place.each(Ok)?.into_iter();
    let (Some(byte), encoding, None) = (parts.next(), parts.next(), parts.next()) else {
        bail!("header `{name}` needs a byte, or a byte and a type"; hint: "write {name}: 189, or {name}: [189, \"int32\"]");
    };
    HeaderPlace::new(name, byte.integer()?, encoding.map(Argument::text).transpose()?.as_deref())
}

fn write(call: &mut Call) -> Result<Dynamic> {
    let (data, path) = (data(call.runtime, call.next())?, call.next().path()?);
    let options = WriteOptions {
        format: call.options.get("format", Argument::choice)?,
        endian: call.options.get("endian", Argument::choice)?,
    };
    call.runtime.timed("write", || formats::write(call.runtime, &data, &path, &options)).map(Dynamic::from)
}

fn plot(call: &mut Call) -> Result<Dynamic> {
    let data = data(call.runtime, call.next())?;
    let (path, given) = (call.optional().map(Argument::path).transpose()?, &mut call.options);
    let defaults = plot::Options::default();
    let options = plot::Options {
        title: given.get("title", Argument::text)?,
        size: given.get("size", |size| size.pair(Argument::count, Some))?.unwrap_or(defaults.size),
        clip: given.get("clip", Argument::number)?.unwrap_or(defaults.clip),
        limits: given.get("limits", |limits| limits.pair(Argument::number, |_| None))?,
        colormap: given.get("colormap", Argument::choice)?,
        label: given.get("label", Argument::text)?,
        key: given.get("key", Argument::text)?,
    };
    let subject = match &data {
        Data::Traces(traces) => Subject::Traces(traces),
        Data::Array(array) => Subject::Array(array),
    };
    call.runtime
        .timed("plot", || plot::write(call.runtime, subject, path.as_deref(), &options))
        .map(Dynamic::from)
}

fn assert_writable(call: &mut Call) -> Result<Dynamic> {
    // The file is begun and given up, so that whatever would stop `write` from beginning stops this too.
    let mut begun = false;
    let outcome = call.runtime.create(&call.next().path()?, |_| {
        begun = true;
        Err(Error::new("only a trial"))
    });
    if begun { Ok(Dynamic::UNIT) } else { outcome.map(Dynamic::from) }
}
