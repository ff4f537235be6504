// Running sums for scan.wgsl. They stay accurate because they are added as a tree.

alias Running = Value;
const NOTHING = Value();
const PARTS = 1u;

fn combine(before: Running, after: Running) -> Running {
    return before + after;
}

fn from_parts(value: Value, exponent: Value) -> Running {
    return value;
}

fn to_parts(running: Running) -> array<Value, 2> {
    return array(running, Value());
}

fn rounded(running: Running) -> Value {
    return running;
}
