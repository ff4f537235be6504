//! Movies.

use rhai::Dynamic;

use super::pictures::{
    ASPECT, CMAP, COLORMAP, INTERPOLATION, LABEL, ORIGIN, XLABEL, XLIM, YLABEL, YLIM, panel_options,
};
use crate::array::Array;
use crate::error::{Result, bail};
use crate::plot::{self, Movie};
use crate::script::arguments::Argument;
use crate::script::catalogue::{Call, Function};
use crate::waves::Simulation;

pub const MOVIE: Function = Function {
    signature: "movie(value, path, [seconds])",
    doc: "Writes an animated GIF with labelled axes and one colour scale. The value is an array `[frame, x, z]`, a list \
          of arrays, or a simulation, which runs on for so many seconds, is drawn over its model, and is returned. \
          See [pictures](pictures.md#movies).",
    options: &[
        ["size", "at most `[960, 640]`", "width and height in pixels"],
        ["fps", "20", "frames shown in a second, up to 50"],
        ["frames", "about 100", "how many a simulation gives, from its present field to its last"],
        ["title", "none", "the text above the picture, before each frame's own"],
        ["titles", "from the first axis", "the text of each frame of an array or a list"],
        ["component", "the first; in 3-D, the first source's", "of a simulation, such as `\"hx\"`"],
        [
            "slices",
            "across y, through the first source",
            "the plane of a 3-D simulation, such as `#{ z: 200 }`",
        ],
        ["backdrop", "a simulation's model", "an array like a frame, drawn faintly beneath each"],
        LABEL,
        ["limits", "from `clip`", "the values at the two ends of the colour bar"],
        ["clip", "98 for waves, else 99", "the percentile, over all frames, at which colours saturate"],
        ["scale", "`\"linear\"`", "or `\"log\"`, `\"db\"` or `\"power_db\"`"],
        COLORMAP,
        CMAP,
        ["overlay", "none", "curves over every frame, as for `plot`"],
        XLABEL,
        YLABEL,
        XLIM,
        YLIM,
        ASPECT,
        ORIGIN,
        INTERPOLATION,
    ],
    example: r#"let x = linspace(-3, 3, 40);
        let r = hypot(x.reshape([40, 1]), x);
        movie([0, 1, 2, 3].map(|k| cos(4 * r - k * PI() / 2)), "example.gif", #{ size: 300, fps: 8 });"#,
    body: movie,
    ..Function::PLAIN
};

fn movie(call: &mut Call) -> Result<Dynamic> {
    let (value, path, seconds) = (call.next(), call.next().path()?, call.optional());
    let (runtime, given) = (call.runtime, &mut call.options);
    let movie = Movie {
        size: given.get("size", |size| size.pair(Argument::count, Some))?,
        fps: given.get("fps", Argument::number)?,
        options: panel_options(runtime, given, plot::Options::default())?,
    };
    let titles = given.get("titles", |titles| titles.each(Argument::text))?;
    let frames = given.get("frames", Argument::count)?;
    if let Some(sim) = value.get::<Simulation>() {
        let Some(seconds) = seconds else {
            bail!("a simulation needs the time to run for"; hint: "give it in seconds, as in sim.movie(\"shot.gif\", 1.5)");
        };
        if titles.is_some() {
            bail!("a simulation's frames are titled by their times"; hint: "`title` goes before those");
        }
        movie.of_simulation(runtime, &path, &sim, seconds.number()?, frames)?;
        return Ok(Dynamic::from(sim));
    }
    if seconds.is_some() || frames.is_some() || movie.options.is_for_a_simulation() {
        bail!("a time, `frames`, `component` and `slices` are for a simulation"; hint: "`fps` sets the speed of a movie");
    }
    let write = || match value.value.is_array() {
        true => movie.of_list(runtime, &path, &value.each(|frame| frame.array(runtime))?, titles),
        false if value.value.is::<Array>() => movie.of_cube(runtime, &path, &value.array(runtime)?, titles),
        false => Err(value.mismatch("an array [frame, x, z], a list of arrays or a simulation")),
    };
    runtime.timed("movie", write).map(Dynamic::from)
}
