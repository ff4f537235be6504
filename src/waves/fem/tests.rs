use super::shape::{NODES, Triangle};
use super::*;
use crate::runtime::simd::Vectors;
use crate::testing::devices;
use crate::waves::mesh::{Form, Recipe, Shape};
use crate::waves::{Simulation, Wavelets};

const ORDERS: [Order; 2] = [Order::Linear, Order::Quadratic];

/// Several patches, with a rod and a thin wall in a box.
fn scheme(is_te: bool, order: Order, pml: f64, sigma: f64) -> Elements {
    let shape = |name: &str, form| Shape {
        form,
        name: Some(name.into()),
        boundary: None,
        size: None,
        is_hole: false,
    };
    let shapes = vec![
        shape("air", Form::Polygon(vec![[0.0, 0.0], [2.0, 0.0], [2.0, 1.6], [0.0, 1.6]])),
        shape("rod", Form::Disc { centre: [1.2, 0.8], radius: 0.25 }),
        shape("wall", Form::Line(vec![[0.6, 0.5], [0.7, 1.0]])),
    ];
    let runtime = Runtime::default();
    let mesh = Recipe { shapes, size: Some(0.1), grading: 0.2 }.mesh(&runtime).unwrap();
    let rod = Material::Medium(Medium { eps_r: 3.0, mu_r: 1.5, sigma });
    let materials = vec![("rod".into(), rod), ("wall".into(), Material::Wall(Wall::Electric))];
    let scheme =
        Elements::new(&runtime, &mesh, &Options { is_te, order, pml: [pml; 2], materials, dt: None })
            .unwrap();
    assert!(scheme.tables.patches.len() > 2);
    scheme
}

fn noise(count: usize) -> Vec<f32> {
    (0..count).map(|k| (k as f32 * k as f32 * 0.37).sin()).collect()
}

/// `(c dt)^2 M^-1 K u`, from each element's own matrix.
fn pull(scheme: &Elements, u: &[f64]) -> Vec<f64> {
    let (space, mut sums) = (&scheme.space, vec![0.0; u.len()]);
    for element in &space.elements {
        for (node, row) in space.nodes_of(element).zip(space.shape(element).stiffness()) {
            let force: f64 = space.nodes_of(element).zip(row).map(|(other, entry)| entry * u[other]).sum();
            sums[node] += scheme.gain(node) * space.medium(element).tension * force;
        }
    }
    sums
}

#[test]
fn a_quadratic_element_has_the_mass_and_energy_of_a_quadratic() {
    let nodes = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.5, 0.5], [0.0, 0.5], [0.5, 0.0], [1.0 / 3.0; 2]];
    let shape = Triangle { order: Order::Quadratic, nodes, is_curved: false };
    let u = nodes.map(|[x, y]| x * x + x * y);
    let matrix = shape.stiffness();
    let energy: f64 = (0..NODES).flat_map(|i| (0..NODES).map(move |j| u[i] * matrix[i][j] * u[j])).sum();
    // The integrals of (2 x + y)^2 + x^2, and of x^2 + x y.
    assert!((energy - 2.0 / 3.0).abs() < 1e-12);
    assert!((shape.masses().zip(u).map(|(mass, u)| mass * u).sum::<f64>() - 0.125).abs() < 1e-12);
}

#[test]
fn a_step_applies_the_element_matrices_with_every_instruction_set() {
    for (order, vectors) in
        ORDERS.into_iter().flat_map(|order| Vectors::available().map(move |set| (order, set)))
    {
        let scheme = scheme(true, order, 0.0, 0.0);
        let [field, _, memory, _] = scheme.outline.buffers[..] else { panic!() };
        let (mut now, mut next, mut memory) = (noise(field), vec![0.0; field], vec![0.0; memory]);
        assert!(scheme.update(0, &mut [&mut now, &mut next, &mut memory], Cores { vectors, threads: 3 }));
        let u: Vec<f64> = now[..scheme.space.nodes.len()].iter().map(|&value| value.into()).collect();
        for (node, pull) in pull(&scheme, &u).into_iter().enumerate() {
            assert!(
                (f64::from(next[node]) - (2.0 * u[node] - pull)).abs() < 1e-5,
                "{order:?} {vectors:?} {node}"
            );
        }
    }
}

#[test]
fn the_limit_is_safe_and_not_far_below_the_true_one() {
    for order in ORDERS {
        let scheme = scheme(true, order, 0.0, 0.0);
        let mut u: Vec<f64> = noise(scheme.space.nodes.len()).into_iter().map(f64::from).collect();
        let mut largest = 0.0;
        for _ in 0..150 {
            u = pull(&scheme, &u);
            largest = u.iter().fold(0.0, |most, value| value.abs().max(most));
            u.iter_mut().for_each(|value| *value /= largest);
        }
        let share = scheme.outline.max_dt / (2.0 * scheme.outline.dt / largest.sqrt());
        assert!((0.8..1.0).contains(&share), "{order:?}: {share}");
    }
}

#[test]
fn the_devices_agree_with_curves_walls_conduction_and_a_pml() {
    for (is_te, order) in [false, true].into_iter().flat_map(|is_te| ORDERS.map(|order| (is_te, order))) {
        let field = |runtime: &Runtime| {
            let sim = Simulation::new(runtime, scheme(is_te, order, 0.35, 0.02)).unwrap();
            let wavelet = Wavelets::new(&[0.0, 1.0, -2.0, 1.0, 0.0], 5, 0.0, 6e-10);
            sim.add_point_sources(runtime, 0, vec![vec![0.8, 0.7]], wavelet).unwrap();
            sim.run_for(runtime, "run", 6e-9).unwrap();
            sim.field(runtime, 0).unwrap().into_vec::<f32>(runtime).unwrap()
        };
        let fields: Vec<_> = devices().iter().map(field).collect();
        let peak = fields[0].iter().fold(0.0, |most, value| value.abs().max(most));
        assert!(peak > 0.0);
        for (cpu, gpu) in fields[0].iter().zip(&fields[fields.len() - 1]) {
            assert!((cpu - gpu).abs() < 1e-4 * peak, "{order:?}, TE {is_te}: {cpu} and {gpu}");
        }
    }
}
