//! Electromagnetic simulations.

use rhai::Dynamic;

use crate::array::{Array, Operand};
use crate::error::{Result, bail};
use crate::script::arguments::Argument;
use crate::script::catalogue::{Call, Function, Topic};
use crate::waves::Simulation;
use crate::waves::fdtd::maxwell::{Maxwell, Options};

pub const TOPIC: Topic = Topic {
    title: "Electromagnetic waves",
    properties: &[],
    functions: &[Function {
        signature: "maxwell(eps_r)",
        doc: "A simulation of Maxwell's equations in a model of relative permittivity, [x, y] or [x, y, z], on Yee's \
              grid. Cell [i, j] spans i d to (i + 1) d. Each material is a number or an array like the model. \
              A source is a current in amperes, along a line in 2-D and on one cell edge in 3-D; one on a magnetic \
              component is in volts. Given a mesh in place of `eps_r`, it uses [finite elements](elements.md), with \
              the options `mode`, `order`, `materials`, `pml` and `dt`.",
        options: &[
            [
                "spacing",
                "the model's axes",
                "the size of a cell, in the axes' unit or else m: one number, or one for each axis",
            ],
            ["mode", "`\"tm\"`", "in 2-D, `\"tm\"` for ez, hx and hy, or `\"te\"` for hz, ex and ey"],
            ["sigma", "0", "the conductivity, S/m"],
            ["mu_r", "1", "the relative permeability"],
            ["pec", "none", "true in cells of perfect conductor, all of whose edges are held at zero"],
            [
                "debye",
                "none",
                "a list of poles `#{ delta, tau }`, each adding `delta / (1 + j w tau)` to `eps_r`, with `tau` in s",
            ],
            [
                "pml",
                "10; on a mesh, 0",
                "absorbing cells added outside each face; 0 makes the faces conducting walls. \
              On a mesh, the thickness in m of the outer band of its bounding box, or one for x and one for y",
            ],
            ["order", "2", "on a mesh, 1 for linear elements or 2 for quadratic ones"],
            [
                "materials",
                "vacuum",
                "on a mesh, a map from groups to `#{ eps_r, mu_r, sigma }`, `\"pec\"` or `\"pmc\"`",
            ],
            ["dt", "just under the stability limit", "the time step, s"],
        ],
        example: r#"let sim = maxwell(ones([24, 24]), #{ spacing: 0.005 });
            sim.add_source([0.06, 0.06], ricker(2e9));
            sim.add_receivers([[0.03, 0.06], [0.06, 0.09]]);
            sim.run(1.5e-9);
            let ez = sim.record().data;
            assert(abs(ez[0] - ez[1]).max() < 1e-4 * abs(ez).max());"#,
        body: maxwell,
        ..Function::PLAIN
    }],
};

fn maxwell(call: &mut Call) -> Result<Dynamic> {
    let (runtime, model) = (call.runtime, call.next());
    if let Some(mesh) = model.get() {
        return super::elements::maxwell(call, &mesh);
    }
    for name in ["order", "materials"] {
        if call.options.has(name) {
            bail!("the option `{name}` is for a mesh, and this model is an array");
        }
    }
    let array = |value: Argument| value.array(runtime);
    let pole = |value: Argument| {
        let mut fields = value.fields(&["delta", "tau"])?;
        Ok([fields.require("delta", array)?, fields.require("tau", array)?])
    };
    let given = &mut call.options;
    let mut material = |name, default: f64| -> Result<Array> {
        Ok(given.get(name, array)?.unwrap_or_else(|| Operand::from(default).exact()))
    };
    let options = Options {
        sigma: material("sigma", 0.0)?,
        mu_r: material("mu_r", 1.0)?,
        pec: material("pec", 0.0)?,
        spacing: given.get("spacing", |value| value.each(Argument::number))?,
        mode: given.get("mode", Argument::choice)?,
        debye: given.get("debye", |list| list.each(pole))?.unwrap_or_default(),
        pml: given.get("pml", Argument::count)?.unwrap_or(10),
        dt: given.get("dt", Argument::number)?,
    };
    let eps_r = super::acoustic::model_of(runtime, model, options.spacing.as_deref(), false)?;
    let scheme = runtime.timed("maxwell", || Maxwell::new(runtime, &eps_r, &options))?;
    Simulation::new(runtime, scheme).map(Dynamic::from)
}
