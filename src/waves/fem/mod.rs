//! Maxwell's equations in a plane, by finite elements with lumped mass and central differences in time.
//!
//! ```text
//! TM, u = Ez:   eps u_tt + sigma u_t = div(grad u / mu) - dJ/dt
//! TE, u = Hz:   mu u_tt = div(grad u / (eps + sigma / s)) - dM/dt
//! ```
//!
//! An electric wall holds `u` at zero in TM and leaves it free in TE, and a magnetic wall does the opposite.

mod band;
mod cpu;
mod gpu;
mod limit;
mod media;
mod patches;
mod ring;
mod shape;
mod space;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use super::cores::Cores;
use super::fdtd::maxwell::{EPS0, MU0};
use super::floats::LINE;
use super::mesh::{Mesh, Point, place};
use super::radiation::Ring;
use super::scheme::{
    Component, Drive, Outline, Resident, Resolution, Scheme, Tap, check_memory, choose_step, shown,
};
use crate::array::{Array, Selection};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::gpu::Gpu;
use crate::runtime::units::{counted, rounded};
use band::Band;
use media::Media;
pub use media::{Material, Medium, Wall};
use patches::Layout;
use shape::Barycentric;
pub use shape::Order;
use space::{Element, Space};
use tables::Tables;

/// While the tables are made, for each node of each element.
const BYTES_A_NODE: f64 = 45.0;

pub struct Options {
    pub is_te: bool,
    pub order: Order,
    /// The band's thickness at the ends of x, and of y.
    pub pml: [f64; 2],
    pub materials: Vec<(String, Material)>,
    pub dt: Option<f64>,
}

pub struct Elements {
    outline: Outline,
    is_te: bool,
    mesh: Mesh,
    media: Media,
    space: Space,
    band: Band,
    tables: Tables,
    /// The longest that a wave takes to cross an element.
    crossing: f64,
    fine_mesh: OnceLock<Mesh>,
}

impl Elements {
    /// It runs in the engine's pool.
    pub fn new(runtime: &Runtime, mesh: &Mesh, options: &Options) -> Result<Self> {
        let Options { is_te, order, .. } = *options;
        let triangles = mesh.triangles().len();
        let what = format!("a simulation on {}", counted(triangles, "triangle"));
        check_memory(
            runtime,
            &what,
            BYTES_A_NODE * (triangles * order.nodes()) as f64,
            "use larger elements",
        )?;
        let media = Media::new(mesh, &options.materials)?;
        let mut space = Space::new(mesh, &media, order, is_te)?;
        let band = Band::new(runtime, mesh, &space, options.pml)?;
        let layout = Layout::new(&mut space, mesh.bounds(), |space, element| {
            tables::is_general(space, &band, element)
        })?;
        let limit = limit::find(runtime, &space, &band)?;
        // The step's error offsets that of linear elements, but is most of the error with quadratic ones.
        let usual = limit.dt * if order == Order::Linear { 0.98 } else { 0.75 };
        let dt = choose_step(options.dt, limit.dt, usual).map_err(|error| match options.dt {
            Some(dt) if dt > limit.dt => {
                error.hint(format!("leave `dt` out; the triangle at {} sets the limit", place(limit.cause)))
            }
            _ => error,
        })?;
        let tables = Tables::new(&space, &band, layout, dt);
        let field = space.nodes.len().next_multiple_of(LINE);
        // The general elements' state, and the forces that a GPU hands from their pass to the next.
        let [memory, forces] =
            [tables.format.state_rows(), order.nodes()].map(|rows| (tables.blocks() * rows).max(1) * LINE);
        if u32::try_from(field.max(tables.generals.len() * LINE)).is_err() {
            bail!("{what} is past the limit of 2^32 values in a table"; hint: "use larger elements");
        }

        // The other two can only be sources: each then acts on `u` through its curl.
        let names = if is_te { ["hz", "ex", "ey"] } else { ["ez", "hx", "hy"] };
        let component = |(name, drive)| Component { name, buffer: 0, stage: 0, is_half_step: false, drive };
        let kind = if order == Order::Linear { "linear" } else { "quadratic" };
        let outline = Outline {
            title: format!("maxwell, {}, {kind} elements", if is_te { "TE" } else { "TM" }),
            layout: describe(&space, &band, limit.cause),
            is_mesh: true,
            dimensions: 2,
            length_unit: "m".to_owned(),
            dt,
            max_dt: limit.dt,
            buffers: vec![field, field, memory, forces],
            scratch: 1,
            stages: 1,
            alternates: true,
            components: names.into_iter().zip([Drive::Rate, Drive::Now, Drive::Now]).map(component).collect(),
            fixed_bytes: tables.bytes() as u64,
        };
        let crossing = |element: &Element| space.shape(element).size() / space.medium(element).speed();
        let crossing = space.elements.iter().map(crossing).fold(0.0, f64::max);
        Ok(Self {
            outline,
            is_te,
            mesh: mesh.clone(),
            media,
            space,
            band,
            tables,
            crossing,
            fine_mesh: OnceLock::new(),
        })
    }

    /// Straight triangles with a node for each value of a field.
    pub fn fine_mesh(&self) -> &Mesh {
        self.fine_mesh.get_or_init(|| self.space.as_mesh())
    }

    /// The element that holds a position, and where in it. There is none inside a conductor, but there is on its surface.
    fn locate(&self, position: &[f64]) -> Result<Option<(&Element, Barycentric)>> {
        let point = [position[0], position[1]];
        let open = self.mesh.locate_among(point, |triangle| self.media.solid(triangle).is_none());
        let Some((triangle, at)) = open.or_else(|| self.mesh.locate(point)) else {
            let [low, high] = self.mesh.bounds();
            bail!("the position {} is outside the mesh, or in a hole of it", shown(position);
                hint: "the mesh spans {} to {}", place(low), place(high));
        };
        if self.band.holds(point) {
            let [low, high] = self.band.inner;
            bail!("the position {} is in the PML", shown(position);
                hint: "on a mesh the PML is inside the bounding box, and leaves {} to {}", place(low), place(high));
        }
        let found = self.space.elements.binary_search_by_key(&(triangle as u32), |element| element.triangle);
        let element = found.ok().map(|number| &self.space.elements[number]);
        // Rounding must not lift a source off a wall that silences it.
        let snapped = |weight: f64| if weight.abs() < 1e-6 { 0.0 } else { weight };
        Ok(element.map(|element| (element, self.space.shape(element).find(point, at).map(snapped))))
    }

    fn check_held(&self, component: usize) -> Result<()> {
        let [held, wanted] = [0, component].map(|number| self.outline.components[number].name);
        if component > 0 {
            bail!("a simulation on a mesh holds only `{held}`, so `{wanted}` can be a source but cannot be read";
                hint: "a grid has every component");
        }
        Ok(())
    }

    /// What a unit force on a node adds to it in one step.
    fn gain(&self, node: usize) -> f64 {
        self.tables.scales[node].into()
    }
}

fn describe(space: &Space, band: &Band, cause: Point) -> String {
    let edge = match band.thickness.map(|thickness| rounded(thickness, 6)) {
        _ if band.thickness == [0.0; 2] => "reflecting walls".to_owned(),
        [x, y] if x == y => format!("a PML of {x} m"),
        [x, y] => format!("a PML of {x} m along x and {y} m along y"),
    };
    format!(
        "{} and {}, with {edge}; the one at {} limits the step",
        counted(space.nodes.len(), "unknown"),
        counted(space.elements.len(), "triangle"),
        place(cause)
    )
}

impl Scheme for Elements {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn receiver(&self, component: usize, position: &[f64]) -> Result<Vec<Tap>> {
        self.check_held(component)?;
        let Some((element, at)) = self.locate(position)? else { return Ok(Vec::new()) };
        let weights = self.space.order.values(at);
        Ok(self.space.nodes_of(element).zip(weights).map(|(index, weight)| Tap { index, weight }).collect())
    }

    fn source(&self, component: usize, position: &[f64]) -> Result<Vec<Tap>> {
        let Some((element, at)) = self.locate(position)? else { return Ok(Vec::new()) };
        let (order, medium) = (self.space.order, self.space.medium(element));
        let forces = if component == 0 {
            order.values(at).map(|value| -value * if self.is_te { EPS0 } else { MU0 })
        } else if medium.creep > 0.0 {
            bail!("an electric current in the plane cannot lie in a conducting medium, as at {}", shown(position);
                hint: "put it in a small group of triangles that has no `sigma`");
        } else {
            let (frame, sign) = (self.space.shape(element).frame(at), if self.is_te { 1.0 } else { -1.0 });
            let gradients = order.slopes(at).map(|slopes| frame.gradient(slopes));
            gradients.map(|[x, y]| sign * medium.tension * if component == 1 { y } else { -x })
        };
        let tap = |(index, force): (usize, f64)| Tap { index, weight: self.gain(index) * force };
        Ok(self.space.nodes_of(element).zip(forces).map(tap).collect())
    }

    fn update(&self, _: usize, buffers: &mut [&mut [f32]], cores: Cores) -> bool {
        cpu::step(&self.tables, buffers, cores)
    }

    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>) -> Result<Arc<dyn Resident>> {
        Ok(Arc::new(gpu::OnGpu::new(runtime, gpu, &self.tables, &self.outline)?))
    }

    fn present(&self, runtime: &Runtime, component: usize, buffer: Array) -> Result<Array> {
        self.check_held(component)?;
        let nodes = self.space.listed.iter().map(|&node| i64::from(node)).collect();
        buffer.select(runtime, &Selection::Array(Array::from_vec(nodes)))
    }

    fn backdrop(&self, _: &Runtime) -> Result<Array> {
        // A value for each triangle of the fine mesh keeps borders sharp.
        let pieces = |element: &Element| {
            let medium = self.space.medium(element);
            let eps_r = if self.is_te { 1.0 / medium.tension } else { medium.inertia };
            self.space.pieces().iter().map(move |_| eps_r as f32)
        };
        Ok(Array::from_vec(self.space.elements.iter().flat_map(pieces).collect()))
    }

    fn resolution(&self, frequency: f64) -> Resolution {
        let wanted = if self.space.order == Order::Linear { 7.0 } else { 2.0 };
        Resolution { cells: 1.0 / (frequency * self.crossing), wanted, phase_error: None }
    }

    fn ring(&self) -> Result<Ring<'_>> {
        ring::around(self)
    }
}
