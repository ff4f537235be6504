//! What scripts can call, by topic.

mod acoustic;
mod arrange;
mod arrays;
mod editing;
mod elements;
mod files;
mod filters;
mod fourier;
mod gathers;
mod indexing;
mod kernels;
mod linear;
mod lists;
mod math;
mod maxwell;
mod meshes;
mod migration;
mod movies;
mod operators;
mod ordering;
mod picks;
mod pictures;
mod radiation;
mod random;
mod reductions;
mod scripts;
mod signal;
mod simulations;
mod spatial;
mod surveys;
mod synthetic;
mod traces;
mod velocity;

use std::sync::Arc;

use rhai::Module;

use super::catalogue::{Function, Property, Topic};
use super::interpreter::Host;

pub const TOPICS: &[Topic] = &[
    migration::TOPIC,
    synthetic::TOPIC,
    velocity::TOPIC,
    picks::TOPIC,
    spatial::TOPIC,
    acoustic::TOPIC,
    simulations::TOPIC,
    surveys::TOPIC,
    maxwell::TOPIC,
    meshes::TOPIC,
    elements::TOPIC,
    radiation::TOPIC,
    files::TOPIC,
    pictures::TOPIC,
    traces::TOPIC,
    editing::TOPIC,
    gathers::TOPIC,
    signal::TOPIC,
    arrays::TOPIC,
    arrange::TOPIC,
    math::OF_ONE,
    math::OF_TWO,
    math::OTHERS,
    reductions::TOPIC,
    ordering::TOPIC,
    random::TOPIC,
    fourier::TOPIC,
    filters::TOPIC,
    linear::TOPIC,
    kernels::TOPIC,
    scripts::TOPIC,
];

pub fn functions() -> impl Iterator<Item = &'static Function> {
    TOPICS.iter().flat_map(|topic| topic.functions)
}

pub fn properties() -> impl Iterator<Item = &'static Property> {
    TOPICS.iter().flat_map(|topic| topic.properties)
}

pub fn register(module: &mut Module, host: &Arc<Host>) {
    functions().for_each(|function| function.register(module, host));
    properties().for_each(|property| property.register(module, host));
    operators::register(module, &host.runtime);
    indexing::register(module, &host.runtime);
    picks::register(module, &host.runtime);
}
