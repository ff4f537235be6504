//! The same work timed on the CPU, the GPU and both.

use clap::Args;

use super::{Session, Stop};
use crate::error::{Error, bail};
use crate::runtime::Device;
use crate::runtime::simd::Vectors;
use crate::runtime::units::rounded;
use crate::script::{Interpreter, Source};

const WORKLOADS: &str = include_str!("../../benches/workloads.rhai");
/// Seconds after which one cell of the table takes no more times than it has.
const PATIENCE: f64 = 1.5;
/// The usual `--size`, and that for a software adapter, which is hundreds of times slower.
const SIZES: [f64; 2] = [8.0, 0.0625];

#[derive(Args)]
pub struct Bench {
    /// Time only the rows whose names hold this text
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// Values in an array, in units of 1,048,576 [default: 8]
    #[arg(long, value_name = "MILLIONS", value_parser = size)]
    size: Option<f64>,
}

fn size(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|size| (0.01..=1024.0).contains(size))
        .ok_or("expected a number from 0.01 to 1024")
}

impl Bench {
    pub fn run(&self, session: &Session) -> Result<(), Stop> {
        let runtime = &session.runtime;
        // Migration's notices would break up the table.
        session.terminal.hush();
        let (gpu, remark) =
            match (runtime.device(), (runtime.device() != Device::Cpu).then(|| runtime.required_gpu())) {
                (_, None) => (None, "none is looked for, as the device is cpu".to_owned()),
                (Device::Auto, Some(Err(error))) => (None, error.message),
                (Device::Auto, Some(Ok(gpu))) if gpu.is_software => {
                    (None, format!("{} is only a software adapter; --device gpu times it", gpu.name))
                }
                (_, Some(gpu)) => gpu.map(|gpu| (Some(gpu.clone()), gpu.name.clone()))?,
            };
        let is_software = gpu.as_ref().is_some_and(|gpu| gpu.is_software);
        let values = (self.size.unwrap_or(SIZES[usize::from(is_software)]) * f64::from(1 << 20)) as u64;
        let mut script = Script(session.interpreter());
        script.value(&format!("{WORKLOADS}\nlet jobs = workloads({values}) + [migration({values})];"))?;
        let names = script.value("jobs.reduce(|all, job| all + job.name + \"\\n\", \"\")")?;
        let rows: Vec<_> = names.lines().enumerate().filter(|row| row.1.contains(&self.filter)).collect();
        if rows.is_empty() {
            let error = Error::usage(format!("no row's name holds `{}`", self.filter));
            return Err(error.hint(format!("the rows are\n{}", names.trim_end())).into());
        }

        session.print(&format!("{}\nGPU: {remark}\n", runtime.describe_cpu(Vectors::widest())));
        let headings = ["CPU", "GPU", "both", "GPU's gain", "difference"].map(String::from);
        session.print(&line("work", "shape", &headings[..if gpu.is_some() { 5 } else { 1 }]));
        let mut wrong = Vec::new();
        for (number, name) in rows {
            let shape = script.value(&format!("let job = jobs[{number}]; job.shape"))?;
            let (cells, agrees) = script.row(gpu.is_some())?;
            session.print(&line(name, &shape, &cells));
            wrong.extend((!agrees).then_some(name));
        }
        if gpu.is_some() {
            session.print(
                "\nArrays are already on the device, and the GPU does up to ten operations for one wait.\n\
                 Migration includes its planning and transfers, and alone is divided between devices:\n\
                 with `both`, work on arrays runs as with `gpu`.\n\
                 The difference is from the CPU's result, as a relative L2 norm.",
            );
        }
        if !wrong.is_empty() {
            bail!("the GPU's result differs from the CPU's in {}", wrong.join("; ");
                hint: "use --device cpu, and report this with the output of `undula devices`");
        }
        Ok(())
    }
}

fn line(name: &str, shape: &str, cells: &[String]) -> String {
    cells.iter().fold(format!("{name:35}{shape:14}"), |line, cell| format!("{line}{cell:>12}"))
}

/// The workloads' script, with its variables kept from one line to the next.
struct Script(Interpreter);

impl Script {
    fn value(&mut self, code: &str) -> Result<String, Stop> {
        let script = self.0.compile(&Source::new("bench", code))?;
        Ok(self.0.run(&script)?.text()?.unwrap_or_default())
    }

    fn number(&mut self, code: &str) -> Result<f64, Stop> {
        Ok(self.value(code)?.parse().unwrap_or(f64::NAN))
    }

    /// The cells of `job`, and whether every device gave the CPU's result.
    fn row(&mut self, has_gpu: bool) -> Result<(Vec<String>, bool), Stop> {
        let time = |seconds: f64| format!("{} ms", rounded(1e3 * seconds, 3));
        self.value("set_device(\"cpu\"); let inputs = inputs_of(job);")?;
        let cpu = self.number(&format!("seconds(job, inputs, false, {PATIENCE})"))?;
        if !has_gpu {
            return Ok((vec![time(cpu)], true));
        }
        self.value("let expected = compute(result_of(job, inputs));")?;
        let (gpu, mut difference) = self.time_on("gpu")?;
        let mut both = "as GPU".to_owned();
        if self.value("job.is_divisible")? == "true" {
            let (seconds, other) = self.time_on("both")?;
            (both, difference) =
                (time(seconds), std::cmp::max_by(difference.abs(), other.abs(), f64::total_cmp));
        }
        let agrees = difference <= self.number("job.tolerance")?;
        let verdict = format!("{}{difference:.0e}", if agrees { "" } else { "WRONG " }).replace("0e0", "0");
        Ok((vec![time(cpu), time(gpu), both, format!("{}x", rounded(cpu / gpu, 2)), verdict], agrees))
    }

    /// The time of `job`, and how far its result is from the CPU's, which the CPU judges.
    fn time_on(&mut self, device: &str) -> Result<(f64, f64), Stop> {
        self.value(&format!("set_device(\"{device}\");"))?;
        let seconds = self.number(&format!("seconds(job, compute(inputs), true, {PATIENCE})"))?;
        let check = "{ let result = compute(result_of(job, inputs)); set_device(\"cpu\"); difference(result, expected) }";
        Ok((seconds, self.number(check)?))
    }
}
