//! A program that finds the strongest frequency in each of its records with a script.
//!
//! `cargo run --example embed --no-default-features`

use std::f32::consts::TAU;
use std::time::Duration;

use undula::ndarray::{Array1, Array2};
use undula::{Device, Engine, ErrorKind, Message};

const SCRIPT: &str = r#"
    let timed = records.with_axes([#{ label: "channel" }, #{ label: "time", unit: "s", step: dt }]);
    let spectra = timed.remove_mean().rfft().abs();
    print(`${spectra.shape[1]} frequencies for each of ${spectra.shape[0]} channels`);
    spectra.coords(1).take(spectra.argmax(#{ axis: 1 }))
"#;

fn main() -> Result<(), undula::Error> {
    let mut engine = Engine::builder()
        .device(Device::Auto)
        .time_limit(Duration::from_secs(60))
        .on_message(|message| match message {
            Message::Print(line) => println!("{line}"),
            Message::Warning(text) => eprintln!("warning: {text}"),
            _ => {}
        })
        .build()?;

    // Tones of 10, 20 and 30 Hz, on a bias that would drown them.
    let dt = 0.004;
    let records =
        Array2::from_shape_fn((3, 250), |(i, k)| 5.0 + (TAU * 10.0 * (i + 1) as f32 * k as f32 * dt).sin());
    engine.set("records", records)?;
    engine.set("dt", dt)?;
    engine.register("bias", |records: Array2<f32>| records.mean().ok_or("there are no samples"))?;
    engine.run("fn remove_mean(x) { x - bias(x) }")?;

    let strongest: Array1<f64> = engine.eval(SCRIPT)?;
    println!("strongest: {strongest:.0} Hz");

    if let Err(error) = engine.run("spectra.summ()") {
        println!("line {}: {}", error.line().unwrap_or(0), error.message());
    }

    let interrupter = engine.interrupter();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(100));
            interrupter.interrupt();
        }
    });
    let stopped =
        engine.run("loop { spectra.sum(); }").is_err_and(|error| error.kind() == ErrorKind::Interrupted);
    println!("interrupted: {stopped}");
    Ok(())
}
