//! Pictures.

use rhai::Dynamic;

use crate::array::Array;
use crate::error::{Result, bail};
use crate::formats::Data;
use crate::plot::{self, Panel, Sheet};
use crate::runtime::Runtime;
use crate::script::arguments::{Argument, Options};
use crate::script::catalogue::{Call, Function, OptionDoc, Topic};

/// How many of [`OPTIONS`], from the first, belong to the whole picture and not to a panel.
const FOR_THE_SHEET: usize = 3;
const OPTIONS: &[OptionDoc] = &[
    ["size", "`[1400, 900]` for one panel", "width and height in pixels; a terminal's window limits them"],
    ["columns", "up to 3, else a square", "panels in a row"],
    ["titles", "none", "the text above each panel"],
    ["title", "none", "the text above the picture"],
    ["xlabel", "from the axes", "what the horizontal axis measures"],
    ["ylabel", "from the axes", "what the vertical axis measures"],
    ["xlim", "everything", "the two ends of the horizontal axis"],
    ["ylim", "everything", "the two ends of the vertical axis"],
    ["xscale", "`\"linear\"`", "or `\"log\"`, for curves"],
    ["yscale", "`\"linear\"`", "or `\"log\"` or `\"db\"`, for curves"],
    ["label", "none", "what the values are"],
    ["limits", "from `clip`", "the values at the two ends of the colour bar, or of a curve's vertical axis"],
    ["scale", "`\"linear\"`", "or `\"log\"` or `\"db\"`, for the values of an image or a curve"],
    ["x", "the last axis", "the positions of a curve's points, or a list with an array for each curve"],
    ["legend", "none", "the curves' names"],
    ["style", "`\"line\"`", "or `\"dashed\"` or `\"points\"`, or a list with one for each curve"],
    ["clip", "99", "the percentile at which colours saturate"],
    [
        "colormap",
        "from the values",
        "`\"gray\"`, `\"seismic\"`, `\"viridis\"`, `\"magma\"`, `\"inferno\"`, `\"plasma\"`, `\"cividis\"` or \
         `\"turbo\"`; `_r` after a name reverses it",
    ],
    ["cmap", "", "Matplotlib's name for `colormap`"],
    ["aspect", "from the units", "`\"equal\"` gives both axes one scale, and `\"auto\"` fills the picture"],
    ["origin", "from the axes", "`\"upper\"` or `\"lower\"`: where an image's vertical axis starts"],
    ["interpolation", "from the axes", "`\"nearest\"` or `\"cubic\"`: how an image is enlarged"],
    ["key", "from the headers", "the header that labels traces along the horizontal axis"],
];

pub const TOPIC: Topic = Topic {
    title: "Pictures",
    properties: &[],
    functions: &[Function {
        signature: "plot([x], value, [path])",
        doc: "Draws traces or an array with labelled axes: in a PNG file, or in the terminal when there is no \
              path. A list of 1-D arrays is curves on one pair of axes. Any other list is panels, and a panel \
              with options of its own is `#{ data: value, .. }`. See [pictures](pictures.md).",
        options: OPTIONS,
        example: r#"synthetic_survey(#{ shape: 40, fold: 1 }).plot("example.png", #{ title: "Line 12" });
            let x = linspace(0, 6, 100);
            plot([sin(x), cos(x)], "example.png", #{ x: x, legend: ["sin", "cos"] });"#,
        body: plot,
        ..Function::PLAIN
    }],
};

fn plot(call: &mut Call) -> Result<Dynamic> {
    let (x, value, path) = match (call.next(), call.optional(), call.optional()) {
        (x, Some(value), path) if is_row(&value.value) || path.is_some() => (Some(x), value, path),
        (value, path, _) => (None, value, path),
    };
    let path = path.map(|path| Argument::new("path", path.value).path()).transpose()?;
    let (runtime, value, given) = (call.runtime, Argument::new("value", value.value), &mut call.options);
    let size = given.get("size", |size| size.pair(Argument::count, Some))?;
    let mut sheet = Sheet { title: None, size, columns: given.get("columns", Argument::count)? };
    let titles = given.get("titles", |titles| titles.each(Argument::text))?;
    let mut shared = panel_options(runtime, given, plot::Options::default())?;
    if let Some(x) = x {
        if !shared.x.is_empty() {
            bail!("`x` is given twice, as an argument and as an option");
        }
        shared.x = positions(runtime, x)?;
    }
    let items = if is_one_panel(&value.value) { vec![value] } else { value.each(Ok)? };
    if let Some(titles) = titles.as_ref().filter(|titles| titles.len() != items.len()) {
        bail!("`titles` lists {}, but the number of panels is {}", titles.len(), items.len();
            hint: "curves share a panel, and `legend` names them; for a panel each, write plot([[a], [b]], ..)");
    }
    if items.len() > 1 || titles.is_some() || items[0].value.is_map() {
        sheet.title = shared.title.take();
    }
    let mut titles = titles.into_iter().flatten();
    let panel = |item| {
        panel(
            runtime,
            item,
            plot::Options { title: titles.next().or(shared.title.clone()), ..shared.clone() },
        )
    };
    let panels = items.into_iter().map(panel).collect::<Result<Vec<_>>>()?;
    let draw = || match &path {
        Some(path) => plot::write(runtime, &panels, path, &sheet),
        None => plot::show(runtime, &panels, &sheet),
    };
    runtime.timed("plot", draw).map(Dynamic::from)
}

/// Whether a value is a list with arrays, traces or panels in it, rather than an array written out.
fn is_collection(value: &Dynamic) -> bool {
    let is_part = |item: &Dynamic| item.is_variant() || item.is_map();
    value.as_array_ref().is_ok_and(|list| {
        list.iter()
            .any(|item| is_part(item) || item.as_array_ref().is_ok_and(|inner| inner.iter().any(is_part)))
    })
}

fn is_one_panel(value: &Dynamic) -> bool {
    let is_curve = |item: &Dynamic| {
        let whole = || Some(Data::Traces(item.read_lock::<crate::traces::Traces>()?.clone()));
        match item.read_lock::<Array>().map(|array| Data::Array(array.clone())).or_else(whole) {
            Some(data) => plot::is_curve(&data),
            None => !item.is_map() && !is_collection(item),
        }
    };
    !is_collection(value) || value.as_array_ref().is_ok_and(|list| list.iter().all(is_curve))
}

fn panel(runtime: &Runtime, mut item: Argument, mut options: plot::Options) -> Result<Panel> {
    if item.value.is_map() {
        let names = OPTIONS[FOR_THE_SHEET..].iter().map(|[name, ..]| *name);
        let mut own = item.fields(&names.chain(["data"]).collect::<Vec<_>>())?;
        (item, options) = (own.require("data", Ok)?, panel_options(runtime, &mut own, options)?);
    }
    if !is_one_panel(&item.value) {
        bail!("a panel holds one image, or curves";
            hint: "list the panels one after another, and arrange them with `columns`");
    }
    let subjects = if is_collection(&item.value) { item.each(Ok)? } else { vec![item] };
    let subjects = subjects.into_iter().map(|subject| subject.data(runtime)).collect::<Result<_>>()?;
    Ok(Panel { subjects, options })
}

/// `options`, with those that are given in their place.
fn panel_options(
    runtime: &Runtime,
    given: &mut Options,
    mut options: plot::Options,
) -> Result<plot::Options> {
    let text = |text: Argument| text.text().map(Some);
    for ([label, limits, scale], axis) in [
        (["xlabel", "xlim", "xscale"], &mut options.across),
        (["ylabel", "ylim", "yscale"], &mut options.up),
        (["label", "limits", "scale"], &mut options.values),
    ] {
        given.set(label, &mut axis.label, text)?;
        given.set(limits, &mut axis.limits, |limits| limits.pair(Argument::number, |_| None).map(Some))?;
        given.set(scale, &mut axis.scale, |name| name.choice().map(Some))?;
    }
    given.set("title", &mut options.title, text)?;
    given.set("x", &mut options.x, |x| positions(runtime, x))?;
    given.set("legend", &mut options.legend, |names| names.each(Argument::text))?;
    given.set("style", &mut options.styles, |styles| styles.each(Argument::choice))?;
    given.set("clip", &mut options.clip, |clip| clip.number().map(Some))?;
    for name in ["cmap", "colormap"] {
        given.set(name, &mut options.colormap, |name| name.choice().map(Some))?;
    }
    given.set("aspect", &mut options.aspect, |name| name.choice().map(Some))?;
    given.set("origin", &mut options.origin, |name| name.choice().map(Some))?;
    given.set("interpolation", &mut options.interpolation, |name| name.choice().map(Some))?;
    given.set("key", &mut options.key, text)?;
    Ok(options)
}

/// One array for all curves, or one for each.
fn positions(runtime: &Runtime, x: Argument) -> Result<Vec<Array>> {
    match x.value.as_array_ref().is_ok_and(|list| list.iter().any(is_row)) {
        true => x.each(|x| x.array(runtime)),
        false => Ok(vec![x.array(runtime)?]),
    }
}

fn is_row(item: &Dynamic) -> bool {
    item.is_array() || item.is::<Array>()
}
