//! A pass as WGSL. Its `main` has no loop, so that every value stays in a register.

use super::butterflies;
use super::layout::Layout;
use super::pass::{Form, Pass};
use super::tables::{Tables, turn};

const BLOCKS: &str = concat!(
    include_str!("../../../../shaders/fft.wgsl"),
    include_str!("../../../../shaders/fft_butterflies.wgsl")
);

/// Of a butterfly's twiddles, those below this power and its multiples are read, and the rest are products.
const READ_POWERS: usize = 4;

/// Adds the stages' twiddles to `tables`.
pub fn write(pass: &Pass, tables: &mut Tables) -> String {
    let mut writer =
        Writer { pass, tables, text: String::new(), names: 0, has_exchanged: false, place: Place::default() };
    writer.main();
    let main = writer.text;
    [declarations(pass, tables), BLOCKS.to_owned(), butterflies::functions(&pass.layout.radices), main]
        .concat()
}

fn declarations(pass: &Pass, tables: &Tables) -> String {
    let (traffic, layout) = (pass.traffic, &pass.layout);
    let is_complex = |form| !matches!(form, Form::Real | Form::Pairs);
    let element = |is_complex| if is_complex { "vec2f" } else { "f32" };
    let numbers = [
        ("LENGTH", pass.length),
        ("DONE", pass.done),
        ("REST", pass.rest),
        ("HALF_TURNS", tables.half_turns),
        ("COARSE_TWISTS", tables.coarse_twists),
        ("FINE_TWISTS", tables.fine_twists),
        ("FINE_COUNT", tables.fine_count),
    ];
    let switches = [
        ("IS_STRIDED", traffic.is_strided),
        ("IS_PADDED", traffic.is_padded),
        ("IS_CROPPED", traffic.is_cropped),
        ("SOURCE_IS_COMPLEX", is_complex(traffic.source)),
        ("GAIN_IS_COMPLEX", traffic.gain.is_some_and(is_complex)),
    ];
    let types = [
        ("Sample", is_complex(traffic.source)),
        ("Outcome", is_complex(traffic.result)),
        ("Gain", traffic.gain.is_some_and(is_complex)),
    ];
    let part = if is_complex(traffic.result) { "" } else { ".x" };
    [
        numbers.map(|(name, value)| format!("const {name} = {value}u;\n")).concat(),
        switches.map(|(name, value)| format!("const {name} = {value};\n")).concat(),
        types.map(|(name, is_complex)| format!("alias {name} = {};\n", element(is_complex))).concat(),
        format!("fn outcome(value: vec2f) -> Outcome {{ return value{part}; }}\n"),
        format!("var<workgroup> cells: array<f32, {}>;\n", layout.lanes * layout.row()),
    ]
    .concat()
}

/// The names of a thread's lane, of its number within the lane, and of the lane's first cell.
#[derive(Default)]
struct Place {
    lane: String,
    thread: String,
    row: String,
}

/// One of the butterflies that a thread does in a stage. Of `count` in a lane, butterfly `j` takes the
/// positions `j + i * count`, and after the last stage it holds the same positions of the spectrum.
#[derive(Clone)]
struct Butterfly {
    j: String,
    /// The least that `j` is in any thread.
    least: usize,
    count: usize,
    /// False in the threads that have no butterfly of their own, and only repeat the last.
    is_own: String,
    values: Vec<String>,
}

/// A value on its way to a cell of workgroup memory, if the condition holds.
struct Write {
    condition: String,
    cell: String,
    value: String,
}

struct Writer<'a> {
    pass: &'a Pass,
    tables: &'a mut Tables,
    text: String,
    names: usize,
    has_exchanged: bool,
    place: Place,
}

impl Writer<'_> {
    fn main(&mut self) {
        let Pass { layout, length, traffic, .. } = self.pass;
        self.line(&format!("@compute @workgroup_size({})", layout.lanes * layout.threads));
        self.line(
            "fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {",
        );
        self.take_place(layout.is_across);
        let mut held = self.load();
        let is_chirped = layout.size() > *length;
        if is_chirped {
            self.chirp(&mut held);
        }
        held = self.stages(held, &layout.radices);
        if is_chirped || traffic.gain.is_some() {
            self.amplify(&mut held);
            // Taken backwards, the radices start with the butterflies that the threads already hold.
            held = self.stages(held, &layout.radices.iter().rev().copied().collect::<Vec<_>>());
            self.change(&mut held, |_, value| format!("conjugate({value})"));
        }
        if is_chirped {
            self.chirp(&mut held);
        }
        if self.pass.rest > 1 {
            self.twist(&mut held);
        }
        self.store(&held);
        self.line("}");
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn bind(&mut self, expression: &str) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        self.line(&format!("let {name} = {expression};"));
        name
    }

    fn take_place(&mut self, is_across: bool) {
        let layout = &self.pass.layout;
        let (lanes, threads) = (layout.lanes, layout.threads);
        let (lane, thread) = match (lanes, is_across) {
            (1, _) => ("0u".to_owned(), "local".to_owned()),
            (_, true) => (format!("(local % {lanes}u)"), format!("local / {lanes}u")),
            (_, false) => (format!("(local / {threads}u)"), format!("local % {threads}u")),
        };
        self.place = Place {
            lane: self.bind(&format!("find_lane(group.x * {lanes}u + {lane})")),
            thread: self.bind(&thread),
            row: self.bind(&format!("{lane} * {}u", layout.row())),
        };
    }

    /// A stage's butterflies, without their values.
    fn butterflies(&mut self, radix: usize) -> Vec<Butterfly> {
        let layout = &self.pass.layout;
        let count = layout.size() / radix;
        let butterfly = |least| {
            let j = format!("{} + {least}u", self.place.thread);
            let (j, is_own) = match least + layout.threads <= count {
                true => (self.bind(&j), "true".to_owned()),
                false => {
                    (self.bind(&format!("min({j}, {}u)", count - 1)), self.bind(&format!("{j} < {count}u")))
                }
            };
            Butterfly { j, least, count, is_own, values: Vec::new() }
        };
        (0..count).step_by(layout.threads).map(butterfly).collect()
    }

    /// The position of a butterfly's value, and the condition for that to be within the transform's length.
    /// None if it never is.
    fn position(&self, butterfly: &Butterfly, i: usize) -> Option<(String, String)> {
        let (offset, length) = (i * butterfly.count, self.pass.length);
        let position = format!("{} + {offset}u", butterfly.j);
        let end = butterfly.count.min(butterfly.least + self.pass.layout.threads);
        let is_within =
            if offset + end <= length { "true".to_owned() } else { format!("{position} < {length}u") };
        (offset + butterfly.least < length).then_some((position, is_within))
    }

    /// `value` of a position, or zero past the transform's length.
    fn within(&mut self, butterfly: &Butterfly, i: usize, value: impl Fn(&str) -> String) -> String {
        self.bind(&match self.position(butterfly, i) {
            None => "vec2f()".to_owned(),
            Some((position, is_within)) if is_within == "true" => value(&position),
            Some((position, is_within)) => {
                format!("select(vec2f(), {}, {is_within})", value(&format!("min({position}, LENGTH - 1u)")))
            }
        })
    }

    fn load(&mut self) -> Vec<Butterfly> {
        let load = match self.pass.traffic.source {
            Form::Complex | Form::Real | Form::AlignedPairs => "load",
            Form::Pairs => "load_pair",
            Form::Tangled => "load_tangled",
            Form::Hermitian => "load_hermitian",
        };
        let (radix, lane) = (self.pass.layout.radices[0], self.place.lane.clone());
        let mut held = self.butterflies(radix);
        for butterfly in &mut held {
            let value = |i| self.within(butterfly, i, |position| format!("{load}({lane}, {position})"));
            butterfly.values = (0..radix).map(value).collect();
        }
        held
    }

    /// Replaces each value by an expression of its position and itself.
    fn change(&mut self, held: &mut [Butterfly], mut expression: impl FnMut(&str, &str) -> String) {
        for butterfly in held {
            for (i, value) in butterfly.values.iter_mut().enumerate() {
                *value =
                    self.bind(&expression(&format!("{} + {}u", butterfly.j, i * butterfly.count), value));
            }
        }
    }

    fn chirp(&mut self, held: &mut [Butterfly]) {
        let start = self.tables.chirp;
        for butterfly in held {
            for i in 0..butterfly.values.len() {
                let chirped =
                    |position: &str| format!("times({}, table[{start}u + {position}])", butterfly.values[i]);
                butterfly.values[i] = self.within(butterfly, i, chirped);
            }
        }
    }

    /// Multiplies a spectrum by the gain or by the chirp's spectrum, and conjugates it for the way back.
    fn amplify(&mut self, held: &mut [Butterfly]) {
        if self.pass.traffic.gain.is_none() {
            let start = self.tables.chirp_spectrum;
            self.change(held, |k, value| format!("conjugate(times({value}, table[{start}u + {k}]))"));
        } else if self.pass.is_halved() {
            let mut mirrors = self.mirrors(held).into_iter();
            self.change(held, |k, value| {
                format!("conjugate(amplified_pair({k}, {value}, {}))", mirrors.next().unwrap_or_default())
            });
        } else {
            self.change(held, |k, value| format!("conjugate(amplified({value}, gain({k})))"));
        }
    }

    /// Powers 1 to `count - 1` of a twiddle, of which `read` gives any.
    fn powers(&mut self, count: usize, mut read: impl FnMut(&mut Tables, usize) -> String) -> Vec<String> {
        let mut powers: Vec<String> = Vec::new();
        for power in 1..count {
            let low = power % READ_POWERS;
            let expression = match low == 0 || low == power {
                true => read(self.tables, power),
                false => format!("times({}, {})", powers[power - low - 1], powers[low - 1]),
            };
            powers.push(self.bind(&expression));
        }
        powers
    }

    fn stages(&mut self, mut held: Vec<Butterfly>, radices: &[usize]) -> Vec<Butterfly> {
        let mut span = 1;
        for (stage, &radix) in radices.iter().enumerate() {
            let mut starts = vec![None; radix];
            for butterfly in &mut held {
                let mut inputs = butterfly.values.clone();
                if span > 1 {
                    let k = self.bind(&format!("{} % {span}u", butterfly.j));
                    let twiddles = self.powers(radix, |tables, power| {
                        let twiddles = (0..span).map(|k| turn(k * power, span * radix));
                        format!("table[{}u + {k}]", starts[power].get_or_insert_with(|| tables.add(twiddles)))
                    });
                    for (input, twiddle) in inputs[1..].iter_mut().zip(twiddles) {
                        *input = format!("times({input}, {twiddle})");
                    }
                }
                let outputs = self.bind(&butterflies::call(inputs));
                butterfly.values = (0..radix).map(|i| format!("{outputs}[{i}]")).collect();
            }
            if let Some(&next) = radices.get(stage + 1) {
                held = self.regroup(&held, span, next, stage + 2 == radices.len());
            }
            span *= radix;
        }
        held
    }

    /// Hands a stage's outputs to the butterflies of the `next` radix.
    fn regroup(&mut self, held: &[Butterfly], span: usize, next: usize, is_last: bool) -> Vec<Butterfly> {
        let radix = held[0].values.len();
        let (block, gap) = (span * radix, Layout::gap(span, radix));
        let mut writes = Vec::new();
        for Butterfly { j, is_own, values, .. } in held {
            let first =
                self.bind(&format!("{} + {j} / {span}u * {}u + {j} % {span}u", self.place.row, block + gap));
            writes.extend(values.iter().enumerate().map(|(i, value)| Write {
                condition: is_own.clone(),
                cell: format!("{first} + {}u", i * span),
                value: value.clone(),
            }));
        }
        // The first pass of a long transform reads columns, but writes rows.
        if is_last && self.pass.done == 1 && self.pass.rest > 1 && !self.pass.traffic.is_strided {
            self.take_place(false);
        }
        let mut held = self.butterflies(next);
        let mut reads = Vec::new();
        for Butterfly { j, count, .. } in &held {
            let first = self.bind(&format!("{} + {j} + {j} / {block}u * {gap}u", self.place.row));
            reads.extend((0..next).map(|i| format!("{first} + {}u", i * count / block * (block + gap))));
        }
        for (butterfly, values) in held.iter_mut().zip(self.exchange(&writes, &reads).chunks(next)) {
            butterfly.values = values.to_vec();
        }
        held
    }

    /// For each value within the transform's length, that at the opposite frequency.
    fn mirrors(&mut self, held: &[Butterfly]) -> Vec<String> {
        let (mut writes, mut reads, row) = (Vec::new(), Vec::new(), &self.place.row);
        for butterfly in held {
            for (i, value) in butterfly.values.iter().enumerate() {
                let Some((k, _)) = self.position(butterfly, i) else { continue };
                writes.push(Write {
                    condition: butterfly.is_own.clone(),
                    cell: format!("{row} + {k}"),
                    value: value.clone(),
                });
                reads.push(format!("{row} + mirrored({k})"));
            }
        }
        self.exchange(&writes, &reads)
    }

    fn exchange(&mut self, writes: &[Write], reads: &[String]) -> Vec<String> {
        let mut values = vec![Vec::new(); reads.len()];
        for part in ["x", "y"] {
            if std::mem::replace(&mut self.has_exchanged, true) {
                self.line("workgroupBarrier();");
            }
            for together in writes.chunk_by(|a, b| a.condition == b.condition) {
                self.line(&format!("if {} {{", together[0].condition));
                for Write { cell, value, .. } in together {
                    self.line(&format!("cells[{cell}] = {value}.{part};"));
                }
                self.line("}");
            }
            self.line("workgroupBarrier();");
            for (value, cell) in values.iter_mut().zip(reads) {
                value.push(self.bind(&format!("cells[{cell}]")));
            }
        }
        values.iter().map(|parts| self.bind(&format!("vec2f({})", parts.join(", ")))).collect()
    }

    fn twist(&mut self, held: &mut [Butterfly]) {
        let (lane, count) = (self.place.lane.clone(), held[0].count);
        let steps =
            self.powers(held[0].values.len(), |_, power| format!("twist({lane}, {}u)", power * count));
        for butterfly in held {
            let first = self.bind(&format!("twist({lane}, {})", butterfly.j));
            let others = steps.iter().map(|step| format!("times({first}, {step})"));
            for (value, twist) in butterfly.values.iter_mut().zip([first.clone()].into_iter().chain(others)) {
                *value = self.bind(&format!("times({value}, {twist})"));
            }
        }
    }

    fn store(&mut self, held: &[Butterfly]) {
        let (form, lane) = (self.pass.traffic.result, self.place.lane.clone());
        let mut mirrors = if form == Form::Tangled { self.mirrors(held) } else { Vec::new() }.into_iter();
        for butterfly in held {
            self.line(&format!("if {lane}.is_live && {} {{", butterfly.is_own));
            for (i, value) in butterfly.values.iter().enumerate() {
                let Some((k, is_within)) = self.position(butterfly, i) else { continue };
                let store = match mirrors.next() {
                    Some(mirror) => format!("store_untangled({lane}, {k}, {value}, {mirror})"),
                    None if form == Form::Pairs => format!("store_pair({lane}, {k}, {value})"),
                    None => format!("store({lane}, {k}, {value})"),
                };
                self.line(&format!("if {is_within} {{ {store}; }}"));
            }
            if form == Form::Tangled && butterfly.least == 0 {
                self.line(&format!(
                    "if {} == 0u {{ store_nyquist({lane}, {}); }}",
                    butterfly.j, butterfly.values[0]
                ));
            }
            self.line("}");
        }
    }
}
